// The picture's drawing tools. Text from a trace only ever becomes a text node.

// Strokes around the origin, for a disc with a radius of 9. Colour never tells an outcome alone.
const SIGN_STROKES = {
  ok: "M-4 .3l2.8 2.9 5.2-6",
  failed: "M-3.3-3.3l6.6 6.6m0-6.6l-6.6 6.6",
  empty: "M-4.2 4.2l8.4-8.4M3.4 0a3.4 3.4 0 1 1-6.8 0 3.4 3.4 0 1 1 6.8 0",
  doubt: "M-2.6-2.2c0-3.2 5.2-3.2 5.2 0 0 1.9-2.6 1.7-2.6 3.6m0 3v.1",
  stale: "M0-4.5v4.7l3.2 2",
  running: "M-4 0h.1m3.9 0h.1m3.9 0h.1",
};

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

function group(name, { x = 0, y = 0, scale = 1, opacity = 1 }, ...children) {
  return shape("g", { class: name, transform: `translate(${x} ${y}) scale(${scale})`, opacity }, ...children);
}

const path = (name, d) => shape("path", { class: name, d });
const circle = (name, r, cx = 0, cy = 0) => shape("circle", { class: name, r, cx, cy });
const box = (name, x, y, width, height, rx) => shape("rect", { class: name, x, y, width, height, rx });
const label = (name, x, y, text) => shape("text", { class: name, x, y }, String(text));

// A disc that bears a sign or, where there is none of that name, a number.
function disc(sign, place) {
  const strokes = SIGN_STROKES[sign];
  const face = strokes ? path("stroke", strokes) : label("number", 0, 0.5, sign);
  return group(`disc ${strokes ? sign : "running"}`, place, circle("", 9), face);
}

// The part of a ring that starts at the top and runs clockwise.
function arc(name, r, share) {
  return shape("circle", { class: name, r, pathLength: 1, "stroke-dasharray": `${share} 2`, transform: "rotate(-90)" });
}

// Draws anew only when the state has changed, so that a frame costs only what moves.
function redraw(layer, state, draw) {
  const key = JSON.stringify(state);
  if (layer.key !== key) layer.replaceChildren(...[draw(state)].flat(Infinity).filter(Boolean));
  layer.key = key;
}

// SVG text neither wraps nor shortens itself.
class Ruler {
  constructor(fontFamily) {
    Object.assign(this, { fontFamily, canvas: document.createElement("canvas").getContext("2d") });
  }

  width(text, size) {
    this.canvas.font = `600 ${size}px ${this.fontFamily}`;
    return this.canvas.measureText(text).width;
  }

  fitted(text, size, room) {
    if (this.width(text, size) <= room) return text;
    const letters = [...text].slice(0, room / 3);
    while (letters.length > 1 && this.width(`${letters.join("")}…`, size) > room) letters.pop();
    return `${letters.join("").trimEnd()}…`;
  }
}

// A system in the picture: its card, its wire, and what travels on the wire.

class SystemFigure {
  constructor(system, place, ruler, labels, calm) {
    Object.assign(this, { system, place, ruler, labels, calm });
    this.wire = path("wire", place.wire);
    this.card = group("system", place);
    this.traffic = group("traffic", {});
    this.length = this.wire.getTotalLength();
    this.scale = place.roomy ? 1.15 : place.height / 22;
  }

  show({ card, wire }) {
    for (const each of [this.wire, this.card]) {
      if (each.dataset.state !== card.state) each.dataset.state = card.state;
      each.classList.toggle("down", card.down);
    }
    const { width, height, roomy } = this.place;
    redraw(this.card, card, () => [
      shape("title", {}, this.description(card)),
      roomy && !card.down && box("shadow", 1, 3 - height / 2, width - 2, height, 11),
      box("card", 0, -height / 2, width, height, roomy ? 11 : height / 2),
      roomy ? this.fullCard(card) : this.oneLine(card),
    ]);
    redraw(this.traffic, wire, () => [this.atRest(wire), wire.messages.map((message) => this.message(message))]);
  }

  description({ status, down, writes }) {
    const states = [down && this.system.down, status, writes && this.writesText(writes)].filter(Boolean);
    return [this.system.fullName, states.join(", ")].filter(Boolean).join(": ");
  }

  writesText(count) {
    return worded(count === 1 ? this.labels.wrote_once : this.labels.wrote, { count });
  }

  fullCard({ status, signs, down, writes, repeated }) {
    const { width, height } = this.place;
    const fitted = (text, size) => this.ruler.fitted(text, size, width - 50);
    const rackUnit = (y) => [box("casing", -10, y, 20, 9, 3), circle("lamp", 1.6, -5, y + 4.5), path("slot", `M1 ${y + 4.5}h5`)];
    const page = path("casing", "M-8-11h10l6 6v16h-16zM2-11v6h6M-4 1h8m-8 5h8");
    const icon = this.system.source === "saved_copy" ? page : [rackUnit(-10.5), rackUnit(1.5)];
    return [
      group("server", { x: 23 }, icon, down && path("slash", "M-12 12L12-12")),
      // A backup or saved copy hangs from the card above it.
      this.system.source !== "tool" && path("hanger", `M23 ${-height / 2}v${height - this.place.pitch}`),
      label("name", 43, status ? -7.5 : 0, fitted(this.system.name, 14)),
      label("status", 43, 10, fitted(status, 12)),
      signs.map((sign, index) => disc(sign, { x: width - 16 - 16 * (signs.length - 1 - index), y: -height / 2, scale: 0.76 })),
      down && this.tag("outage", this.system.down, 10, -height / 2),
      writes > 0 && this.tag(repeated ? "twice" : "wrote", this.writesText(writes), -10, height / 2 + 3),
    ];
  }

  // A negative `inset` counts from the card's right.
  tag(kind, text, inset, y) {
    const width = this.ruler.width(text, 11) + 14;
    const x = inset < 0 ? this.place.width + inset - width : inset;
    return group(`tag ${kind}`, { x, y }, box("", 0, -8, width, 16, 8), label("", width / 2, 0, text));
  }

  oneLine({ state, down, writes }) {
    const { width, height } = this.place;
    const size = Math.min(13, height - 3);
    const note = [down && height > 20 && this.system.down, writes > 0 && `✎${writes}`].filter(Boolean).join(" ");
    const room = width - height - 10 - this.ruler.width(note, 11);
    const name = (this.system.source === "tool" ? "" : "↳ ") + this.system.name;
    const sign = state === "waiting" ? "failed" : state;
    return [
      state === "idle" ? circle("lamp", 2.5, height / 2) : disc(sign, { x: height / 2, scale: this.scale * 0.9 }),
      shape("text", { class: "name", x: height + 3, style: `font-size: ${size}px` }, this.ruler.fitted(name, size, room)),
      label("note", width - 7, 0, note),
    ];
  }

  // Wires differ in length, so the last stretch is measured from the card, and resting places line up.
  point(along, drop = 0) {
    const door = this.length - 9 * this.scale;
    const rest = door - (1 - REST) * 0.9 * this.place.span;
    const { x, y } = this.wire.getPointAtLength(rest * part(along, 0, REST) + (door - rest) * (Math.max(along, REST) - REST) / (1 - REST));
    return { x, y: y + drop * this.scale, scale: this.scale };
  }

  atRest({ state, lost, wait }) {
    const place = this.point(REST);
    if (wait) {
      const figure = wait.seconds < 0.05 ? 0 : wait.seconds < 10 ? tenths(wait.seconds) : wait.seconds < 1000 ? Math.round(wait.seconds) : "…";
      return group("countdown", { ...place, scale: this.scale * (this.place.roomy ? 1 : 0.75) }, circle("dial", 12), arc("left", 12, wait.share), this.place.roomy && label("", 0, 0.5, figure));
    }
    if (lost) {
      const note = this.place.roomy && state !== "running" && label("", 0, -18, this.labels.lost);
      return group("gap", place, circle("", 9), path("stroke", SIGN_STROKES.doubt), note);
    }
    return state === "failed" && this.place.roomy && disc("failed", place);
  }

  message({ sign, along, drop, opacity, impact, patience }) {
    if (this.calm) return opacity < 1 ? null : group("message", this.point(0.9), disc(sign, {}));
    const rays = impact < 1 && path("rays", "M-2-11l-3-6M-9-7l-6-4M-2 11l-3 6M-9 7l-6 4");
    return [
      rays && group("impact", { ...this.point(1.03), scale: this.place.side * this.scale * (0.7 + impact / 2), opacity: 1 - impact }, rays),
      group("message", { ...this.point(along, drop), opacity }, circle(`halo ${sign}`, 13.5), patience > 0 && arc("patience", 13, patience), disc(sign, {})),
    ];
  }
}

// The asker and the assistant.

const FACES = {
  ready: { look: [0, 0], mouth: "M-5 6q5 4 10 0" },
  thinking: { look: [2, -3], mouth: "M-3 8h6" },
  watching: { look: [4, 0], mouth: "M-1 7q4 2.5 8 0" },
  worried: { look: [4, 0], mouth: "M-1 8.5q4-3 8 0" },
  done: { look: [0, 0], mouth: "M-6 5q6 6 12 0" },
  crashed: { mouth: "M-6 9l3-2 3 2 3-2 3 2" },
};

function assistantFigure({ mood, status }, name, room, ruler) {
  const { look, mouth } = FACES[mood];
  const eye = (x) => (look ? box("eye", x + look[0] - 2.4, look[1] - 7.5, 4.8, 8, 2.4) : path("mouth", `M${x - 3}-7l6 6m0-6l-6 6`));
  return group(
    mood,
    {},
    shape("title", {}, name),
    path("aerial", "M0-27v-8"),
    circle("beacon", 3.5, 0, -37),
    box("head", -ASSISTANT_RADIUS, -27, 2 * ASSISTANT_RADIUS, 54, 18),
    box("screen", -22, -17, 44, 34, 12),
    eye(-8),
    eye(8),
    path("mouth", mouth),
    label("name", 0, 43, ruler.fitted(name, 14, room)),
    label("status", 0, 60, status),
  );
}

function askerFigure(name, nameAbove) {
  return [
    circle("backdrop", 23),
    circle("person", 7.2, 0, -5.5),
    path("person", "M-14.5 16.5a14.8 13.5 0 0 1 29 0a22 22 0 0 1-29 0z"),
    label("name", 0, nameAbove ? -33 : 43, name),
  ];
}

// A speech bubble that holds the answer's marks, as [sign, count], or else lines of text.
function bubble(marks, place) {
  const widths = marks.map(([, count]) => 25 + 8 * String(count).length);
  const width = marks.length ? widths.reduce((sum, each) => sum + each) + 8 : 34;
  // Near the picture's edge the bubble moves over, and its tail stays with the speaker.
  const left = Math.max(-width / 2, 4 - place.x);
  let x = left + 6;
  const counted = marks.map(([sign, count], index) => {
    const mark = group("mark", { x }, disc(sign, { x: 8, scale: 0.85 }), label("count", 19, 0.5, count));
    x += widths[index];
    return mark;
  });
  const outline = `M${left + 12}-13H${left + width - 12}a12 13 0 0 1 0 26H5l-5 6-5-6H${left + 12}a12 13 0 0 1 0-26z`;
  return group("bubble", place, path("paper", outline), marks.length ? counted : path("lines", "M-8-3.5h16m-16 7h10"));
}
