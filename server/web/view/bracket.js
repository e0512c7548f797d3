// Draws a knock-out's bracket for the whole room.

import { pairingsIn } from "../state/bracket.js";
import { html } from "./dom.js";
import { formatNumber, t } from "./language.js";
import { morePlayers, nameTag } from "./names.js";

/** A bracket of five stages, or 32 players, can still be read from the back of a room. */
const MAX_STAGES_DRAWN = 5;
const MAX_PAIRINGS_LISTED = 40;
/** The last stages, from the last one backwards. */
const NAMED_STAGES = /** @type {const} */ (["final", "semiFinal", "quarterFinal"]);

/**
 * @param {number} stage Counted from 1.
 * @param {number} stages How many stages the tournament has.
 * @returns {string}
 */
export function stageName(stage, stages) {
  const laterStages = stages - stage;
  const players = 2 ** (laterStages + 1);
  return t(`tournament.stage.${NAMED_STAGES[laterStages] ?? "lastPlayers"}`, { count: players });
}

/**
 * Draws the last stages as two halves that meet at the final. While an earlier stage is still being played, it
 * lists the undecided matches instead.
 * @param {Tournament} tournament
 * @returns {HTMLElement}
 */
export function bracket(tournament) {
  const { stages = 1, pairings = [] } = tournament;
  const firstStageDrawn = Math.max(1, stages - MAX_STAGES_DRAWN + 1);
  const undecided = pairings.filter((pairing) => !pairing.winner);
  if (undecided.some((pairing) => pairing.stage < firstStageDrawn)) {
    return undecidedList(undecided);
  }

  const leftColumns = [];
  const rightColumns = [];
  for (let stage = firstStageDrawn; stage < stages; stage++) {
    const inStage = pairingsIn(tournament, stage);
    const half = inStage.length / 2;
    leftColumns.push(stageColumn(stage, stages, "left", inStage.slice(0, half)));
    rightColumns.unshift(stageColumn(stage, stages, "right", inStage.slice(half)));
  }
  const finalColumn = stageColumn(stages, stages, "final", pairingsIn(tournament, stages));
  const columns = [...leftColumns, finalColumn, ...rightColumns];
  return html("div", { class: "bracket", "--columns": columns.length }, ...columns);
}

/**
 * @param {Pairing[]} undecided
 * @returns {HTMLElement}
 */
function undecidedList(undecided) {
  // Each pairing puts one player out, and one player is left at the end.
  const playersLeft = undecided.length + 1;
  const withBothPlayers = undecided.filter((pairing) => pairing.playerOne && pairing.playerTwo);
  const listed = withBothPlayers.slice(0, MAX_PAIRINGS_LISTED);
  return html(
    "section",
    { class: "stack" },
    html("h2", {}, t("bigScreen.playersLeft", { count: playersLeft })),
    html("ol", { class: "many" }, ...listed.map(pairingCard)),
    morePlayers(playersLeft - 2 * listed.length),
  );
}

/**
 * @param {number} stage
 * @param {number} stages
 * @param {"left" | "final" | "right"} side
 * @param {Pairing[]} pairings
 * @returns {HTMLElement}
 */
function stageColumn(stage, stages, side, pairings) {
  return html(
    "div",
    { class: `column ${side}`, "--stage": stage },
    html("h2", {}, stageName(stage, stages)),
    html("ol", {}, ...pairings.map(pairingCard)),
  );
}

/**
 * @param {Pairing} pairing
 * @returns {HTMLElement}
 */
function pairingCard(pairing) {
  const isLive = pairing.watchCode && !pairing.winner;
  const { decision } = pairing;
  const note = decision && decision !== "played" && decision !== "bye" && t(`bigScreen.pairing.${decision}`);
  const card = html(
    "div",
    { class: isLive ? "pairing live" : "pairing" },
    playerLine(pairing, pairing.playerOne, pairing.score?.wins),
    playerLine(pairing, pairing.playerTwo, pairing.score?.losses),
    note && html("small", { class: "how" }, note),
  );
  return html("li", {}, card);
}

/**
 * @param {Pairing} pairing
 * @param {string | undefined} name Missing if this place is a bye, or its player is not known yet.
 * @param {number | undefined} wins
 * @returns {HTMLElement}
 */
function playerLine(pairing, name, wins) {
  const score = html("b", {}, wins !== undefined && formatNumber(wins));
  if (!name) {
    const placeholder = pairing.decision === "bye" ? t("bigScreen.pairing.bye") : "…";
    return html("p", {}, html("small", {}, placeholder), score);
  }
  const label = nameTag(name);
  if (!pairing.winner) {
    return html("p", {}, label, score);
  }
  if (name === pairing.winner) {
    return html(
      "p",
      { class: "won" },
      label,
      html("span", { class: "unseen" }, ` ${t("bigScreen.pairing.spokenWinner")} `),
      score,
    );
  }
  return html("p", { class: "out" }, label, score);
}
