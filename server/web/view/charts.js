// The tiles and bar charts that show a player's results and throws.

import { CLASSIC_THROWS } from "../state/rules.js";
import { html } from "./dom.js";
import { handIcon } from "./hands.js";
import { t } from "./language.js";
import { card } from "./parts.js";
import { formatCount } from "./tables.js";

/** @typedef {string | number | undefined} Count The server sends a count as a string, and leaves out a 0. */

/**
 * @param {{wins?: Count, losses?: Count, draws?: Count}} results
 * @param {[label: string, count: Count][]} moreTiles
 * @returns {HTMLElement}
 */
export function resultTiles({ wins, losses, draws }, ...moreTiles) {
  /** @type {typeof moreTiles} */
  const counts = [
    [t("stats.matchesWon"), wins],
    [t("stats.matchesLost"), losses],
    [t("stats.matchesDrawn"), draws],
    ...moreTiles,
  ];
  const tiles = html("dl", { class: "tiles" });
  for (const [label, count] of counts) {
    tiles.append(html("div", { class: "card" }, html("dt", {}, label), html("dd", {}, formatCount(count))));
  }
  return tiles;
}

/**
 * One row of a bar chart.
 * @param {{label: string, count: number, total: number, className: string, picture: Node}} row
 * @returns {HTMLElement}
 */
export function bar({ label, count, total, className, picture }) {
  const percent = total > 0 ? Math.round((100 * count) / total) : 0;
  const figures = html("b", {}, t("stats.countOfTotal", { count, total }));
  const track = html("span", { class: `track ${className}`, "--share": `${percent}%` });
  return html("li", { class: "measure" }, picture, html("span", {}, html("span", {}, label), " ", figures, track));
}

/**
 * Charts how often each throw was made. Lizard and Spock have a bar only once they have been thrown.
 * @param {{throw: Throw, rounds?: Count}[]} counts
 * @returns {HTMLElement | undefined} Nothing before the first round.
 */
export function favouriteThrowsCard(counts) {
  const total = counts.reduce((sum, { rounds = 0 }) => sum + Number(rounds), 0);
  if (total === 0) {
    return undefined;
  }
  const bars = html("ul", { class: "stack" });
  for (const { throw: thrown, rounds = 0 } of counts) {
    const count = Number(rounds);
    if (count > 0 || CLASSIC_THROWS.includes(thrown)) {
      bars.append(bar({ label: t(`throw.${thrown}`), count, total, className: thrown, picture: handIcon(thrown) }));
    }
  }
  return card(t("stats.favouritesTitle"), bars, html("p", { class: "quiet" }, t("stats.favouritesAdvice")));
}
