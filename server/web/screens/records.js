// The leaderboard, a player's matches, and a player's habits as charts.

import { call } from "../connection/rpc.js";
import { signedIn } from "../state/saved.js";
import { html, icon, link } from "../view/dom.js";
import { handIcon } from "../view/hands.js";
import { MARKS } from "../view/match.js";
import { card, page } from "../view/parts.js";
import { figure, paged, row, table } from "../view/tables.js";
import { capitalised, participantName } from "../view/words.js";

/** @import { Screen } from "./navigation.js" */

/** @type {Screen} */
export async function leaderboard({ show, signal }) {
  const body = html("tbody");
  const more = await paged(body, async (pageToken) => {
    const { players = [], nextPageToken } = await call("GetLeaderboard", { pageToken }, { signal });
    const rows = players.map(({ rank, name, rating, againstPeople }) => {
      const player = html("a", { href: `/#stats/${encodeURIComponent(name)}` }, html("bdi", {}, name));
      const you = name === signedIn()?.name && " (you)";
      return row(
        html("span", { class: `rank rank-${rank}` }, rank),
        html("span", {}, player, you),
        figure(Math.round(rating.value)),
        figure(againstPeople?.wins),
      );
    });
    return [rows, nextPageToken];
  });
  const about = html(
    "p",
    { class: "quiet" },
    "Sign up, and beat a friend who has signed up too, to win points. Everyone starts with 1,500.",
  );
  const ranking = body.children.length
    ? html("div", { class: "card ranking" }, table(["Place", "Player", "Points", "Wins"], body))
    : card("Nobody is here yet", html("p", {}, "You could be the first!"));
  show(page("Leaderboard", ranking, more, about));
}

/** @type {Screen} */
export async function matches({ show, signal }) {
  const list = html("ul", { class: "stack" });
  const more = await paged(list, async (pageToken) => {
    const { matches = [], nextPageToken } = await call("ListHistory", { pageToken }, { signal });
    return [matches.map(matchItem), nextPageToken];
  });
  const none = card("No matches yet", html("p", {}, "Play one, and it shows up here."), link("Play", "/", "primary"));
  show(page("My matches", list.children.length ? list : none, more));
}

/** @param {MatchSummary} summary */
function matchItem({ matchId, finishTime, opponent, finished: { outcome, score, reason }, ratingChange }) {
  const result = reason === "abandoned" ? "Called off" : { win: "Won", loss: "Lost", draw: "Drew" }[outcome];
  const when =
    finishTime && new Date(finishTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const points = ratingChange && Math.round(ratingChange.after) - Math.round(ratingChange.before);
  const details = [when, points && `${points > 0 ? "+" : "−"}${Math.abs(points)} points`].filter(Boolean).join(" · ");
  const told = html(
    "span",
    {},
    `${result} against `,
    html("bdi", {}, participantName(opponent)),
    " ",
    html("small", {}, details),
  );
  const badge = html("span", { class: `rank ${outcome}` }, icon(MARKS[outcome]));
  return html(
    "li",
    {},
    html(
      "a",
      { class: "button opponent", href: `/#replay/${matchId}` },
      badge,
      told,
      " ",
      html("b", {}, `${score.wins}–${score.losses}`),
    ),
  );
}

/** @type {(label: string, count: number, total: number, style: string, picture?: Node) => HTMLElement} */
function bar(label, count, total, style, picture) {
  const percent = total ? Math.round((100 * count) / total) : 0;
  const track = html("span", { class: `track ${style}`, "--share": `${percent}%` });
  return html(
    "li",
    { class: "measure" },
    picture,
    html("span", {}, label, " ", html("b", {}, `${figure(count)} of ${figure(total)}`), track),
  );
}

/** @type {Screen} */
export async function stats({ show, signal, argument }) {
  const {
    name,
    rating,
    overall = {},
    throws = [],
    reactions = [],
  } = await call("GetStats", { name: argument }, { signal });
  /** @type {[string, string | number | undefined][]} */
  const totals = [
    ["Won", overall.wins],
    ["Lost", overall.losses],
    ["Drawn", overall.draws],
    ["Most wins in a row", overall.longestWinStreak],
  ];
  if (rating) totals.push(["Points", Math.round(rating.value)]);
  const tiles = html(
    "dl",
    { class: "tiles" },
    ...totals.map(([label, count]) =>
      html("div", { class: "card" }, html("dt", {}, label), html("dd", {}, figure(count))),
    ),
  );

  const rounds = throws.reduce((sum, { rounds = 0 }) => sum + Number(rounds), 0);
  const throwBars = throws
    .filter(({ rounds }, index) => index < 3 || rounds)
    .map(({ throw: thrown, rounds: count = 0 }) =>
      bar(capitalised(thrown), Number(count), rounds, thrown, handIcon(thrown, thrown)),
    );
  const reactionBars = reactions.map(({ after, repeated = 0, changed = 0 }) =>
    bar(
      `After a ${after}`,
      Number(repeated),
      Number(repeated) + Number(changed),
      after,
      html("span", { class: `rank ${after}` }, icon(MARKS[after])),
    ),
  );
  const charts = rounds
    ? [
        card(
          "Favourite throws",
          html("ul", { class: "stack" }, ...throwBars),
          html("p", { class: "quiet" }, "Even bars are the hardest to beat."),
        ),
        card(
          "The same throw again",
          html("ul", { class: "stack" }, ...reactionBars),
          html("p", { class: "quiet" }, "With three throws, pure luck would fill a third of each bar."),
        ),
      ]
    : [card("No habits yet", html("p", {}, "They show up here after a match."))];
  show(page(argument ? name : "My habits", tiles, ...charts));
}
