// The records that the server keeps: the leaderboard, and a player's matches and habits.

import { call, offers } from "../connection/rpc.js";
import { currentAccount } from "../state/saved.js";
import { bar, favouriteThrowsCard, resultTiles } from "../view/charts.js";
import { html, icon, link } from "../view/dom.js";
import { formatDateAndTime, sentences, t } from "../view/language.js";
import { OUTCOME_ICONS } from "../view/match.js";
import { card, page } from "../view/parts.js";
import { fillByPages, formatCount, table, tableRow } from "../view/tables.js";
import { participantName } from "../view/words.js";

/** @import { Screen } from "./navigation.js" */

const STARTING_POINTS = 1500;

/** @type {Screen} */
export async function leaderboardScreen({ show, signal, server }) {
  const rows = html("tbody");
  const showMore = await fillByPages(rows, async (pageToken) => {
    const { players = [], nextPageToken } = await call("GetLeaderboard", { pageToken }, { signal });
    return { items: players.map(leaderboardRow), nextPageToken };
  });
  const columns = [
    t("leaderboard.column.place"),
    t("leaderboard.column.player"),
    t("stats.points"),
    t("leaderboard.column.wins"),
  ];
  const ranking = rows.hasChildNodes()
    ? html("div", { class: "card ranking" }, table(columns, rows))
    : card(t("leaderboard.emptyTitle"), html("p", {}, t("leaderboard.emptyAdvice")));
  const maySignUp = !currentAccount() && offers(server, "signups");
  const about = sentences(
    t(maySignUp ? "leaderboard.adviceForGuest" : "leaderboard.adviceSignedIn"),
    t("leaderboard.startingPoints", { points: STARTING_POINTS }),
  );
  show(page(t("leaderboard.title"), ranking, showMore, html("p", { class: "quiet" }, about)));
}

/**
 * @param {RankedPlayer} player
 * @returns {HTMLElement}
 */
function leaderboardRow({ rank, name, rating, againstPeople }) {
  const label = name === currentAccount()?.name ? t("name.markedAsYou", { name }) : html("bdi", {}, name);
  return tableRow(
    html("span", { class: `rank rank-${rank}` }, formatCount(rank)),
    html("a", { href: `./#stats/${encodeURIComponent(name)}` }, label),
    html("span", { "data-label": t("stats.points") }, formatCount(Math.round(rating.value))),
    html("span", { "data-label": t("leaderboard.column.wins") }, formatCount(againstPeople?.wins)),
  );
}

/** @type {Screen} */
export async function historyScreen({ show, signal }) {
  const list = html("ul", { class: "stack" });
  const showMore = await fillByPages(list, async (pageToken) => {
    const { matches = [], nextPageToken } = await call("ListHistory", { pageToken }, { signal });
    return { items: matches.map(historyItem), nextPageToken };
  });
  const matches = list.hasChildNodes()
    ? list
    : card(t("history.emptyTitle"), html("p", {}, t("history.emptyAdvice")), link(t("button.play"), "./", "primary"));
  show(page(t("history.title"), matches, showMore));
}

/**
 * @param {MatchSummary} match
 * @returns {HTMLElement}
 */
function historyItem(match) {
  const { outcome, score, reason } = match.finished;
  const result = t(`history.${reason === "abandoned" ? "calledOff" : outcome}`, {
    name: participantName(match.opponent),
  });
  const replayLink = html(
    "a",
    { class: "button opponent", href: `./#replay/${match.matchId}` },
    outcomeBadge(outcome),
    html("span", {}, result, " ", html("small", {}, dateAndPoints(match))),
    " ",
    html("b", {}, t("match.score", score)),
  );
  return html("li", {}, replayLink);
}

/**
 * @param {MatchSummary} match
 * @returns {string} When the match ended, and the points that it won or lost, if any.
 */
function dateAndPoints({ finishTime, ratingChange }) {
  const details = [];
  if (finishTime) {
    details.push(formatDateAndTime(new Date(finishTime)));
  }
  const points = ratingChange ? Math.round(ratingChange.after) - Math.round(ratingChange.before) : 0;
  if (points !== 0) {
    details.push(t(points > 0 ? "history.pointsGained" : "history.pointsLost", { count: Math.abs(points) }));
  }
  return details.join(" · ");
}

/**
 * @param {Outcome} outcome
 * @returns {HTMLElement}
 */
function outcomeBadge(outcome) {
  return html("span", { class: `rank ${outcome}` }, icon(OUTCOME_ICONS[outcome]));
}

/**
 * Shows the results and habits of the player named in the argument, or else of the signed-in player.
 * @type {Screen}
 */
export async function statsScreen({ show, signal, argument: name }) {
  const stats = await call("GetStats", { name }, { signal });
  const { rating, overall = {}, throws = [], reactions = [] } = stats;
  const title = name ? stats.name : t("stats.title");
  /** @type {[string, number][]} */
  const points = rating ? [[t("stats.points"), Math.round(rating.value)]] : [];
  const tiles = resultTiles(overall, [t("stats.longestStreak"), overall.longestWinStreak], ...points);
  const favourites = favouriteThrowsCard(throws);
  if (favourites) {
    show(page(title, tiles, favourites, repeatsCard(reactions)));
  } else {
    show(page(title, tiles, card(t("stats.emptyTitle"), html("p", {}, t("stats.emptyAdvice")))));
  }
}

/**
 * Charts how often the player repeated a throw after a win, a loss and a draw.
 * @param {Reaction[]} reactions
 * @returns {HTMLElement}
 */
function repeatsCard(reactions) {
  const bars = reactions.map(({ after, repeated = 0, changed = 0 }) =>
    bar({
      label: t(`stats.after.${after}`),
      count: Number(repeated),
      total: Number(repeated) + Number(changed),
      className: after,
      picture: outcomeBadge(after),
    }),
  );
  return card(
    t("stats.repeatsTitle"),
    html("ul", { class: "stack" }, ...bars),
    html("p", { class: "quiet" }, t("stats.repeatsAdvice")),
  );
}
