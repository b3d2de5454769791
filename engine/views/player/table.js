// The trace table or, in the plain view, the narration. Text from a trace is only ever set as textContent.

const COLUMNS = ["step", "who", "tool", "arguments", "try", "result", "ms", "wait"];
const MOST_ROWS_IN_THE_PAGE = 200;
const LINES_IN_SIGHT = { fewest: 10, usual: 19, most: 26 };
// A longer error name gets a line of its own where the table is narrow, so that it is never broken.
const LONGEST_NAME_IN_A_COLUMN = 17;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

const byColumn = (cells) => Object.fromEntries(COLUMNS.map((name, place) => [name, cells[place]]));
const longest = (texts) => Math.max(0, ...new Set(texts.map(({ length }) => length)));

class Entries {
  // `state` outlives this run, and remembers whether the rows that went well are `unfolded`.
  constructor(box, data, state) {
    const narrated = ([, line, outcome, id], beat) => ({ id, outcome, line, from: beat + 1, to: beat + 1 });
    const entries = data.plain ? data.beats.map(narrated) : data.rows.map((row) => ({ ...row, cells: byColumn(row.cells) }));
    Object.assign(this, { box, data, state, entries, shownBeats: null, lines: new Map(), pointAt: new Set(data.pointAt) });
    box.classList.toggle("narration", data.plain);
    box.ariaLabel = data.plain ? data.labels.narration : data.labels.attempts;
    box.querySelector("thead").hidden = data.plain;
    box.querySelector("tbody").ariaLive = data.plain && !data.growing ? "polite" : "off";
    box.querySelector(".fold").onclick = () => {
      state.unfolded = !state.unfolded;
      this.list(this.shownBeats, false);
    };
    // The box has its height from the start, so that the page stays still while rows arrive.
    const lines = entries.reduce((sum, { folds, reply }) => sum + (folds ? 0 : reply ? 2 : 1), 1);
    box.style.setProperty("--lines", data.growing ? LINES_IN_SIGHT.usual : lines);
    if (!data.plain) this.layOutColumns();
  }

  layOutColumns() {
    const { box, entries } = this;
    const headings = Object.entries(byColumn(this.data.headings));
    box.querySelector("thead tr").replaceChildren(...headings.map(([name, heading]) => element("th", `at-${name}`, heading)));
    const results = entries.map(({ cells }) => cells.result);
    const longestName = longest(results.flatMap((result) => result.split(" ")));
    box.style.setProperty("--longest-result", longest(results));
    box.style.setProperty("--longest-name", longestName);
    box.classList.toggle("long-names", longestName > LONGEST_NAME_IN_A_COLUMN);
    box.classList.toggle("no-callers", !entries.some(({ cells }) => cells.who));
  }

  // Under a tall timeline the box ends with the screen, or the rows that are playing would be out of sight.
  fitToScreen(scrolled, wanted) {
    const { top } = this.box.getBoundingClientRect();
    const lineHeight = parseFloat(getComputedStyle(this.box).lineHeight) * (this.box.currentCSSZoom ?? 1);
    const lines = (innerHeight - top - scrolled - 6) / lineHeight;
    const fits = wanted && lines >= LINES_IN_SIGHT.fewest;
    this.box.style.setProperty("--most-lines", fits ? Math.min(lines, LINES_IN_SIGHT.most) : LINES_IN_SIGHT.usual);
  }

  show({ position }) {
    const beats = Math.floor(position);
    if (beats === this.shownBeats) return;
    // Only a row that arrives before the viewer's eyes fades in. In a long table, rows race past and would stay blank.
    this.list(beats, this.shownBeats !== null && this.entries.length <= MOST_ROWS_IN_THE_PAGE);
    this.shownBeats = beats;
    const pointed = beats > this.data.beats.length && this.box.querySelector(".pointed");
    this.box.scrollTop = pointed ? pointed.offsetTop - 2 * pointed.offsetHeight : this.box.scrollHeight;
  }

  list(beats, arriving) {
    const { labels } = this.data;
    const begun = this.entries.filter(({ from }) => from <= beats);
    const listed = begun.filter(({ folds }) => this.state.unfolded || !folds);
    const recent = listed.slice(-MOST_ROWS_IN_THE_PAGE);
    Object.assign(this.box.querySelector(".earlier"), {
      hidden: recent.length === listed.length,
      textContent: worded(labels.earlier, { count: listed.length - recent.length }),
    });
    const foldable = begun.filter(({ folds }) => folds).length;
    Object.assign(this.box.querySelector(".fold"), {
      hidden: !foldable,
      ariaExpanded: Boolean(this.state.unfolded),
      textContent: worded(labels.folded, { count: foldable }),
    });

    const newLine = () => element("tr", arriving ? "arrives" : "");
    this.lines = new Map(recent.map((entry) => [entry, this.lines.get(entry) ?? newLine()]));
    const body = this.box.querySelector("tbody");
    const wanted = new Set(this.lines.values());
    for (const line of [...body.children]) if (!wanted.has(line)) line.remove();
    [...this.lines].forEach(([entry, line], place) => {
      this.fill(line, entry, entry.to <= beats);
      if (body.children[place] !== line) body.insertBefore(line, body.children[place] ?? null);
    });
  }

  fill(line, entry, settled) {
    if (line.settled === settled) return;
    line.settled = settled;
    const arrives = line.classList.contains("arrives");
    line.className = `${settled ? entry.outcome : "running"} of-${entry.layer ?? "narration"}`;
    line.classList.toggle("arrives", arrives);
    line.classList.toggle("pointed", settled && this.pointAt.has(entry.id));
    line.replaceChildren(...(this.data.plain ? [element("td", "", entry.line)] : this.cellsOf(entry, settled)));
    line.firstChild.dataset.sign = this.data.signs[entry.outcome];
  }

  // A call's first attempt shows what was asked, and its last what came back.
  cellsOf({ cells, reply }, settled) {
    const { signs, labels } = this.data;
    const texts = settled ? cells : { ...cells, result: `${signs.running} ${labels.running}`, ms: "", wait: "" };
    const cell = (name) => element("td", `at-${name}`, texts[name]);
    const longCell = (name, text, ...parts) => {
      const made = Object.assign(element("td", `at-${name}`, ...parts), { title: text });
      // It is cut to one line, and a phone has no tooltip to finish it.
      made.onclick = () => made.classList.toggle("whole");
      return made;
    };
    const asked = texts.try === "1" ? texts.arguments : "";
    const shown = COLUMNS.map((name) => (name === "arguments" ? longCell(name, asked, asked) : cell(name)));
    // A narrow table leaves out who called.
    shown[COLUMNS.indexOf("tool")].title = texts.who;
    if (!settled || !reply) return shown;
    const [text, handed] = reply;
    const quoted = [element("small", "", labels.handed), " ", element("samp", text ? "" : "blank", `"${text}"`)];
    return [...shown, longCell("reply", text, ...(handed ? quoted : [text]))];
  }
}
