// The ladder's pictures: stars, and hints that a child who cannot read can follow.

import { MAX_STARS } from "../state/progress.js";
import { html, icon, svg } from "./dom.js";
import { face } from "./faces.js";
import { handIcon } from "./hands.js";
import { t } from "./language.js";
import { botText } from "./words.js";

const STAR = "M12 2l3 6.6 7 .8-5.2 4.9 1.4 7.1L12 17.8 5.8 21.4l1.4-7.1L2 9.4l7-.8z";

/**
 * Each bot's habit as a row of pictures. "you" and "it" say whose hands follow, "then" is an arrow, and "won" a tick.
 * @type {Record<string, string>}
 */
const HINT_PICTURES = {
  rock: "it rock rock rock",
  cycle: "it rock then paper then scissors",
  copy: "you scissors then it scissors",
  "beat-last": "you rock then it paper",
  "win-stay": "it paper won then paper",
  frequency: "you rock rock rock then it paper",
  markov: "you rock paper rock then it scissors",
  champion: "you paper rock rock scissors paper won",
};

/**
 * @param {number} count
 * @returns {HTMLElement} Three stars, of which `count` are lit.
 */
export function stars(count) {
  const row = html("span", { class: "stars", role: "img", "aria-label": t("ladder.starsLabel", { count }) });
  for (let index = 0; index < MAX_STARS; index++) {
    const attributes = { class: index < count && "lit", viewBox: "0 0 24 24", "--index": index };
    row.append(svg("svg", attributes, svg("path", { d: STAR })));
  }
  return row;
}

/**
 * @param {string} bot
 * @returns {HTMLElement | undefined} A hint at the bot's habit, in pictures and in words.
 */
export function hintAbout(bot) {
  const words = botText(bot, "hint");
  if (!words) {
    return undefined;
  }
  const pictures = HINT_PICTURES[bot]?.split(" ").map((word) => hintPicture(word, bot)) ?? [];
  return html("small", { class: "tip" }, html("span", { class: "pictures" }, ...pictures), words);
}

/**
 * @param {string} word One word of `HINT_PICTURES`.
 * @param {string} bot
 * @returns {SVGElement}
 */
function hintPicture(word, bot) {
  switch (word) {
    case "it":
      return face(bot);
    case "you":
      return icon("person");
    case "then":
      return icon("next");
    case "won":
      return icon("check");
    default:
      return handIcon(/** @type {Throw} */ (word));
  }
}
