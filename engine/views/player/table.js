// The trace table or, in the plain view, the narration. Text from a trace is only ever set as textContent.

const MOST_ROWS_IN_THE_PAGE = 200;
const FEWEST_LINES_IN_SIGHT = 10;
const MOST_LINES_IN_SIGHT = 17;
const CALLER_COLUMN = 1;
const RESULT_COLUMN = 5;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

class Entries {
  constructor(box, data) {
    const narrated = ([, line, outcome, id], beat) => ({ id, outcome, cells: [line], from: beat + 1, to: beat + 1 });
    const entries = data.plain ? data.beats.map(narrated) : data.rows;
    Object.assign(this, { box, data, entries, shownBeats: -1, lines: new Map(), pointAt: new Set(data.pointAt) });
    box.classList.toggle("narration", data.plain);
    box.classList.toggle("restless", data.growing || entries.length > MOST_ROWS_IN_THE_PAGE);
    box.ariaLabel = data.plain ? data.labels.narration : data.labels.attempts;
    box.style.setProperty("--lines", data.growing ? MOST_LINES_IN_SIGHT : entries.length + 1);
    const column = (place) => entries.map(({ cells }) => cells[place] ?? "");
    box.classList.toggle("no-callers", !column(CALLER_COLUMN).some(Boolean));
    box.style.setProperty("--result-length", Math.max(0, ...new Set(column(RESULT_COLUMN).map(({ length }) => length))));
    box.querySelector("thead").hidden = data.plain;
    box.querySelector("thead tr").replaceChildren(...data.headings.map((heading) => element("th", heading)));
    box.querySelector("tbody").ariaLive = data.plain && !data.growing ? "polite" : "off";
  }

  // Under a tall timeline the box ends with the screen, or the rows that are playing would be out of sight.
  fitToScreen(scrolled, wanted) {
    const { top } = this.box.getBoundingClientRect();
    const lineHeight = parseFloat(getComputedStyle(this.box).lineHeight);
    const lines = Math.floor((innerHeight - top - scrolled - 2) / lineHeight);
    const fits = wanted && lines >= FEWEST_LINES_IN_SIGHT && lines < MOST_LINES_IN_SIGHT;
    this.box.style.setProperty("--most-lines", fits ? lines : MOST_LINES_IN_SIGHT);
  }

  show({ position }) {
    const beats = Math.floor(position);
    if (beats === this.shownBeats) return;
    this.shownBeats = beats;
    const begun = this.entries.filter(({ from }) => from <= beats);
    const recent = begun.slice(-MOST_ROWS_IN_THE_PAGE);
    const earlier = this.box.querySelector(".earlier");
    earlier.hidden = recent.length === begun.length;
    earlier.textContent = worded(this.data.labels.earlier, { count: begun.length - recent.length });

    const lines = new Map(recent.map((entry) => [entry, this.lines.get(entry) ?? document.createElement("tr")]));
    const body = this.box.querySelector("tbody");
    const wanted = new Set(lines.values());
    for (const line of [...body.children]) if (!wanted.has(line)) line.remove();
    recent.forEach((entry, place) => {
      this.fill(lines.get(entry), entry, entry.to <= beats);
      if (body.children[place] !== lines.get(entry)) body.insertBefore(lines.get(entry), body.children[place] ?? null);
    });
    this.lines = lines;
    const pointed = beats > this.data.beats.length && body.querySelector(".pointed");
    this.box.scrollTop = pointed ? pointed.offsetTop - 2 * pointed.offsetHeight : this.box.scrollHeight;
  }

  fill(line, { id, layer, outcome, cells }, settled) {
    if (line.settled === settled) return;
    const { signs, labels } = this.data;
    line.settled = settled;
    line.className = `${settled ? outcome : "running"} of-${layer ?? "narration"}`;
    line.classList.toggle("pointed", settled && this.pointAt.has(id));
    const texts = settled ? cells : [...cells.slice(0, RESULT_COLUMN), `${signs.running} ${labels.running}`, "", ""];
    // A narrow table leaves out who called and with what, so the tool's cell tells that too.
    const tip = (text, column) => (column === 2 ? texts.slice(1, 4).filter(Boolean).join("\n") : text);
    line.replaceChildren(...texts.map((text, column) => Object.assign(element("td", text), { title: tip(text, column) })));
    line.firstChild.dataset.sign = signs[outcome];
  }
}
