// The asker, the assistant and its systems. Like the table, it is drawn from the position alone, so it can be scrubbed.

const MOST_GAPS_NAMED = 3;

class Picture {
  constructor(box, data, calm) {
    Object.assign(this, { box, data, calm, svg: box.querySelector("svg"), subtitle: box.querySelector(".subtitle") });
    this.systems = data.scene.systems.map((system) => ({ ...system, rows: [] }));
    for (const row of data.rows) this.systems[row.system]?.rows.push(row);
    this.ownRows = data.rows.filter(({ layer }) => layer !== "tool" && layer !== "model");
    this.subtitle.ariaLive = data.growing ? "off" : "polite";
  }

  build(pixels) {
    const { scene, labels, plain } = this.data;
    const ruler = (this.ruler = new Ruler(getComputedStyle(this.box).fontFamily));
    const longestName = Math.max(0, ...this.systems.map(({ name }) => ruler.width(name, 14)));
    this.layout = layOut(pixels, { count: this.systems.length, longestName, hasAsker: Boolean(scene.question), leads: plain });
    this.pixels = pixels;
    const { width, height, places, asker, assistant, inARow } = this.layout;
    this.figures = this.systems.map((system, index) => new SystemFigure(system, places[index], ruler, labels, this.calm));
    this.assistant = group("assistant", assistant);
    this.conversation = group("conversation", {});
    const line = path("wire", `M${asker.x} ${asker.y}L${assistant.x} ${assistant.y}`);
    const asking = scene.question ? [line, group("asker", asker, askerFigure(labels.asker, !inARow))] : [];
    const each = (part) => this.figures.map((figure) => figure[part]);
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.svg.replaceChildren(...each("wire"), ...asking, ...each("card"), ...each("traffic"), this.assistant, this.conversation);
  }

  show(now) {
    const { scene, labels, beats } = this.data;
    const pixels = this.box.clientWidth;
    if (!pixels) return;
    if (pixels !== this.pixels) this.build(pixels);
    const states = this.systems.map((system) => systemAt(system, now, labels));
    states.forEach((state, index) => this.figures[index].show(state));
    const assistant = assistantAt(this.ownRows, states, scene.crashed, now, labels);
    redraw(this.assistant, assistant, () => assistantFigure(assistant, scene.assistant, this.layout.assistant.room, this.ruler));
    if (scene.question) redraw(this.conversation, this.speechAt(now), (speech) => speech && bubble(speech.marks, speech.place));

    const shown = Math.floor(now.position);
    if (shown === this.shownBeats) return;
    this.shownBeats = shown;
    const [, line, outcome] = beats.slice(0, shown).findLast(([, line]) => line) ?? [0, scene.question && labels.asking, "running"];
    const ending = now.finished && this.data.answer && this.ending();
    if (this.subtitle.textContent !== (ending || line)) this.subtitle.textContent = ending || line;
    this.subtitle.dataset.outcome = !ending ? outcome : scene.crashed ? "failed" : scene.gaps.length ? "doubt" : "";
    this.svg.ariaLabel = [labels.picture_alt, ...states.map(({ card }, index) => `${this.figures[index].description(card)}.`)].join(" ");
  }

  // The answer may be a screen further down, so the picture's last words name what it could not confirm.
  ending() {
    const { scene, labels } = this.data;
    if (scene.crashed) return labels.no_answer;
    const naming = (mark) => {
      const names = scene.gaps.filter(([each]) => each === mark).map(([, name]) => name);
      const more = names.length - MOST_GAPS_NAMED;
      const listed = names.slice(0, MOST_GAPS_NAMED).join(", ");
      return listed && worded(labels[`gaps_${mark}`], { names: more > 0 ? worded(labels.and_more, { names: listed, count: more }) : listed });
    };
    return [labels.answered, naming("doubt"), naming("stale")].filter(Boolean).join(" ");
  }

  // The question goes to the assistant in the first beat, and the answer comes back in the last.
  speechAt({ position, finished }) {
    const { scene, beats, answer } = this.data;
    const { asker, assistant, inARow } = this.layout;
    const between = (from, to, share) => from + (to - from) * share;
    // Over their heads or, where the asker stands above, down the wire between them, clear of the systems' wires.
    const at = (share) =>
      inARow
        ? { x: between(asker.x + 8, assistant.x, share), y: asker.y - 47 - 14 * Math.sin(share * Math.PI) }
        : { x: asker.x, y: between(asker.y + 42, assistant.y - 60, share) };
    if (position < 1) return { marks: [], place: { ...at(this.calm ? 0 : eased(position)), opacity: 1 - part(position, 0.8, 1) } };
    const back = part(position - beats.length, 0.3, 1);
    if (!answer || scene.crashed || !back || (this.calm && !finished)) return null;
    return { marks: scene.marks, place: { ...at(1 - eased(back)), opacity: part(back, 0, 0.2) } };
  }
}

// What the picture shows at one position of the clock, as plain data. `now` is { position, time, ended, progress }.

const REST = 0.68; // How far along its wire a wait counts down, and a bounced or lost message comes to rest.
const MOST_TRIES_SHOWN = 6;
const MOST_MESSAGES_ON_A_WIRE = 5;

const part = (progress, from, to) => clamp((progress - from) / (to - from));
const eased = (share) => share * share * (3 - 2 * share);

// An attempt's message as it goes from 0 to 1. `along` runs from the assistant to the system, and `drop` is in pixels.
const MOTIONS = {
  reply(progress, row) {
    if (progress < 0.5) return { sign: row.attempt, along: eased(part(progress, 0, 0.46)) };
    return { sign: row.outcome, along: 1 - eased(part(progress, 0.54, 1)), arrived: true };
  },
  bounce(progress, row) {
    if (progress < 0.55) return { sign: row.attempt, along: part(progress, 0, 0.55) ** 1.7 };
    const back = part(progress, 0.55, 1);
    const drop = -15 * Math.abs(Math.sin(back * 2 * Math.PI)) * (1 - back) ** 1.2;
    return { sign: "failed", along: REST + (1 - REST) * (1 - back) ** 2, drop, impact: part(progress, 0.55, 0.8) };
  },
  hang(progress, row) {
    return { sign: row.attempt, along: 0.94 * eased(part(progress, 0, 0.3)), patience: part(progress, 0.3, 1) };
  },
  lost(progress, row) {
    if (progress < 0.3) return { sign: row.attempt, along: eased(part(progress, 0, 0.27)) };
    const fall = part(progress, 0.6, 0.85);
    const along = 1 - (1 - REST) * part(progress, 0.38, 0.6) - 0.08 * fall;
    return { sign: "ok", along, drop: 34 * fall ** 2, opacity: 1 - fall ** 2, arrived: true, lost: fall > 0 };
  },
  unsent: () => ({ sign: "failed", along: 0.1 }),
};

// In a live run, an attempt that is still out has no end to move towards.
function messageOf(row, now) {
  return row.to ? MOTIONS[row.motion](now.progress(row.from, row.to), row) : { sign: row.attempt, along: 0.94 };
}

function secondsToWait(row, now) {
  const waits = row?.to <= now.position && row.waitEnd !== null && now.time <= row.waitEnd + 1e-6;
  return waits && !now.finished ? Math.max(0, row.waitEnd - now.time) : null;
}

function systemAt({ rows, outages, tries, source }, now, labels) {
  const begun = rows.filter((row) => row.from <= now.position);
  const settled = (row) => row.to <= now.position;
  const out = begun.filter((row) => !settled(row)).slice(-MOST_MESSAGES_ON_A_WIRE);
  const messages = out.map((row) => messageOf(row, now));
  const last = out.at(-1) ?? begun.at(-1);
  const left = secondsToWait(last, now);
  const state = !last ? "idle" : out.length ? "running" : left === null ? last.outcome : "waiting";
  const lost = out.length ? Boolean(messages.at(-1).lost) : last?.motion === "lost";

  let status = last?.status ?? (now.finished ? labels.not_asked : source === "tool" ? "" : labels.standby);
  if (state === "running") status = worded(tries ? labels.try_of : labels.try, { number: last.attempt, tries });
  if (state === "running" && messages.at(-1).patience > 0.15) status = labels.hanging;
  if (state === "running" && lost) status = labels.lost;
  if (state === "waiting") status = left < 0.05 ? labels.due : worded(labels.waiting, { seconds: tenths(left) });

  const writes = begun.filter((row) => row.wrote && (settled(row) || messageOf(row, now).arrived));
  const signs = begun.slice(-MOST_TRIES_SHOWN).map((row) => (settled(row) ? row.outcome : "running"));
  return {
    card: {
      state,
      status,
      signs,
      down: outages.some(([start, end]) => start <= now.time && now.time < end),
      writes: writes.length,
      repeated: writes.some((row) => row.wrote === "again"),
    },
    wire: { messages, lost, state, wait: left !== null && { seconds: left, share: left / (last.waitEnd - last.end || 1) } },
  };
}

// `rows` are the assistant's own: its planner's, its workers' and its synthesizer's.
function assistantAt(rows, systems, crashed, now, labels) {
  if (now.finished) return { mood: crashed ? "crashed" : "done", status: crashed ? labels.crashed : "" };
  const begun = rows.filter((row) => row.from <= now.position);
  const left = begun.map((row) => secondsToWait(row, now)).find((seconds) => seconds);
  if (left) return { mood: "worried", status: worded(labels.waiting, { seconds: tenths(left) }) };
  const thinking = begun.findLast((row) => row.layer !== "worker" && !(row.to <= now.position));
  if (thinking) return { mood: "thinking", status: labels[thinking.layer] };
  const states = systems.map(({ card }) => card.state);
  return { mood: states.includes("waiting") ? "worried" : states.includes("running") ? "watching" : "ready", status: "" };
}

// Where everything stands, in pixels. A few systems get a card each; many get a line each, and very many a line on
// either side of the assistant, so that no wires ever cross.

const MOST_CARDS = 7;
const MOST_ON_ONE_SIDE = 14;
const WIDEST_PICTURE = 720;
const TALLEST_PICTURE = 480;
const NARROWEST_FOR_A_ROW = 470;
const MARGIN = 14;
const ASSISTANT_RADIUS = 30;

// Where the picture `leads`, it grows as far as a projector's height allows, for the back of the room.
function layOut(pixels, { count, longestName, hasAsker, leads }) {
  const roomy = count <= MOST_CARDS;
  const sides = count > MOST_ON_ONE_SIDE ? 2 : 1;
  const perSide = Math.ceil(count / sides);
  const pitch = roomy ? (count <= 4 ? 70 : 62) : sides === 1 ? 27 : 16;
  const needed = perSide * pitch + 2 * MARGIN;
  const fullWidth = pixels / (leads && sides === 1 ? clamp(Math.min(pixels / 570, TALLEST_PICTURE / needed), 1, 1.28) : 1);
  const width = Math.min(fullWidth, WIDEST_PICTURE);
  const left = (fullWidth - width) / 2;
  const inARow = hasAsker && sides === 1 && width >= NARROWEST_FOR_A_ROW;
  const height = Math.max(sides === 2 ? 330 : hasAsker && !inARow ? 290 : leads ? 250 : 180, needed);
  const widestCard = width * (sides === 2 ? 0.25 : inARow ? 0.38 : 0.48);
  const card = {
    roomy,
    pitch,
    width: Math.min(widestCard, roomy ? Math.max(178, longestName + 58) : longestName + (sides === 1 ? 90 : 28)),
    height: roomy ? 48 : pitch - (sides === 1 ? 5 : 2),
  };

  const middle = height / 2;
  const door = left + width - MARGIN - card.width;
  const firstX = left + MARGIN + 38;
  const x = sides === 2 ? fullWidth / 2 : inARow ? firstX + (door - firstX) * 0.35 : firstX + 4;
  const assistant = { x, y: hasAsker && !inARow && sides === 1 ? middle + 34 : middle };
  const asker = inARow ? { x: firstX - 6, y: middle } : { x, y: sides === 2 ? 60 : assistant.y - 128 };

  const places = Array.from({ length: count }, (_, index) => {
    const side = sides === 2 && index < perSide ? -1 : 1;
    const line = (index % perSide) - (perSide - 1) / 2;
    const y = middle + line * pitch;
    const [from, to] = [x + side * ASSISTANT_RADIUS, side > 0 ? door : fullWidth - door];
    const port = assistant.y + line * Math.min(7, 30 / perSide);
    const at = (share) => from + (to - from) * share;
    const wire = `M${from} ${port}C${at(0.38)} ${port} ${at(0.2)} ${y} ${at(0.62)} ${y}H${to}`;
    return { ...card, wire, span: Math.abs(to - from), side, x: side > 0 ? to : to - card.width, y };
  });
  const room = inARow ? Math.min(150, 2 * (x - asker.x) - 70) : sides === 2 ? 84 : 104;
  return { width: fullWidth, height, places, asker, assistant: { ...assistant, room }, inARow };
}
