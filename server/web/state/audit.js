// Checks all that the server says about a match against the rules and against what it said before.
// Each check returns the key of a text for the player if the server broke the rules, and otherwise undefined.

import { isComplete, outcomeByScore, outcomeOf, roundsIn, scoreAfter, throwsOf } from "./rules.js";
import { sha256 } from "./sha256.js";

/** The one fault that an honest server can have, after a restore from a backup. */
export const ROUNDS_MISSING = "unfair.roundsMissing";
const THEIRS_CHANGED = "unfair.theirThrowChanged";
const MINE_CHANGED = "unfair.yourThrowChanged";
const WRONG_SCORE = "unfair.wrongScore";
const WRONG_WINNER = "unfair.wrongWinner";
/** The fields of `Started` that stay the same however often a match is resumed. */
const FIXED_TERMS = /** @type {const} */ (["matchId", "variant", "rounds", "firstTo", "roundLimit"]);

/**
 * @param {MatchState} state
 * @param {MatchEvent} event
 * @returns {string | undefined}
 */
export function audit(state, event) {
  if (event.started) {
    return auditStart(state, event.started, event.roundsSeen ?? 0);
  }
  if (event.accepted) {
    return auditCommitment(state, "accepted", event.accepted);
  }
  if (event.locked) {
    return auditCommitment(state, "locked", event.locked);
  }
  if (event.round) {
    return auditRound(state, event.round);
  }
  if (event.finished) {
    return auditEnding(state, event.finished);
  }
  return undefined;
}

/**
 * Checks a start message, which comes again on each reconnection: no round seen earlier may be
 * missing, and the terms may not change.
 * @param {MatchState} state
 * @param {Started} started
 * @param {number} roundsSeen
 * @returns {string | undefined}
 */
function auditStart(state, started, roundsSeen) {
  if ((started.roundsPlayed ?? 0) < roundsSeen) {
    return ROUNDS_MISSING;
  }
  const before = state.started;
  if (before && FIXED_TERMS.some((term) => before[term] !== started[term])) {
    return "unfair.rulesChanged";
  }
  return undefined;
}

/**
 * A commitment (the hash that fixes a hidden throw) must equal any earlier one for its throw. If it
 * arrives after its round, it must fit that round.
 * @param {MatchState} state
 * @param {"accepted" | "locked"} side The player's throw is "accepted", and the opponent's is "locked".
 * @param {Commitment} message
 * @returns {string | undefined}
 */
function auditCommitment({ open, rounds }, side, { round, commitment }) {
  const fault = side === "locked" ? THEIRS_CHANGED : MINE_CHANGED;
  if (round > open.round) {
    return "unfair.wrongRound";
  }
  if (round === open.round) {
    const earlier = open[side] ?? commitment;
    return earlier === commitment ? undefined : fault;
  }
  const played = rounds.find(({ number }) => number === round);
  if (!played) {
    return undefined;
  }
  const salt = side === "locked" ? played.salt : played.yourSalt;
  const thrown = side === "locked" ? played.theirs : played.yours;
  return isCommitmentTo(commitment, salt, thrown) ? undefined : fault;
}

/**
 * @param {MatchState} state
 * @param {Round} round
 * @returns {string | undefined}
 */
function auditRound(state, round) {
  const allowed = throwsOf(state.started?.variant);
  const isForecastAllowed = !round.forecast || allowed.includes(round.forecast);
  if (!allowed.includes(round.yours) || !allowed.includes(round.theirs) || !isForecastAllowed) {
    return "unfair.throwNotInGame";
  }
  if (round.outcome !== outcomeOf(round.yours, round.theirs)) {
    return WRONG_WINNER;
  }
  if (round.number <= roundsIn(state.score)) {
    return auditRepeatedRound(state, round);
  }
  return auditRevealedThrows(state, round) ?? auditNextRound(state, round);
}

/**
 * A round that arrives again must be as it was the first time, if the state still holds it.
 * @param {MatchState} state
 * @param {Round} round
 * @returns {string | undefined}
 */
function auditRepeatedRound(state, round) {
  const earlier = state.rounds.find(({ number }) => number === round.number);
  if (!earlier) {
    return undefined;
  }
  if (earlier.yours !== round.yours || earlier.theirs !== round.theirs) {
    return "unfair.roundRetold";
  }
  return isSameScore(earlier.score, round.score) ? undefined : WRONG_SCORE;
}

/**
 * The open round's throws must be those that were committed to. The opponent's commitment may be missing only
 * from a round that was over before the page connected.
 * @param {MatchState} state
 * @param {Round} round
 * @returns {string | undefined}
 */
function auditRevealedThrows({ open, replayedUntil }, round) {
  if (round.number !== open.round) {
    return undefined;
  }
  if (open.locked && !isCommitmentTo(open.locked, round.salt, round.theirs)) {
    return THEIRS_CHANGED;
  }
  if (!open.locked && round.number > replayedUntil) {
    return THEIRS_CHANGED;
  }
  if (open.mine && open.mine !== round.yours) {
    return MINE_CHANGED;
  }
  if (open.accepted && !isCommitmentTo(open.accepted, round.yourSalt, round.yours)) {
    return MINE_CHANGED;
  }
  return undefined;
}

/**
 * A new round must fit in the match, follow the last one, and add its outcome to the score.
 * @param {MatchState} state
 * @param {Round} round
 * @returns {string | undefined}
 */
function auditNextRound({ started, score }, round) {
  if (!started || isComplete(started, score)) {
    return "unfair.roundOutsideMatch";
  }
  const isNext = round.number === roundsIn(score) + 1;
  const addsUp = isSameScore(round.score, scoreAfter(score, round.outcome));
  return isNext && addsUp ? undefined : WRONG_SCORE;
}

/**
 * Checks a match's reported result against the rounds that were seen and the agreed length.
 * @param {MatchState} state
 * @param {Finished} finished
 * @returns {string | undefined}
 */
function auditEnding(state, finished) {
  if (!isSameScore(finished.score, state.score)) {
    return WRONG_SCORE;
  }
  const hasReachedLength = state.started !== undefined && isComplete(state.started, state.score);
  const isCalledComplete = finished.reason === "completed";
  if (hasReachedLength !== isCalledComplete) {
    return "unfair.wrongEnding";
  }
  return outcomeFitsReason(state, finished) ? undefined : WRONG_WINNER;
}

/**
 * Whether the outcome is possible, given why the match ended. `open.locked` means that the opponent
 * had thrown in the unfinished round, and `open.accepted` that the player had.
 * @param {MatchState} state
 * @param {Finished} finished
 * @returns {boolean}
 */
function outcomeFitsReason({ score, open }, { outcome, reason, byOperator = false }) {
  switch (reason) {
    case "completed":
      return outcome === outcomeByScore(score);
    case "resigned":
      return outcome !== "draw";
    case "timed_out": {
      const loserHadThrown = outcome === "win" ? open.locked : open.accepted;
      return outcome !== "draw" && !loserHadThrown;
    }
    case "abandoned": {
      // After the first round, a side that has thrown wins if time runs out, so only the operator
      // can call the match off.
      const someoneWouldWin = roundsIn(score) > 0 && Boolean(open.accepted || open.locked);
      return outcome === "draw" && (byOperator || !someoneWouldWin);
    }
    default:
      return true;
  }
}

/**
 * @param {string} commitment
 * @param {string | undefined} salt
 * @param {Throw} thrown
 * @returns {boolean}
 */
function isCommitmentTo(commitment, salt, thrown) {
  return /^[0-9a-f]{32}$/.test(salt ?? "") && sha256(`${salt}:${thrown}`) === commitment;
}

/**
 * @param {Score} one
 * @param {Score} other
 * @returns {boolean}
 */
function isSameScore(one, other) {
  return one.wins === other.wins && one.losses === other.losses && one.draws === other.draws;
}
