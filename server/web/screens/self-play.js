// Has the server play two random players against each other, and plots the results as they arrive.

import { stream } from "../connection/rpc.js";
import { CLASSIC_THROWS, outcomeOf } from "../state/rules.js";
import { html, setChildren, setText, svg } from "../view/dom.js";
import { handIcon } from "../view/hands.js";
import { formatNumber, t } from "../view/language.js";
import { card, form } from "../view/parts.js";
import { table, tableRow } from "../view/tables.js";

/**
 * A timed run's first totals already cover millions of games. To plot the start too, the same seed
 * is first played to each of these counts.
 */
const OPENING_GAME_COUNTS = [3, 6, 10, 20, 40, 100, 200, 500, 1e3, 3e3, 1e4, 1e5, 1e6];
const RUN_LENGTHS = [...OPENING_GAME_COUNTS.map((games) => ({ games })), { duration: "5s" }];

/** The plot's lines. Each `total` is a field of `SelfPlayTotals`. */
const SERIES = /** @type {const} */ ([
  { total: "playerOneWins", className: "series one" },
  { total: "playerTwoWins", className: "series two" },
  { total: "ties", className: "series tie" },
]);
/** The edges of the plotted area, in the units of the picture's viewBox. */
const AREA = { left: 40, right: 312, top: 10, bottom: 160 };
const POWERS_OF_TEN_PLOTTED = 13;
const SHARE_TICKS = [0, 1 / 3, 2 / 3, 1];
const GAME_TICKS = [1, 1e3, 1e6, 1e9, 1e12];

/**
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */
export function selfPlayCard(signal) {
  const results = html("div", { class: "stack" }, plot([]));
  const summary = html("p", { role: "status" });

  /** @returns {Promise<void>} */
  async function run() {
    /** @type {SelfPlayTotals[]} */
    const points = [];
    setText(summary, t("selfPlay.playing"));
    try {
      for await (const totals of growingTotals(signal)) {
        points.push(totals);
        const count = html("p", { class: "count" }, t("selfPlay.games", { count: BigInt(totals.games ?? 0) }));
        setChildren(results, count, plot(points), legend(totals), pairsTable(totals));
      }
    } finally {
      const last = points[points.length - 1];
      setText(summary, last ? t("selfPlay.done", { count: BigInt(last.games ?? 0) }) : "");
    }
  }

  return card(t("selfPlay.title"), html("p", {}, t("selfPlay.about")), form(t("button.start"), run), results, summary);
}

/**
 * Yields one seed's totals after more and more games. It stops if the tab is hidden, to spare the server.
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<SelfPlayTotals>}
 */
async function* growingTotals(signal) {
  /** @type {SelfPlayTotals | undefined} */
  let latest;
  for (const length of RUN_LENGTHS) {
    for await (const totals of stream("RunSelfPlay", { seed: latest?.seed, ...length }, { signal })) {
      if (document.hidden) {
        return;
      }
      if (Number(totals.games ?? 0) > Number(latest?.games ?? 0)) {
        latest = totals;
        yield totals;
      }
    }
  }
}

/**
 * @param {string | undefined} count
 * @param {SelfPlayTotals} totals
 * @returns {number} The count as a fraction of all the games.
 */
function shareOf(count, totals) {
  return Number(count ?? 0) / Number(totals.games);
}

/**
 * @param {number} share From 0 to 1.
 * @param {number} decimals
 * @returns {string}
 */
function formatPercent(share, decimals) {
  return formatNumber(share, { style: "percent", minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

/**
 * Plots each result's share against the games so far.
 * @param {SelfPlayTotals[]} points
 * @returns {SVGElement}
 */
function plot(points) {
  const description = t("selfPlay.plotLabel");
  const picture = svg("svg", { class: "plot", viewBox: "0 0 320 182", role: "img", "aria-label": description });
  for (const share of SHARE_TICKS) {
    const label = formatPercent(share, 0);
    const y = yOf(share);
    picture.append(svg("path", { class: "level", d: `M${AREA.left} ${y}H${AREA.right}` }));
    picture.append(svg("text", { x: AREA.left - 5, y: y + 4, "text-anchor": "end" }, label));
  }
  for (const games of GAME_TICKS) {
    const label = formatNumber(games, { notation: "compact" });
    picture.append(svg("text", { x: xOf(games), y: AREA.bottom + 16, "text-anchor": "middle" }, label));
  }
  for (const { total, className } of SERIES) {
    const corners = points.map((point) => `${xOf(Number(point.games))},${yOf(shareOf(point[total], point))}`);
    picture.append(svg("polyline", { class: className, points: corners.join(" ") }));
  }
  return picture;
}

/**
 * @param {number} games
 * @returns {number} The place of that many games on the plot's logarithmic axis.
 */
function xOf(games) {
  return AREA.left + (Math.log10(games) / POWERS_OF_TEN_PLOTTED) * (AREA.right - AREA.left);
}

/**
 * @param {number} share From 0 to 1.
 * @returns {number}
 */
function yOf(share) {
  return AREA.bottom - share * (AREA.bottom - AREA.top);
}

/**
 * @param {SelfPlayTotals} totals
 * @returns {HTMLElement}
 */
function legend(totals) {
  const list = html("ul", { class: "legend" });
  for (const { total, className } of SERIES) {
    const line = svg("path", { class: className, d: "M0 5h30" });
    const sample = svg("svg", { viewBox: "0 0 30 10", "aria-hidden": "true" }, line);
    const percent = html("b", {}, formatPercent(shareOf(totals[total], totals), 4));
    list.append(html("li", {}, sample, html("span", {}, t(`selfPlay.legend.${total}`)), " ", percent));
  }
  return list;
}

/**
 * How often each pair of throws came up, with robot 1's throw down the side and robot 2's across the top.
 * @param {SelfPlayTotals} totals
 * @returns {HTMLElement}
 */
function pairsTable(totals) {
  const body = html("tbody");
  for (const [row, firstThrow] of CLASSIC_THROWS.entries()) {
    const cells = CLASSIC_THROWS.map((secondThrow, column) => {
      const count = totals.counts[row * CLASSIC_THROWS.length + column];
      const percent = formatPercent(shareOf(count, totals), 2);
      const winner = html("small", {}, t(`selfPlay.table.${outcomeOf(firstThrow, secondThrow)}`));
      return html("span", { title: t("selfPlay.games", { count: BigInt(count) }) }, percent, " ", winner);
    });
    body.append(tableRow(labelledHand(firstThrow), ...cells));
  }
  return html(
    "div",
    { class: "pairs", tabindex: 0 },
    table([t("selfPlay.table.corner"), ...CLASSIC_THROWS.map(labelledHand)], body),
  );
}

/**
 * @param {Throw} thrown
 * @returns {HTMLElement} A small hand, with its name for a screen reader.
 */
function labelledHand(thrown) {
  return html("span", {}, handIcon(thrown), html("span", { class: "unseen" }, t(`throw.${thrown}`)));
}
