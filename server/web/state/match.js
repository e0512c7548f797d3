// A match's state as a pure fold of its events, each of which is audited first. Events arrive both on a stream
// and in the answers to single calls, so one may arrive twice, or after its round was played.

import { audit } from "./audit.js";
import { isComplete, NO_SCORE, roundsIn } from "./rules.js";

const MAX_ROUNDS_KEPT = 100;
const SECONDS_PER_DAY = 24 * 60 * 60;
/** A challenge is a room whose turns last a day. Such a room also waits a day for its friend. */
export const CHALLENGE_TURN_TIME = `${SECONDS_PER_DAY}s`;

/**
 * @param {{turnTime?: string}} terms
 * @returns {boolean} Whether turns are so long that the players need not be there at the same time.
 */
export function isChallenge({ turnTime = "" }) {
  return Number.parseFloat(turnTime) >= SECONDS_PER_DAY;
}

/**
 * @param {OpenRound} [open] What was saved of the open round before a reload.
 * @returns {MatchState}
 */
export function initialState(open = { round: 1 }) {
  return { rounds: [], score: NO_SCORE, forecasts: { made: 0, right: 0 }, open, replayedUntil: 0, status: {} };
}

/**
 * Returns the state after one event. If the event breaks the rules, only `fault` is set, and later
 * events are ignored.
 * @param {MatchState} state
 * @param {MatchEvent} event
 * @returns {MatchState}
 */
export function apply(state, event) {
  const fault = state.fault ?? audit(state, event);
  if (fault) {
    return { ...state, fault };
  }
  const { open } = state;
  const { waiting, started, threw, accepted, locked, round, finished, status, offline } = event;
  if (waiting) {
    return { ...state, waiting };
  }
  if (started) {
    const replayedUntil = Math.max(state.replayedUntil, started.roundsPlayed ?? 0);
    return { ...state, started, replayedUntil };
  }
  if (threw) {
    return { ...state, open: { ...open, mine: threw, threwSecond: Boolean(open.locked) } };
  }
  if (accepted?.round === open.round) {
    return { ...state, open: { ...open, accepted: accepted.commitment } };
  }
  if (locked?.round === open.round) {
    return { ...state, open: { ...open, locked: locked.commitment } };
  }
  if (round && round.number > roundsIn(state.score)) {
    return addRound(state, round);
  }
  if (finished) {
    return { ...state, finished };
  }
  if (status) {
    return { ...state, status };
  }
  if (offline !== undefined) {
    return { ...state, offline };
  }
  return state;
}

/**
 * Adds a finished round. Earlier rounds that are resent after a reload leave the saved open round
 * as it is. A round is `proven` fair if the opponent's commitment came before the player threw.
 * @param {MatchState} state
 * @param {Round} round
 * @returns {MatchState}
 */
function addRound(state, round) {
  const wasOpen = round.number === state.open.round;
  const played = { ...round, proven: wasOpen && state.open.threwSecond };
  return {
    ...state,
    rounds: [...state.rounds, played].slice(-MAX_ROUNDS_KEPT),
    score: round.score,
    forecasts: forecastsAfter(state.forecasts, round),
    open: wasOpen ? { round: round.number + 1 } : state.open,
  };
}

/**
 * @param {Forecasts} forecasts
 * @param {Round} round
 * @returns {Forecasts}
 */
function forecastsAfter(forecasts, { forecast, yours }) {
  if (!forecast) {
    return forecasts;
  }
  return { made: forecasts.made + 1, right: forecasts.right + (forecast === yours ? 1 : 0) };
}

/**
 * Takes in what another tab has saved of the same seat: a later round, a throw in this round, or a fault.
 * @param {MatchState} state
 * @param {Pick<Seat, "open" | "fault">} seat
 * @returns {MatchState}
 */
export function mergeSavedSeat(state, seat) {
  let open = state.open;
  if (seat.open?.round === open.round) {
    open = { ...seat.open, ...open };
  } else if (seat.open && seat.open.round > open.round) {
    open = seat.open;
  }
  return { ...state, open, fault: state.fault ?? seat.fault };
}

/**
 * Whether every round that is known to have been played has arrived.
 * @param {MatchState} state
 * @returns {boolean}
 */
export function isCaughtUp(state) {
  const roundsPlayed = Math.max(state.replayedUntil, state.open.round - 1);
  return roundsIn(state.score) >= roundsPlayed;
}

/**
 * @param {MatchState} state
 * @returns {PlayedRound | undefined}
 */
export function lastRoundOf({ rounds }) {
  return rounds[rounds.length - 1];
}

/**
 * @param {MatchState} state
 * @returns {boolean} Whether the player has thrown in the open round, here or on another device.
 */
export function hasThrown(state) {
  return Boolean(state.open.mine || state.open.accepted);
}

/**
 * Whether the player may throw now. `open.locked` is the opponent's commitment, once it has come.
 * @param {MatchState} state
 * @param {boolean} againstBot
 * @returns {boolean}
 */
export function mayThrow(state, againstBot) {
  if (!state.started || state.finished || state.fault) {
    return false;
  }
  if (!isCaughtUp(state) || isComplete(state.started, state.score) || hasThrown(state)) {
    return false;
  }
  // The player waits for a bot's commitment (its throw's hash), which proves fairness only if it
  // comes first. Two people could wait for each other for ever.
  return !againstBot || Boolean(state.open.locked);
}
