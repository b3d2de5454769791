// The player: its controls, its clock, and the timeline and chat that follow the clock. It talks to no server.

const PHONE_WIDTH = 640;
const BEATS_BY_KEY = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

// By the player's key, so that playback carries on where it was after a change of page.
const playbacks = (globalThis.tracePlaybacks ??= new Map());

// `root` is a shadow root that holds player.html. `scroller` is what scrolls the page, and `container` is marked
// `data-played` while the run stands at its end.
class Player {
  constructor(root, data, { scroller = document.scrollingElement, container = root.host } = {}) {
    Object.assign(this, { root, data, scroller, container, end: data.beats.length + 1 });
    this.calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.timeline = new Timeline(this.part("timeline-box"), data);
    this.chat = new Chat(this.part("chat"), data);
    this.state = this.resumedState();
    this.views = { entries: new Entries(this.part("entries"), data, this.state), picture: new Picture(this.part("picture"), data, this.calm) };
    this.wireControls();
    this.choose(this.state.views[data.plain]);
    if (this.state.position === 0) this.bringIntoSight(this.part("board"), this.part("stage"));
    this.watch();
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  // Playing means moving towards `goal`: the end or, after Step, the next beat.
  resumedState() {
    const { key, run, autoplay, growing } = this.data;
    const before = playbacks.get(key) ?? { speed: 1, views: { true: "picture", false: "entries" } };
    const fresh = { ...before, run, end: this.end, goal: this.end, position: autoplay && !this.calm ? 0 : this.end };
    const state = before.run === run && !growing ? before : fresh;
    // The plain view tells the same run in fewer beats.
    if (state.end !== this.end) for (const place of ["position", "goal"]) state[place] = (state[place] / state.end) * this.end;
    playbacks.set(key, Object.assign(state, { end: this.end }));
    return state;
  }

  wireControls() {
    const { labels, language, growing, plain } = this.data;
    const { state, end } = this;
    this.part("player").lang = language;
    this.part("board").classList.toggle("plain", plain);
    this.part("board").classList.toggle("growing", growing);
    this.part("play").onclick = () => (this.playing ? this.go(state.position) : this.go(this.ended ? 0 : state.position, end));
    this.part("step").onclick = () => {
      const from = this.playing ? state.position : state.goal;
      this.go(this.calm ? Math.floor(from) + 1 : from, Math.floor(from) + 1, { stepping: true });
    };
    this.part("skip").onclick = () => this.go(end, end, { arriving: true });
    this.part("position").oninput = (event) => this.go(Number(event.target.value));
    this.part("position").onkeydown = (event) => {
      if (!BEATS_BY_KEY[event.key]) return;
      event.preventDefault();
      this.go(Math.round(state.position) + BEATS_BY_KEY[event.key]);
    };
    this.part("speed").onchange = (event) => (state.speed = Number(event.target.value));
    this.part("step").textContent = labels.step;
    this.part("skip").textContent = labels.skip;
    Object.assign(this.part("position"), { max: end, ariaLabel: labels.position });
    Object.assign(this.part("speed"), { value: state.speed, ariaLabel: labels.speed });
    this.part("views").ariaLabel = labels.views;
    for (const button of this.part("views").children) {
      button.textContent = button.value === "picture" ? labels.picture : plain ? labels.steps : labels.table;
      button.onclick = () => {
        this.choose(button.value);
        this.part("stage").scrollIntoView({ block: "nearest", behavior: this.calm ? "instant" : "smooth" });
      };
    }
  }

  choose(view) {
    this.view = this.part("board").dataset.view = this.state.views[this.data.plain] = view;
    this.clock = new Clock(this.data, view);
    for (const button of this.part("views").children) button.ariaPressed = button.value === view;
    this.fit();
  }

  fit() {
    // Where the answer is below the table, the page has to scroll anyway.
    const isOneScreen = this.data.scroll && this.part("chat").offsetLeft > this.part("stage").offsetLeft;
    this.views.entries.fitToScreen(this.scroller.scrollTop, isOneScreen);
    this.draw();
  }

  // A run waits to be seen, so that two that are stacked on a phone play one after the other.
  watch() {
    const sight = new IntersectionObserver(
      (changes) => changes.some((change) => change.isIntersecting) && (sight.disconnect(), this.keepTime()),
      { rootMargin: "0px 0px -20% 0px" },
    );
    this.observers = [sight, new ResizeObserver(() => this.fit())];
    for (const observer of this.observers) observer.observe(this.part("player"));
  }

  // The page moves only if it has to, and never before the visitor has done something.
  bringIntoSight(part, mustSee) {
    const { top, height } = mustSee.getBoundingClientRect();
    const inSight = top >= 0 && top + Math.min(height, innerWidth <= PHONE_WIDTH ? 420 : 200) <= innerHeight;
    // A layout that stacks two players sets this, or the second would pull the page away from the first.
    const stacked = getComputedStyle(part).getPropertyValue("--players-stacked");
    if (!this.data.scroll || stacked || inSight || !navigator.userActivation?.hasBeenActive) return;
    part.scrollIntoView({ block: part === mustSee ? "nearest" : "start", behavior: this.calm ? "instant" : "smooth" });
  }

  get ended() {
    return this.state.position >= this.end;
  }

  get playing() {
    return this.state.position < this.state.goal && !this.state.stepping;
  }

  restart() {
    this.go(this.calm ? this.end : 0, this.end);
  }

  go(position, goal = position, { arriving = false, stepping = false } = {}) {
    Object.assign(this.state, { position: clamp(position, 0, this.end), goal: clamp(goal, 0, this.end), stepping });
    this.draw();
    if (arriving && this.ended) this.bringIntoSight(this.part("response"), this.part("response"));
    this.keepTime();
  }

  keepTime() {
    const { state } = this;
    cancelAnimationFrame(this.frame);
    if (state.position >= state.goal) return void (this.lastFrame = null);
    this.lastFrame ??= performance.now();
    this.frame = requestAnimationFrame(() => {
      // After a stall or a spell in a background tab, carry on from where the viewer left off.
      const seconds = Math.min(0.25, (performance.now() - this.lastFrame) / 1000);
      this.lastFrame = performance.now();
      const position = Math.min(state.goal, this.clock.advanced(state.position, seconds * state.speed));
      this.go(position, state.goal, { arriving: true, stepping: state.stepping });
    });
  }

  draw() {
    const { clock, ended, playing } = this;
    const { position } = this.state;
    const { labels, growing } = this.data;
    const time = clock.timeAt(position);
    const seconds = worded(labels.seconds, { seconds: clock.reading(time) });
    const action = playing ? labels.pause : ended ? labels.replay : labels.play;
    if (this.part("play").textContent !== action) this.part("play").textContent = action;
    this.part("step").ariaDisabled = this.part("skip").ariaDisabled = ended;
    Object.assign(this.part("position"), { value: position, ariaValueText: seconds });
    this.part("clock").textContent = seconds;
    const now = { position, time, ended, finished: ended && !growing, progress: (from, to) => clock.progress(position, from, to) };
    for (const follower of [this.views[this.view], this.timeline, this.chat]) follower.show(now);
    this.container.toggleAttribute("data-played", ended);
  }

  stop() {
    cancelAnimationFrame(this.frame);
    for (const observer of this.observers) observer.disconnect();
  }
}

// `position` counts the beats shown so far, and its fraction is the way to the next one.

// The least seconds on screen for a beat at the same instant as the last, and for one that comes later. Even rows
// that start together arrive one by one, and a request in the picture needs time to be seen travelling.
const PACES = { table: [0.14, 0.14], narration: [0.6, 0.6], picture: [0.22, 1.1], narratedPicture: [0.5, 1.1] };
const LONGEST_BEAT = 1.5; // A long wait never holds the viewer up.
const LONGEST_PLAYBACK = 30;

class Clock {
  constructor({ beats, duration, plain }, view) {
    this.times = [...beats.map(([time]) => time), duration];
    this.end = this.times.length;
    const [together, later] = PACES[view === "picture" ? (plain ? "narratedPicture" : "picture") : plain ? "narration" : "table"];
    const lengths = this.times.map((time, beat) => {
      const gap = time - (this.times[beat - 1] ?? 0);
      // The question travels in the first beat, and the answer in the last. Fetching a saved copy takes no time.
      const moves = gap > 1e-6 || beats[beat]?.[2] === "stale" || beat === 0 || beat === this.end - 1;
      return Math.min(LONGEST_BEAT, Math.max(moves ? later : together, gap));
    });
    const squeeze = Math.min(1, LONGEST_PLAYBACK / lengths.reduce((sum, length) => sum + length));
    this.lengths = lengths.map((length) => length * squeeze);
    let sum = 0;
    this.shownAt = this.lengths.map((length) => (sum += length));
  }

  // The run's own time at a position.
  timeAt(position) {
    return between(this.times, position);
  }

  // Tenths of a second, or as many more digits as it takes for a very short run not to read as zero.
  reading(time) {
    const duration = this.times.at(-1) || 1;
    const digits = clamp(1 - Math.floor(Math.log10(duration)), 1, 6);
    return time.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  }

  // How far playback is from one position to another, from 0 to 1. Unlike the run's time, it never stands still.
  progress(position, from, to) {
    const [now, start, end] = [position, from, to].map((each) => between(this.shownAt, each));
    return end > start ? clamp((now - start) / (end - start)) : 1;
  }

  advanced(position, seconds) {
    while (position < this.end) {
      const beat = Math.floor(position);
      const left = (beat + 1 - position) * this.lengths[beat];
      if (seconds < left) return position + seconds / this.lengths[beat];
      seconds -= left;
      position = beat + 1;
    }
    return this.end;
  }
}

function between(valueAtBeat, position) {
  const beat = Math.floor(position);
  const from = valueAtBeat[beat - 1] ?? 0;
  return from + (position - beat) * ((valueAtBeat[beat] ?? from) - from);
}

function clamp(value, least = 0, most = 1) {
  return Math.min(most, Math.max(least, value));
}

// A label of the catalogue with its gaps filled.
function worded(label, gaps) {
  return label.replace(/\{(\w+)\}/g, (_, gap) => gaps[gap].toLocaleString("en"));
}

function tenths(seconds) {
  return seconds.toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
}

// The server draws the finished timeline. This hides what has not happened yet, and lets bars and waits grow.

class Timeline {
  constructor(box, { timeline, rows }) {
    box.innerHTML = timeline; // Our own drawing, which escapes every value.
    this.end = Number(box.firstChild.dataset.end);
    const byId = new Map(rows.map((row) => [row.id, row]));
    this.attempts = [...box.querySelectorAll(".attempt[data-row]")].map((group) => {
      const [bar, wait] = [group.querySelector(".bar"), group.querySelector(".wait")];
      return { group, bar, wait, width: bar.getAttribute("width"), row: byId.get(Number(group.dataset.row)) };
    });
    // Among many tools, the one that has changed may lie below the box's edge.
    const [lanes, ghost] = [box.querySelector(".lanes"), box.querySelector(".ghost > span")];
    if (ghost) lanes.scrollTop = ghost.offsetTop + 2 * ghost.offsetHeight - lanes.clientHeight;
  }

  show({ position, time, ended }) {
    for (const attempt of this.attempts) {
      const { group, bar, wait, width, row } = attempt;
      const waiting = wait && time < row.waitEnd;
      const state = position < row.from ? "pending" : !(row.to <= position) ? "running" : waiting ? "waiting" : "over";
      if (state === attempt.state && (state === "pending" || state === "over")) continue;
      group.dataset.state = attempt.state = state;
      const grown = this.percent(Math.min(time, row.end) - row.start);
      bar.setAttribute("width", state === "running" && !ended ? grown : width);
      wait?.setAttribute("x2", this.percent(clamp(time, row.end, row.waitEnd)));
    }
  }

  percent(seconds) {
    return `${clamp((100 * seconds) / this.end, 0.1, 100)}%`;
  }
}

// The question and, once the run has played, the answer.

class Chat {
  constructor(box, { scene, answer, growing }) {
    Object.assign(this, { box, answer, response: box.querySelector(".response") });
    box.hidden = !answer && !growing;
    box.querySelector(".asked").textContent = box.querySelector(".asked").title = scene.question;
    box.querySelector(".speaker").textContent = scene.assistant;
    this.response.onclick = (event) => event.target.dataset.copied && copyReply(event.target);
  }

  show({ ended }) {
    // The card is HTML from our own template, which escapes every value.
    const card = ended ? this.answer : "";
    // Only an answer that was waited for makes an entrance. That of a run shown finished is simply there.
    this.awaited ||= !ended;
    this.response.classList.toggle("arrives", this.awaited);
    if (this.response.card !== card) this.response.innerHTML = this.response.card = card;
    this.box.querySelector(".typing").hidden = Boolean(card);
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
