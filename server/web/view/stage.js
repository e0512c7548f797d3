// The two big hands: their shake, the reveal, an effect for each way to win, and the celebration.
// This file says what is on the stage, and stage.css says how it moves.

import { html, icon, setChildren, svg } from "./dom.js";
import { face, MOOD_AFTER } from "./faces.js";
import { hand, handIcon, rays } from "./hands.js";

/** @import { Mood } from "./faces.js" */

/** The small pieces that fly when hands meet. */
const SHAPES = {
  star: "M0-14l4 9 10 1-7 7 2 10-9-5-9 5 2-10-7-7 10-1z",
  shard: "M-10 8L-2-12 11 4z",
  scrap: "M-12-8l22-3 2 17-20 5z",
  bubble: "M0-10a10 10 0 1 0 .01 0",
  crumb: "M-5-5h10v10h-10z",
  cross: "M-11-6l5-5 6 6 6-6 5 5-6 6 6 6-5 5-6-6-6 6-5-5 6-6z",
};

/** Pictures that stay after a reveal, as paths by their CSS class. They leave the loser, near (130, 0), in sight. */
const PROPS = {
  bang: { flash: "M30-112l18 60 54-32-22 58 60 20-60 20 28 60-58-34-18 66-20-66-54 38 26-60-64-20 60-24-26-58 54 32z" },
  dashes: { cut: "M28 22L190 2" },
  beam: { white: "M-60 0L196-84Q250 0 196 84z" },
  bolt: { flash: "M96-112L66-52h26L78-2l60-70h-28l26-40z" },
};

const PROPS_BEHIND_THE_HANDS = ["bang", "beam"];

/**
 * @typedef {object} Effect
 * @property {string} winner The CSS class that moves the winning hand.
 * @property {string} loser The CSS class that moves the losing hand.
 * @property {keyof SHAPES} shape
 * @property {string} colour The colour of the flying pieces.
 * @property {keyof PROPS} [prop]
 */

/**
 * The effect for each winning throw and losing throw.
 * @type {Record<string, Effect>}
 */
const EFFECTS = {
  "rock scissors": { winner: "punch", loser: "broken", shape: "shard", colour: "#dfe6f2", prop: "bang" },
  "rock lizard": { winner: "stomp", loser: "flat", shape: "star", colour: "#ffd23f" },
  "paper rock": { winner: "cover", loser: "covered", shape: "star", colour: "#fff" },
  "paper spock": { winner: "reach", loser: "baffled", shape: "cross", colour: "#ffd23f" },
  "scissors paper": { winner: "snap", loser: "limp", shape: "scrap", colour: "#fff", prop: "dashes" },
  "scissors lizard": { winner: "snap", loser: "startled", shape: "shard", colour: "#6fdc6a" },
  "lizard paper": { winner: "snap", loser: "eaten", shape: "crumb", colour: "#fff" },
  "lizard spock": { winner: "snap", loser: "poisoned", shape: "bubble", colour: "#9df05a" },
  "spock rock": { winner: "aim", loser: "vaporized", shape: "bubble", colour: "#e4dcff", prop: "beam" },
  "spock scissors": { winner: "pound", loser: "broken", shape: "star", colour: "#dfe6f2", prop: "bolt" },
};
/** The crown that sits on the hand of a round's winner. */
const CROWN = "M8-58L2-94 22-79 36-102 50-79 70-94 64-58z";
/** The five spots of the die that stands for a random throw. */
const DIE_SPOTS = "M8 8v.01M16 8v.01M12 12v.01M8 16v.01M16 16v.01";
const PIECE_COUNT = 12;
/** How far from the middle the hands meet, on the loser's side. */
const IMPACT_X = 90;
const CONFETTI_COUNT = 48;
const CONFETTI_COLOURS = ["#ffd23f", "#fff", "#5fe0a8", "#ff9ecb", "#8fd3ff"];
/** A sleeve is long enough to leave the stage, whatever the stage's shape. */
const SLEEVE_LENGTH = 1400;
const MAX_TILT_RADIANS = 1.05;

/** The picture in the middle of a match. The player's hand comes from the side on which a line of text begins. */
export class Stage {
  /**
   * @param {string | undefined} bot The name of the bot whose face is shown, if the opponent is one.
   * @param {AbortSignal} signal
   */
  constructor(bot, signal) {
    this.bot = bot;
    this.portrait = html("div", { class: "portrait" });
    this.thought = html("div", { class: "thought" });
    this.myArm = svg("g");
    this.theirArm = svg("g");
    this.mySide = svg("g", { class: "mine", transform: "translate(-212)" }, this.myArm);
    const theirs = { class: bot ? "theirs bot" : "theirs", transform: "scale(-1 1) translate(-212)" };
    this.theirSide = svg("g", theirs, this.theirArm);
    this.arms = svg("g", {}, this.theirSide, this.mySide);
    this.behindHands = svg("g");
    this.beforeHands = svg("g");
    this.party = html("div", { class: "party" });
    /** The moves of the two fists while they rest, and otherwise "". */
    this.restingMoves = "";
    this.scene = svg(
      "g",
      {},
      svg("path", { class: "half mine", d: "M-1500-1500H1500V1500H-1500z" }),
      svg("path", { class: "half theirs", d: "M240-1500H1500V1500H-240L14 30-14-30z" }),
      rays(),
      this.behindHands,
      this.arms,
      this.beforeHands,
    );
    this.picture = svg("svg", { class: "scene" }, this.scene);
    this.element = html("div", { class: "stage", "aria-hidden": "true" }, this.picture, this.portrait, this.party);

    const observer = new ResizeObserver((entries) => this.fitTo(entries[0].contentRect));
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
    this.rest(false, false);
  }

  /**
   * Shows two fists. The fist of a side that has thrown is held forward.
   * @param {boolean} isMineReady
   * @param {boolean} isTheirsReady
   */
  rest(isMineReady, isTheirsReady) {
    const myMove = isMineReady ? "ready" : "idle";
    const theirMove = isTheirsReady ? "ready" : "idle";
    const moves = `${myMove} ${theirMove}`;
    // Drawing the same fists again would restart their animation.
    if (moves !== this.restingMoves) {
      this.pose(arm("rock", myMove), arm("rock", theirMove));
      this.showMood("calm");
      this.restingMoves = moves;
    }
  }

  shake() {
    this.pose(arm("rock", "shake"), arm("rock", "shake"));
    this.showMood("eager");
  }

  /**
   * Shows a round. The winning hand wears a crown and lies over the other, whose half of the stage goes dull.
   * @param {Round} round
   */
  reveal({ yours, theirs, outcome }) {
    if (outcome === "draw") {
      this.pose(arm(yours, "bump"), arm(theirs, "bump"));
      this.beforeHands.append(burst("crumb", "#fff", 0));
    } else if (outcome === "win") {
      const effect = EFFECTS[`${yours} ${theirs}`];
      this.pose(crowned(arm(yours, effect.winner)), arm(theirs, effect.loser));
      this.arms.append(this.mySide);
      this.addEffect(effect);
    } else {
      const effect = EFFECTS[`${theirs} ${yours}`];
      this.pose(arm(yours, effect.loser), crowned(arm(theirs, effect.winner)));
      this.arms.append(this.theirSide);
      this.addEffect(effect, "scale(-1 1)");
    }
    this.scene.setAttribute("data-outcome", outcome);
    this.showMood(MOOD_AFTER[outcome]);
  }

  /** @param {Mood} mood How the bot looks, if the opponent is one. */
  showMood(mood) {
    if (this.bot) {
      setChildren(this.portrait, face(this.bot, mood), this.thought);
    }
  }

  /**
   * Fills the bot's thought bubble, until the hands next move: with the hand that it expected and a tick or a
   * cross, or with a die if it threw at random.
   * @param {Round} round
   */
  showForecast({ forecast, yours }) {
    if (forecast) {
      setChildren(this.thought, handIcon(forecast), icon(forecast === yours ? "check" : "close"));
    } else {
      setChildren(this.thought, die());
    }
  }

  celebrate() {
    const cup = svg("svg", { class: "cup", viewBox: "-96 -100 192 192" }, ...cupOnADisc());
    setChildren(this.party, cup, ...confetti());
  }

  /**
   * Shows two arms, and clears any effect and forecast.
   * @private
   * @param {SVGElement} mine
   * @param {SVGElement} theirs
   */
  pose(mine, theirs) {
    setChildren(this.myArm, mine);
    setChildren(this.theirArm, theirs);
    setChildren(this.behindHands);
    setChildren(this.beforeHands);
    setChildren(this.thought);
    this.scene.removeAttribute("data-outcome");
    this.restingMoves = "";
  }

  /**
   * @private
   * @param {Effect} effect
   * @param {string} [transform] Effects are drawn for a winner on the left, so the opponent's must be mirrored.
   */
  addEffect({ shape, colour, prop }, transform) {
    if (prop) {
      const paths = Object.entries(PROPS[prop]).map(([className, d]) => svg("path", { class: className, d }));
      const layer = PROPS_BEHIND_THE_HANDS.includes(prop) ? this.behindHands : this.beforeHands;
      layer.append(svg("g", { transform }, svg("g", { class: `prop ${prop}` }, ...paths)));
    }
    this.beforeHands.append(svg("g", { transform }, burst(shape, colour, IMPACT_X)));
  }

  /**
   * Makes the hands and the bot's face as large as the stage allows. The taller the stage is, the more steeply
   * the hands meet.
   * @private
   * @param {{width: number, height: number}} size In pixels.
   */
  fitTo({ width, height }) {
    if (width === 0 || height === 0) {
      return;
    }
    this.portrait.style.setProperty("--portrait-room", `${Math.min(0.24 * width, 0.34 * height)}px`);
    const wantedTilt = (height / width - 0.5) * 1.3;
    const tilt = Math.max(0, Math.min(MAX_TILT_RADIANS, wantedTilt));
    // The room that both hands need at this tilt, in SVG units.
    const handsWidth = 490 * Math.cos(tilt) + 70 * Math.sin(tilt);
    const handsHeight = 450 * Math.sin(tilt) + 245 * Math.cos(tilt) ** 2;
    const unitsPerPixel = Math.max(handsWidth / width, handsHeight / height);
    const viewWidth = width * unitsPerPixel;
    const viewHeight = height * unitsPerPixel;
    this.picture.setAttribute("viewBox", `${-viewWidth / 2} ${-viewHeight / 2} ${viewWidth} ${viewHeight}`);
    this.scene.setAttribute("transform", `rotate(${(-tilt * 180) / Math.PI})`);
  }
}

/**
 * @param {Throw} thrown
 * @param {string} move The CSS class that animates the arm.
 * @returns {SVGElement}
 */
function arm(thrown, move) {
  return svg("g", { class: `arm ${move}` }, hand(thrown, SLEEVE_LENGTH));
}

/**
 * @param {SVGElement} winningArm
 * @returns {SVGElement}
 */
function crowned(winningArm) {
  winningArm.append(svg("path", { class: "prop crown", d: CROWN }));
  return winningArm;
}

/**
 * Pieces that fly out in all directions from the point (x, 0).
 * @param {keyof SHAPES} shape
 * @param {string} colour
 * @param {number} x
 * @returns {SVGElement}
 */
function burst(shape, colour, x) {
  const group = svg("g", { transform: `translate(${x})` });
  for (let index = 0; index < PIECE_COUNT; index++) {
    const angle = (randomBetween(index, index + 1) * 2 * Math.PI) / PIECE_COUNT;
    const distance = randomBetween(90, 160);
    const piece = svg("path", {
      d: SHAPES[shape],
      class: `piece ${shape}`,
      fill: colour,
      "--x": `${Math.cos(angle) * distance}px`,
      "--y": `${Math.sin(angle) * distance}px`,
    });
    group.append(piece);
  }
  return group;
}

/** @returns {SVGElement} */
function die() {
  const body = svg("rect", { x: 3, y: 3, width: 18, height: 18, rx: 4 });
  return svg("svg", { class: "die", viewBox: "0 0 24 24" }, body, svg("path", { d: DIE_SPOTS }));
}

/** @returns {SVGElement[]} The winner's trophy, around the origin. */
export function cupOnADisc() {
  const handles = "M-64-48H64C64-4 44 6 20 8H-20C-44 6-64-4-64-48zM-50-35C-48-14-40-8-28-5H28C40-8 48-14 50-35z";
  const stemAndBowl = "M-8 14h16l4 30h-24zM-40-60h80v30C40 4 20 20 0 20S-40 4-40-30z";
  return [
    svg("circle", { class: "white", cy: -4, r: 92 }),
    svg("path", { class: "gold", "fill-rule": "evenodd", d: handles }),
    svg("path", { class: "gold", d: stemAndBowl }),
    svg("rect", { class: "gold", x: -32, y: 42, width: 64, height: 22, rx: 6 }),
    svg("path", { class: "white", d: SHAPES.star, transform: "translate(0 -22) scale(1.2)" }),
  ];
}

/** @returns {HTMLElement[]} Scraps that fall through an element of the class `party`. */
export function confetti() {
  return Array.from({ length: CONFETTI_COUNT }, (_, index) =>
    html("i", {
      "--x": `${randomBetween(0, 100)}%`,
      "--delay": `${randomBetween(0, 1.6)}s`,
      "--turn": `${randomBetween(-700, 700)}deg`,
      "--colour": CONFETTI_COLOURS[index % CONFETTI_COLOURS.length],
    }),
  );
}

/**
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
function randomBetween(low, high) {
  return low + Math.random() * (high - low);
}
