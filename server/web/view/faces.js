// Draws each bot's face. A bot has a head of its own, and all share the eyes and mouths that show a mood.

import { svg } from "./dom.js";

/** @typedef {"calm" | "eager" | "happy" | "sad" | "surprised"} Mood */

/** @typedef {[path: string, fill: string]} Shape A path in a square of 100 units, and its colour. */

const YELLOW = "#ffd23f";
const BOX = "M28 28h44q14 0 14 14v36q0 14-14 14H28q-14 0-14-14V42q0-14 14-14z";
const BALL = "M50 26a37 33 0 1 0 .01 0z";

/**
 * Each head's shapes, from back to front. The eyes go at (36, 57) and (64, 57), and the mouth at (50, 76).
 * @type {Record<string, Shape[]>}
 */
const HEADS = {
  // A mossy boulder.
  rock: [
    ["M12 82L7 56 20 30 44 18 74 24 92 50 90 82 72 93H28z", "#c3c0d1"],
    ["M20 30L44 18 74 24Q72 36 60 32 52 42 42 34 30 42 20 30z", "#6fe0a6"],
    ["M91 62l-9 5 2 8", "none"],
  ],
  // A ball under an arrow that goes round.
  cycle: [
    [BALL, "#5fdbe0"],
    ["M20 32C20 4 62-2 76 16l8-6 2 26-26-4 7-7C56 12 34 16 33 30z", YELLOW],
  ],
  // A copycat.
  copy: [
    ["M15 52L14 12 44 30zM85 52L86 12 56 30z", "#ffa8cd"],
    [BALL, "#ffb35c"],
    ["M50 27v11M40 29l2 7M60 29l-2 7M22 68L4 64M22 75L5 80M78 68l18-4M78 75l17 5", "none"],
  ],
  // A bull, which charges at the last thing that it saw.
  "beat-last": [
    ["M22 44Q2 34 10 8 16 26 34 29zM78 44Q98 34 90 8 84 26 66 29z", "#fff"],
    [BOX, "#ff8577"],
    ["M38 29q2-14 12-8 10-6 12 8-5 12-12 6-7 6-12-6z", "#a8553a"],
  ],
  // A puppy, which stays.
  "win-stay": [
    [BALL, "#f7dfb5"],
    ["M32 28Q8 22 4 62q2 14 13 6 3-24 15-40zM68 28q24-6 28 34-2 14-13 6-3-24-15-40z", "#b9794a"],
    ["M46 65h8l-4 4z", "#221a44"],
  ],
  // A counting machine with a bar chart for hair.
  frequency: [
    ["M26 30V19h14v11z", "#ffa8cd"],
    ["M43 30V4h14v26z", YELLOW],
    ["M60 30V13h14v17z", "#6fe0a6"],
    ["M5 52h10v20H5zM85 52h10v20H85z", "#fff"],
    [BOX, "#9fd4ff"],
  ],
  // A wizard, who foretells.
  markov: [
    [BALL, "#e4d7ff"],
    ["M24 36L46 6Q58-1 74 8L62 13 76 36z", "#7a5cf0"],
    ["M8 40q42-16 84 0-42 10-84 0z", "#7a5cf0"],
    ["M50 13l3 6 6 3-6 3-3 6-3-6-6-3 6-3z", YELLOW],
  ],
  // A king.
  champion: [
    ["M5 52h10v20H5zM85 52h10v20H85z", YELLOW],
    [BOX, "#ff9bb8"],
    ["M22 38L16 8 36 20 50 3 64 20 84 8 78 38z", YELLOW],
    ["M50 21l5 6-5 6-5-6z", "#fff"],
  ],
  // A die.
  random: [
    ["M12 34L28 12H72L88 34z", "#c9b3ff"],
    ["M18 32h64q6 0 6 6v46q0 9-9 9H21q-9 0-9-9V38q0-6 6-6z", "#fff"],
    ["M32 25h3M48 22h4M65 19h3", "none"],
  ],
};
/** @type {Shape[]} */
const PLAIN_HEAD = [
  ["M50 28V16m0-12a6 6 0 1 0 .01 0", YELLOW],
  [BOX, "#cfe3ee"],
];

const OPEN_EYES = "M36 49a8 8 0 1 0 .01 0zM64 49a8 8 0 1 0 .01 0z";
/**
 * Each mood's paths, by their CSS class.
 * @type {Record<Mood, Record<string, string>>}
 */
const MOODS = {
  calm: { white: OPEN_EYES, pupils: "M36 58v.1M64 58v.1", line: "M41 75q9 8 18 0" },
  eager: { white: OPEN_EYES, pupils: "M33 58v.1M61 58v.1", line: "M27 45l16 5M73 45l-16 5M42 78q10 3 17-4" },
  happy: { line: "M28 60q8-13 16 0M56 60q8-13 16 0", mouth: "M36 72h28q-2 15-14 15T36 72z" },
  sad: { line: "M28 57q8 6 15-2M72 57q-8 6-15-2M40 82q10-10 20 0", tear: "M28 64q-9 13 0 13t0-13z" },
  surprised: { white: OPEN_EYES, pupils: "M36 57v.1M64 57v.1", mouth: "M50 73a5 6 0 1 0 .01 0z" },
};

/** How a bot takes each of the player's outcomes. */
export const MOOD_AFTER = /** @type {const} */ ({ win: "sad", loss: "happy", draw: "surprised" });

/**
 * @param {string} bot A bot's name, with no argument. One with no head of its own gets a plain robot's.
 * @param {Mood} [mood]
 * @returns {SVGElement}
 */
export function face(bot, mood = "calm") {
  const head = (HEADS[bot] ?? PLAIN_HEAD).map(([d, fill]) => svg("path", { d, fill }));
  const features = Object.entries(MOODS[mood]).map(([className, d]) => svg("path", { d, class: className }));
  return svg("svg", { class: `face ${mood}`, viewBox: "0 0 100 100", "aria-hidden": "true" }, ...head, ...features);
}
