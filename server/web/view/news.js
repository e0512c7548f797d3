// Says where an entrant stands, from their own view of a tournament, which lists only them and their pairings.

import { lastPairing } from "../state/bracket.js";
import { chosenName, hadPlayOff, isQuestion, kindOfAnswer, missedLastRound } from "../state/free-for-all.js";
import { stageName } from "./bracket.js";
import { sentences, t } from "./language.js";
import { describeEnding, describeRule } from "./tournament-words.js";
import { shownName } from "./words.js";

/** @import { Sign } from "./pictures.js" */

/** @typedef {{headline: string, detail: string}} Words */
/** @typedef {Words & {sign: Sign}} News */

/**
 * For an entrant who is in either format's lobby, is between a knock-out's matches, or is out.
 * @param {Tournament} tournament
 * @param {Entrant} me
 * @returns {News}
 */
export function newsWhileWaiting(tournament, me) {
  const { phase, format } = tournament;
  const name = shownName(me.name);
  if (phase === "open") {
    const detail = sentences(t("entrant.joinedAdvice"), format === "free_for_all" && rulesBeforeStart(tournament));
    return { sign: "waiting", headline: t("entrant.joinedTitle", { name }), detail };
  }
  if (me.place === 1) {
    const detail = sentences(howItWasWon(lastPairing(tournament)), t("entrant.wellDone", { name }));
    return { sign: "champion", headline: t("entrant.championTitle"), detail };
  }
  if (me.place || me.withdrawn) {
    return newsOnceOut(tournament, me);
  }
  if (phase === "finished") {
    return { sign: "ended", headline: t("tournament.ended"), detail: "" };
  }
  return newsWhileIn(tournament, me);
}

/**
 * @param {Tournament} tournament
 * @param {Entrant} me
 * @returns {News}
 */
function newsWhileIn(tournament, me) {
  const { paused, stages = 0, pairings = [] } = tournament;
  const next = lastPairing(tournament);
  const howThrough = howItWasWon(pairings[pairings.length - 2]);
  const opponent = next?.playerOne === me.name ? next.playerTwo : next?.playerOne;
  if (!next || !opponent) {
    const detail = sentences(howThrough, t(paused ? "entrant.hostPaused" : "entrant.opponentStillPlaying"));
    return { sign: "through", headline: t("entrant.throughTitle"), detail };
  }
  return {
    sign: paused ? "paused" : "countdown",
    headline: t("entrant.nextOpponentTitle", { name: shownName(opponent) }),
    detail: sentences(howThrough, paused ? t("entrant.hostPaused") : stageName(next.stage, stages)),
  };
}

/**
 * @param {Tournament} tournament
 * @param {Entrant} me
 * @returns {News}
 */
function newsOnceOut(tournament, { place, withdrawn, removed }) {
  const isOver = tournament.phase === "finished";
  const decision = withdrawn ? undefined : lastPairing(tournament)?.decision;
  const hasTimedOut = decision === "timed_out";
  const detail = sentences(
    removed && t("entrant.hostRemovedYou"),
    hasTimedOut && t("entrant.timedOut.lost"),
    decision === "lot" && t("entrant.coinToss.lost"),
    place !== undefined && t("entrant.place", { place }),
    !isOver && tournament.format === "knockout" && t("entrant.calledBackForFinal"),
  );
  let headline = t("entrant.knockedOutTitle");
  if (isOver) {
    headline = describeEnding(tournament);
  } else if (hasTimedOut) {
    headline = t("entrant.timedOut.title");
  } else if (withdrawn || decision !== "played") {
    headline = t("entrant.withdrawnTitle");
  }
  return { sign: hasTimedOut ? "timedOut" : "out", headline, detail };
}

/**
 * @param {Tournament} tournament A free-for-all.
 * @returns {string}
 */
function rulesBeforeStart(tournament) {
  return sentences(describeRule(tournament), t("freeForAll.noHandLoses"));
}

/**
 * @param {Pairing} [pairing] One that the entrant has won.
 * @returns {string} A sentence, unless the match was played to its end.
 */
function howItWasWon(pairing) {
  switch (pairing?.decision) {
    case "bye":
      return t("entrant.freePass");
    case "lot":
      return t("entrant.coinToss.won");
    case "timed_out":
      return t("entrant.timedOut.won");
    case "walkover":
      return t("entrant.opponentLeft");
    default:
      return "";
  }
}

/**
 * For an entrant of a free-for-all that is being played.
 * @param {Tournament} tournament
 * @param {Entrant} me
 * @param {boolean} hasThrown In the open round, whether or not the server has said so yet.
 * @returns {Words}
 */
export function newsOfRound(tournament, me, hasThrown) {
  const { round, yourTurn, paused, playOffCount } = tournament;
  if (me.withdrawn) {
    return { headline: t("freeForAll.youLeft"), detail: "" };
  }
  if (round && hasThrown) {
    return { headline: t("match.youAreReady"), detail: "" };
  }
  const result = lastResult(me);
  const myTie = me.inPlayOff ? t("freeForAll.youAreTied") : "";
  if (yourTurn) {
    return { headline: t("match.pickThrow"), detail: myTie || result || describeRule(tournament) };
  }
  const tie = myTie || (playOffCount ? t("freeForAll.othersAreTied", { count: playOffCount }) : "");
  const pause = paused ? t("entrant.hostPaused") : "";
  if (result && !round) {
    return { headline: result, detail: sentences(tie, pause) };
  }
  if (tie) {
    return { headline: t("freeForAll.playOffTitle"), detail: sentences(tie, pause) };
  }
  const isLate = round || tournament.lastRound;
  const advice = isLate ? t("freeForAll.joinedLate") : rulesBeforeStart(tournament);
  return { headline: t("freeForAll.getReady"), detail: pause || advice };
}

/**
 * For an entrant of a free-for-all that has finished.
 * @param {Tournament} tournament
 * @param {Entrant} me
 * @returns {News}
 */
export function newsOfEnding(tournament, me) {
  const chosen = chosenName(tournament);
  const detail = sentences(
    missedLastRound(me) && !me.withdrawn && t("entrant.timedOut.lost"),
    hadPlayOff(tournament) && t("freeForAll.wentToPlayOff"),
    me.byLot && t("freeForAll.byLot"),
    !isQuestion(tournament) && t("entrant.place", { place: me.place }),
  );
  /** @type {Sign} */
  let sign = "placed";
  if (chosen === me.name) {
    sign = chosenSign(tournament);
  } else if (!chosen) {
    sign = "ended";
  } else if (tournament.decide === "last") {
    sign = "spared";
  }
  return { sign, headline: describeEnding(tournament, me), detail };
}

/**
 * @param {Tournament} tournament
 * @returns {Sign} The sign of whoever the tournament was held to find.
 */
export function chosenSign(tournament) {
  if (tournament.decide !== "last") {
    return "champion";
  }
  return kindOfAnswer(tournament) === "pays" ? "pays" : "picked";
}

/**
 * @param {Entrant} me
 * @returns {string} How the last round went, or "" if the entrant did not play in it.
 */
function lastResult(me) {
  if (me.lastGain === undefined) {
    return "";
  }
  if (missedLastRound(me)) {
    return t("entrant.timedOut.lost");
  }
  return me.lastGain > 0 ? t("freeForAll.youBeat", { count: me.lastGain }) : t("freeForAll.youBeatNobody");
}
