"""A check as one page that needs no network and runs no script."""

from pathlib import Path

import jinja2
from markupsafe import Markup

from ....text import Language, printable, render, say
from ....views import TraceView
from ....views.player import TIMELINE_CSS, timeline_html
from ..checking import CheckResult
from . import summary


def check_as_html(result: CheckResult, language: Language) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("report.html").render(
        result=result,
        summary=summary,
        language=language,
        t=lambda key, **values: render(say(key, **values), language),
        words=lambda message: render(message, language),
        timeline=lambda trace: Markup(timeline_html(TraceView(trace, language))),
        timeline_css=Markup(TIMELINE_CSS),
    )
    return printable(page)
