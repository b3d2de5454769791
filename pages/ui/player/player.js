// The controls, and the state of playback. Nothing here talks to the server.

const FAR_FUTURE = 1e15;

// By the player's key, so that playback carries on where it was after a change of page.
const playbacks = (globalThis.tracePlaybacks ??= new Map());

class Player {
  constructor(root, data) {
    Object.assign(this, { root, data, clock: new Clock(data) });
    this.calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.scope = root.host.closest('[class*="st-key-player-"]');
    this.cursor = new Cursor(this.scope);
    this.entries = new Entries(this.part("entries"), data);
    this.state = this.resumedState();
    this.wireControls();
    if (data.scroll && this.state.position === 0) this.scope.scrollIntoView({ block: "start" });
    this.draw();
    this.keepTime();
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  resumedState() {
    const { key, run, autoplay, growing } = this.data;
    const before = playbacks.get(key);
    const playing = autoplay && !growing && !this.calm;
    const fresh = { run, playing, position: playing ? 0 : this.clock.end, speed: before?.speed ?? 1 };
    const state = before?.run === run && !growing ? before : fresh;
    // The plain view tells the same run in fewer beats.
    if (state.end && state.end !== this.clock.end) state.position = (state.position / state.end) * this.clock.end;
    playbacks.set(key, Object.assign(state, { end: this.clock.end }));
    return state;
  }

  wireControls() {
    const { labels, language, growing } = this.data;
    const { state, clock } = this;
    this.part("player").lang = language;
    this.part("transport").hidden = growing;
    this.part("play").onclick = () => this.go(this.ended ? 0 : state.position, !state.playing);
    this.part("step").onclick = () => this.go(Math.floor(state.position) + 1, false);
    this.part("skip").onclick = () => this.go(clock.end, false, { arriving: true });
    this.part("position").oninput = (event) => this.go(Number(event.target.value), false);
    this.part("speed").onchange = (event) => (state.speed = Number(event.target.value));
    this.part("ending").onclick = (event) => event.target.dataset.copied && copyReply(event.target);
    this.part("step").textContent = labels.step;
    this.part("skip").textContent = labels.skip;
    Object.assign(this.part("position"), { max: clock.end, ariaLabel: labels.position });
    Object.assign(this.part("speed"), { value: state.speed, ariaLabel: labels.speed });
  }

  get ended() {
    return this.state.position >= this.clock.end;
  }

  go(position, playing, { arriving = false } = {}) {
    this.state.position = Math.min(position, this.clock.end);
    this.state.playing = playing && !this.ended;
    this.draw();
    if (arriving && this.ended && this.data.scroll) {
      this.part("ending").scrollIntoView({ block: "nearest", behavior: this.calm ? "instant" : "smooth" });
    }
    this.keepTime();
  }

  keepTime() {
    cancelAnimationFrame(this.frame);
    if (!this.state.playing) return void (this.lastFrame = null);
    this.lastFrame ??= performance.now();
    this.frame = requestAnimationFrame(() => {
      // After a stall or a spell in a background tab, carry on from where the viewer left off.
      const seconds = Math.min(0.25, (performance.now() - this.lastFrame) / 1000);
      this.lastFrame = performance.now();
      this.go(this.clock.advanced(this.state.position, seconds * this.state.speed), true, { arriving: true });
    });
  }

  draw() {
    const { position, playing } = this.state;
    const { labels, entries, answer } = this.data;
    const time = this.clock.timeAt(position);
    const seconds = labels.seconds.replace("{seconds}", time.toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 }));
    const action = playing ? labels.pause : this.ended ? labels.replay : labels.play;
    if (this.part("play").textContent !== action) this.part("play").textContent = action;
    this.part("step").ariaDisabled = this.part("skip").ariaDisabled = this.ended;
    Object.assign(this.part("position"), { value: Math.floor(position), ariaValueText: seconds });
    this.part("clock").textContent = seconds;
    this.entries.show(Math.floor(position));
    this.cursor.moveTo(this.ended ? FAR_FUTURE : position < 1 ? -1 : time, { mayDrop: playing, bars: entries.length });

    // The card is HTML from our own template, which escapes every value.
    const ending = this.part("ending");
    const card = this.ended ? answer : "";
    if (ending.card !== card) ending.innerHTML = ending.card = card;
    this.scope.toggleAttribute("data-played", this.ended);
  }

  stop() {
    cancelAnimationFrame(this.frame);
    this.cursor.observer.disconnect();
  }
}

export default function ({ parentElement: root, data: source }) {
  // Streamlit calls this again on a rerun, and does not run the clean-up first.
  if (root.player?.source !== source) {
    root.player?.stop();
    root.player = Object.assign(new Player(root, JSON.parse(source)), { source });
  }
  return () => {
    root.player?.stop();
    root.player = null;
  };
}
