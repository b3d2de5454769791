// The things that follow the clock. Text from a trace is only ever set as textContent.

const MOST_ROWS_IN_THE_PAGE = 200;
const MOST_LINES_IN_SIGHT = 10;
const RESULT_COLUMN = 5;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

// The trace table or, where there are no headings, the narration.
class Entries {
  constructor(box, data) {
    Object.assign(this, { box, data, shownBeats: -1, lines: new Map(), pointAt: new Set(data.pointAt) });
    box.classList.toggle("narration", !data.headings);
    box.classList.toggle("restless", data.growing || data.entries.length > MOST_ROWS_IN_THE_PAGE);
    box.ariaLabel = data.headings ? data.labels.table : data.labels.narration;
    box.style.setProperty("--lines", data.growing ? MOST_LINES_IN_SIGHT : Math.min(MOST_LINES_IN_SIGHT, data.entries.length + 1));
    box.querySelector("thead").hidden = !data.headings;
    box.querySelector("thead tr").replaceChildren(...(data.headings ?? []).map((heading) => element("th", heading)));
    box.querySelector("tbody").ariaLive = data.headings || data.growing ? "off" : "polite";
  }

  show(beats) {
    if (beats === this.shownBeats) return;
    this.shownBeats = beats;
    const settled = new Map(this.data.beats.slice(0, beats).map(([, entry, isEnd]) => [entry, isEnd]));
    const recent = [...settled].slice(-MOST_ROWS_IN_THE_PAGE);
    const earlier = this.box.querySelector(".earlier");
    earlier.hidden = recent.length === settled.size;
    earlier.textContent = this.data.labels.earlier.replace("{count}", (settled.size - recent.length).toLocaleString("en"));

    const lines = new Map(recent.map(([entry]) => [entry, this.lines.get(entry) ?? document.createElement("tr")]));
    const body = this.box.querySelector("tbody");
    const wanted = new Set(lines.values());
    for (const line of [...body.children]) if (!wanted.has(line)) line.remove();
    recent.forEach(([entry, isEnd], place) => {
      this.fill(lines.get(entry), this.data.entries[entry], isEnd);
      if (body.children[place] !== lines.get(entry)) body.insertBefore(lines.get(entry), body.children[place] ?? null);
    });
    this.lines = lines;
    const pointed = beats > this.data.beats.length && body.querySelector(".pointed");
    this.box.scrollTop = pointed ? pointed.offsetTop - 2 * pointed.offsetHeight : this.box.scrollHeight;
  }

  fill(line, { id, outcome, cells }, settled) {
    if (line.settled === settled) return;
    line.settled = settled;
    line.className = settled ? outcome : "running";
    line.classList.toggle("pointed", settled && this.pointAt.has(id));
    const texts = settled ? cells : [...cells.slice(0, RESULT_COLUMN), this.data.running, "", ""];
    line.replaceChildren(...texts.map((text) => Object.assign(element("td", text), { title: text })));
    line.firstChild.dataset.sign = this.data.signs[outcome];
  }
}

// Streamlit draws the chart, and draws it anew when it likes. Its `cursor` is bound to a hidden input.
class Cursor {
  constructor(scope) {
    Object.assign(this, { scope, time: -1, restUntil: 0 });
    this.observer = new MutationObserver(() => this.input() !== this.lastInput && this.send());
    this.observer.observe(scope, { childList: true, subtree: true });
  }

  input() {
    return this.scope.querySelector('input[name="cursor"]');
  }

  // While playing, a chart of thousands of bars is given fewer frames, so that the controls stay quick.
  moveTo(time, { mayDrop, bars }) {
    this.time = time;
    if (mayDrop && performance.now() < this.restUntil) return;
    this.restUntil = performance.now() + 30 + bars / 5;
    this.send();
  }

  send() {
    const input = (this.lastInput = this.input());
    if (!input) return;
    input.value = this.time;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

function copyReply(button) {
  // The clipboard API is missing on plain http, which is how a classroom server is reached.
  const field = Object.assign(document.createElement("textarea"), { value: button.previousElementSibling.textContent });
  field.style.cssText = "position: fixed; opacity: 0";
  document.body.append(field);
  field.select();
  if (document.execCommand("copy")) button.textContent = button.dataset.copied;
  field.remove();
  button.focus();
}
