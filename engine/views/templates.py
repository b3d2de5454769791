"""HTML from templates, in which users' text stays text."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..text import Language, Message, printable, render, say

if TYPE_CHECKING:
    import jinja2


class Templates:
    """The templates, styles and scripts in one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._assets: dict[tuple[str, ...], str] = {}

    def fill(self, template: str, language: Language, **values: object) -> str:
        """A file, or one block of it as `file.html#block`. Every value is escaped.

        In the template, `t(key, …)` and `words(message)` speak `language`.
        """

        def words(message: Message | None) -> str:
            return render(message, language)

        speech = {"language": language, "words": words, "t": lambda key, **gaps: words(say(key, **gaps))}
        file, _, block = template.partition("#")
        whole = self._jinja.get_template(file)
        draw = whole.blocks[block] if block else whole.root_render_func
        context = whole.new_context(speech | values)
        html = "".join(draw(context))
        # Macros and their context refer to each other, which would leave the whole run to the garbage collector.
        context.vars.clear()
        return printable(html)

    def asset(self, *names: str) -> str:
        """The text of these files, joined."""
        if names not in self._assets:
            self._assets[names] = "\n".join((self._folder / name).read_text("utf-8") for name in names)
        return self._assets[names]

    @cached_property
    def _jinja(self) -> "jinja2.Environment":
        import jinja2  # Most commands draw no HTML, and start sooner without it.

        return jinja2.Environment(
            loader=jinja2.FileSystemLoader(self._folder),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
