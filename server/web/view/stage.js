// The two big hands: their shake, the reveal, an effect for each way to win, and the celebration.
// This file says what is on the stage, and stage.css how it moves.

import { fill, html, svg } from "./dom.js";
import { hand, rays } from "./hands.js";

const SHAPES = {
  star: "M0-14l4 9 10 1-7 7 2 10-9-5-9 5 2-10-7-7 10-1z",
  shard: "M-10 8L-2-12 11 4z",
  scrap: "M-12-8l22-3 2 17-20 5z",
  bubble: "M0-10a10 10 0 1 0 .01 0",
  crumb: "M-5-5h10v10h-10z",
  cross: "M-11-6l5-5 6 6 6-6 5 5-6 6 6 6-5 5-6-6-6 6-5-5 6-6z",
};

/** Things that stay on the stage, as their paths by class. The loser is around (130, 0), and stays in sight. */
const PROPS = {
  bang: { flash: "M30-112l18 60 54-32-22 58 60 20-60 20 28 60-58-34-18 66-20-66-54 38 26-60-64-20 60-24-26-58 54 32z" },
  sheet: { white: "M84-86L212-72 204 22 76 8z", ruled: "M102-60l88 10M100-38l88 10M98-16l52 6" },
  verdict: { white: "M150-104l70 4-4 72-70-4z", wrong: "M166-76l36 2M165-58l36 2M194-90l-22 48" },
  dashes: { cut: "M28 22L190 2" },
  beam: { white: "M-60 0L196-84Q250 0 196 84z" },
  bolt: { flash: "M96-112L66-52h26L78-2l60-70h-28l26-40z" },
};
const BEHIND_THE_HANDS = ["bang", "beam"];

/**
 * By winner and loser: how the winner moves, what becomes of the loser, what flies and in which colour, and a prop.
 * @type {Record<string, [string, string, keyof SHAPES, string, (keyof PROPS)?]>}
 */
const EFFECTS = {
  "rock scissors": ["punch", "broken", "shard", "#dfe6f2", "bang"],
  "rock lizard": ["pound", "flat", "star", "#ffd23f"],
  "paper rock": ["reach", "covered", "star", "#fff", "sheet"],
  "paper spock": ["reach", "baffled", "cross", "#ffd23f", "verdict"],
  "scissors paper": ["snap", "limp", "scrap", "#fff", "dashes"],
  "scissors lizard": ["snap", "startled", "shard", "#6fdc6a"],
  "lizard paper": ["snap", "eaten", "crumb", "#fff"],
  "lizard spock": ["snap", "poisoned", "bubble", "#9df05a"],
  "spock rock": ["aim", "vaporized", "bubble", "#e4dcff", "beam"],
  "spock scissors": ["pound", "broken", "star", "#dfe6f2", "bolt"],
};
const CONFETTI = ["#ffd23f", "#fff", "#5fe0a8", "#ff9ecb", "#8fd3ff"];
const SLEEVE = 1400;

/** @type {(shape: keyof SHAPES, colour: string, x: number) => SVGElement} */
function burst(shape, colour, x) {
  const pieces = Array.from({ length: 12 }, (_, index) => {
    const [angle, distance] = [(index + Math.random()) * (Math.PI / 6), 90 + Math.random() * 70];
    const flight = { "--x": `${Math.cos(angle) * distance}px`, "--y": `${Math.sin(angle) * distance}px` };
    return svg("path", { d: SHAPES[shape], class: `piece ${shape}`, fill: colour, ...flight });
  });
  return svg("g", { transform: `translate(${x})` }, ...pieces);
}

const cup = () =>
  svg(
    "svg",
    { class: "cup", viewBox: "-96 -100 192 192", "aria-hidden": "true" },
    svg("circle", { class: "white", cy: -4, r: 92 }),
    svg("path", {
      class: "gold",
      "fill-rule": "evenodd",
      d: "M-64-48H64C64-4 44 6 20 8H-20C-44 6-64-4-64-48zM-50-35C-48-14-40-8-28-5H28C40-8 48-14 50-35z",
    }),
    svg("path", { class: "gold", d: "M-8 14h16l4 30h-24zM-40-60h80v30C40 4 20 20 0 20S-40 4-40-30z" }),
    svg("rect", { class: "gold", x: -32, y: 42, width: 64, height: 22, rx: 6 }),
    svg("path", { class: "white", d: SHAPES.star, transform: "translate(0 -22) scale(1.2)" }),
  );

export class Stage {
  /** @param {boolean} againstBot @param {AbortSignal} signal */
  constructor(againstBot, signal) {
    this.arms = [svg("g"), svg("g")];
    this.backdrop = svg("g");
    this.effects = svg("g");
    this.party = html("div", { class: "party" });
    const scene = svg(
      "g",
      {},
      svg("path", { class: "half mine", d: "M-1500-1500H1500V1500H-1500z" }),
      svg("path", { class: "half theirs", d: "M240-1500H1500V1500H-240L14 30-14-30z" }),
      rays(),
      this.backdrop,
      svg("g", { class: againstBot ? "theirs bot" : "theirs", transform: "scale(-1 1) translate(-212)" }, this.arms[1]),
      svg("g", { class: "mine", transform: "translate(-212)" }, this.arms[0]),
      this.effects,
    );
    const picture = svg("svg", { class: "scene" }, scene);
    this.element = html("div", { class: "stage", "aria-hidden": "true" }, picture, this.party);

    // The taller the stage, the steeper the hands meet, so that they are as large as it allows.
    const observer = new ResizeObserver(([{ contentRect }]) => {
      const { width, height } = contentRect;
      if (!width || !height) return;
      const tilt = Math.max(0, Math.min(1.05, (height / width - 0.5) * 1.3));
      const [sin, cos] = [Math.sin(tilt), Math.cos(tilt)];
      const scale = Math.max((490 * cos + 70 * sin) / width, (450 * sin + 215 * cos * cos) / height);
      picture.setAttribute("viewBox", [-width / 2, -height / 2, width, height].map((side) => side * scale).join(" "));
      scene.setAttribute("transform", `rotate(${(-tilt * 180) / Math.PI})`);
    });
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
    this.rest([false, false]);
  }

  /** @private @param {Throw[]} throws @param {string[]} moves */
  pose(throws, moves) {
    this.arms.forEach((arm, side) => {
      fill(arm, svg("g", { class: `arm ${moves[side]}` }, hand(throws[side], SLEEVE)));
    });
    fill(this.backdrop);
    fill(this.effects);
    this.resting = "";
  }

  /** Two fists. The fist of a side that has thrown is held forward. @param {boolean[]} ready */
  rest(ready) {
    if (this.resting === String(ready)) return;
    this.pose(
      ["rock", "rock"],
      ready.map((isReady) => (isReady ? "ready" : "idle")),
    );
    this.resting = String(ready);
  }

  shake() {
    this.pose(["rock", "rock"], ["shake", "shake"]);
  }

  /** @param {Round} round */
  reveal({ yours, theirs, outcome }) {
    const throws = [yours, theirs];
    if (outcome === "draw") {
      this.pose(throws, ["bump", "bump"]);
      return fill(this.effects, burst("crumb", "#fff", 0));
    }
    const won = outcome === "win";
    const [move, fate, shape, colour, prop] = EFFECTS[won ? `${yours} ${theirs}` : `${theirs} ${yours}`];
    this.pose(throws, won ? [move, fate] : [fate, move]);
    const facing = { transform: won ? undefined : "scale(-1 1)" };
    if (prop) {
      const paths = Object.entries(PROPS[prop]).map(([style, d]) => svg("path", { class: style, d }));
      const layer = BEHIND_THE_HANDS.includes(prop) ? this.backdrop : this.effects;
      fill(layer, svg("g", facing, svg("g", { class: `prop ${prop}` }, ...paths)));
    }
    this.effects.append(svg("g", facing, burst(shape, colour, 90)));
  }

  celebrate() {
    const confetti = Array.from({ length: 48 }, (_, index) =>
      html("i", {
        "--x": `${Math.random() * 100}%`,
        "--delay": `${Math.random() * 1.6}s`,
        "--turn": `${Math.random() * 1400 - 700}deg`,
        "--colour": CONFETTI[index % CONFETTI.length],
      }),
    );
    fill(this.party, cup(), ...confetti);
  }
}
