// Keeps one match's state up to date, through any loss of the connection.
//
// A stream holds the seat and carries every commitment. Beside it, a GetMatch long poll waits for each change,
// because Safari and some proxies hold back a streamed chunk, but not an answer that has ended.

import { ROUNDS_MISSING } from "../state/audit.js";
import { apply, initialState, isCaughtUp, isChallenge, mergeSavedSeat } from "../state/match.js";
import { historyFor, record, roundsInHistory } from "../state/progress.js";
import { roundsIn } from "../state/rules.js";
import { findSeat, guestName, updateSeat } from "../state/saved.js";
import { GRACE_MS, keepTrying, LONG_POLL_TIMEOUT_MS, LONG_POLL_WAIT, waitFor } from "./retry.js";
import { call, reasonOf, stream } from "./rpc.js";

/**
 * The stream counts as lost after this much silence: two heartbeats, as a proxy may hold one back.
 */
const STREAM_TIMEOUT_MS = 45_000;
/** How long the stream is given to take the seat before GetMatch asks about it. */
const STREAM_HEAD_START_MS = 400;

/** One player's or watcher's link to a match. It fires a "change" event whenever `state` may have changed. */
export class MatchConnection extends EventTarget {
  /** @param {{seat?: Seat, watchCode?: string}} viewer A player has a seat, and a watcher has a code. */
  constructor({ seat, watchCode }) {
    super();
    this.seat = seat;
    this.watchCode = watchCode;
    /** @type {MatchState} */
    this.state = { ...initialState(seat?.open), fault: seat?.fault };
    /** When this page last closed a stream that had not been answered. */
    this.streamAbandonedAt = 0;
  }

  /**
   * Follows the match until there is no more to learn or `signal` aborts. Rejects with any error that a retry
   * cannot mend, unless the match has ended.
   * @param {AbortSignal} signal
   * @returns {Promise<void>}
   */
  async run(signal) {
    try {
      await keepTrying(
        signal,
        (attempt, resetBackoff) =>
          Promise.all([this.readStream(attempt), this.poll(attempt, resetBackoff), this.sendThrows(attempt)]),
        () => this.update({ offline: true }),
      );
    } catch (error) {
      // A request that this page abandoned can reach the server after its replacement, and take the seat from it.
      const isOwnDoing = reasonOf(error) === "SEAT_RESUMED" && Date.now() - this.streamAbandonedAt < GRACE_MS;
      if (isOwnDoing) {
        await this.run(signal);
      } else if (!this.state.finished) {
        throw error;
      }
    }
  }

  /**
   * Saves the player's throw, which `run` then sends until the server has it. The throw is dropped if another
   * tab has already thrown in this round.
   * @param {Throw} thrown
   */
  throw(thrown) {
    const roundShown = this.state.open.round;
    this.update();
    const { round, mine } = this.state.open;
    if (round === roundShown && !mine) {
      this.update({ threw: thrown });
    }
  }

  /**
   * Applies the events of the match's stream. For a player, opening it takes or resumes the seat.
   * @private
   * @param {AbortSignal} signal
   * @returns {Promise<void>}
   */
  async readStream(signal) {
    if (this.state.finished) {
      return;
    }
    const afterRound = roundsIn(this.state.score);
    const roundsSeen = this.state.open.round - 1;
    const options = { signal, timeout: STREAM_TIMEOUT_MS };
    const messages = this.seat
      ? stream("TakeSeat", { start: prepareStart(this.seat, afterRound) }, options)
      : stream("WatchMatch", { watchCode: this.watchCode, afterRound }, options);

    let isAnswered = false;
    signal.addEventListener("abort", () => {
      if (!isAnswered) {
        this.streamAbandonedAt = Date.now();
      }
    });
    // Only the known fields are copied, so that the server cannot send one of the page's own events, such as `threw`.
    for await (const { waiting, started, accepted, locked, round, finished } of messages) {
      isAnswered = true;
      this.update({ offline: false }, { waiting, started, accepted, locked, round, finished, roundsSeen });
    }
  }

  /**
   * Polls until the match ends. After a match between people it goes on, to learn of an offer of a rematch.
   * @private
   * @param {AbortSignal} signal
   * @param {() => void} resetBackoff
   * @returns {Promise<void>}
   */
  async poll(signal, resetBackoff) {
    const isAgainstPerson = this.seat !== undefined && !this.seat.start.bot;
    let waitFields = {};
    await this.nextChange(signal, STREAM_HEAD_START_MS);
    while (!this.state.finished || (isAgainstPerson && this.state.started)) {
      const afterRound = roundsIn(this.state.score);
      const snapshot = await this.getSnapshot({ afterRound, ...waitFields }, signal);
      if (!snapshot) {
        await waitFor(signal, { timeout: STREAM_HEAD_START_MS });
        continue;
      }
      resetBackoff();
      this.update({ offline: false }, ...eventsIn(snapshot, afterRound), { status: statusIn(snapshot) });
      // While rounds are missing, the next call fetches more of them without waiting for a change.
      waitFields = isCaughtUp(this.state) ? { afterVersion: snapshot.version, wait: LONG_POLL_WAIT } : {};
    }
  }

  /**
   * @private
   * @param {object} request
   * @param {AbortSignal} signal
   * @returns {Promise<Snapshot | undefined>} Nothing if the server does not know the seat yet.
   */
  async getSnapshot(request, signal) {
    const viewer = this.seat ? { token: this.seat.token } : { watchCode: this.watchCode };
    try {
      const answer = await call("GetMatch", { ...viewer, ...request }, { signal, timeout: LONG_POLL_TIMEOUT_MS });
      return answer.state;
    } catch (error) {
      // The TakeSeat stream has yet to register this seat's token, or will report why it cannot.
      if (reasonOf(error) === "UNKNOWN_TOKEN" && !this.state.finished) {
        return undefined;
      }
      throw error;
    }
  }

  /**
   * Sends each throw that the player saves, once for each attempt to connect. A throw names its
   * round, so sending it again on the next connection is safe.
   * @private
   * @param {AbortSignal} signal
   * @returns {Promise<void>}
   */
  async sendThrows(signal) {
    let lastRoundSent = 0;
    while (this.seat && !signal.aborted && !this.state.finished) {
      const { round, mine, accepted } = this.state.open;
      const isUnsent = mine && !accepted && round !== lastRoundSent;
      // A room that still waits for its friend takes the first throw of a challenge.
      const isSeatOpen = this.state.started || this.state.waiting;
      if (!isUnsent || !isSeatOpen || !isCaughtUp(this.state)) {
        await this.nextChange(signal);
        continue;
      }
      lastRoundSent = round;
      try {
        // This call is not given the signal, so that locking the phone does not stop a throw on its way.
        const answer = await call("SubmitThrow", { token: this.seat.token, throw: mine, round }, { timeout: GRACE_MS });
        this.update(...eventsIn(answer.state, round - 1));
      } catch (error) {
        if (reasonOf(error) !== "MATCH_OVER") {
          throw error;
        }
      }
    }
  }

  /**
   * @private
   * @param {AbortSignal} signal
   * @param {number} [timeout]
   * @returns {Promise<void>}
   */
  nextChange(signal, timeout) {
    return waitFor(signal, { events: [{ target: this, type: "change" }], timeout });
  }

  /**
   * Brings the state up to date with what other tabs have saved, applies the events, and saves the result.
   * @private
   * @param {MatchEvent[]} events
   */
  update(...events) {
    const savedSeat = this.seat && findSeat(this.seat.id);
    if (savedSeat) {
      this.state = mergeSavedSeat(this.state, savedSeat);
    }
    for (const event of events) {
      this.state = apply(this.state, event);
    }
    const { waiting, started, finished, open, fault } = this.state;
    const hasServerAnswered = waiting || started || finished;
    if (this.seat && hasServerAnswered) {
      const opponent = started?.opponentName ?? this.seat.opponent;
      // A challenger comes back by the link in the chat, which must lead to their own seat and not to the free one.
      const code = waiting?.code && isChallenge(this.seat.start) ? waiting.code : this.seat.code;
      const over = fault ? fault !== ROUNDS_MISSING : Boolean(finished);
      changeSeat(this.seat, { taken: true, opponent, code, over, open, fault, unknownSince: undefined });
      record(this.seat, this.state);
    }
    this.dispatchEvent(new Event("change"));
  }
}

/**
 * Changes both a seat in memory and its saved copy.
 * @param {Seat} seat
 * @param {Partial<Seat>} changes
 */
function changeSeat(seat, changes) {
  Object.assign(seat, changes);
  updateSeat(seat.id, changes);
}

/**
 * Makes the `Start` message that resumes a seat or asks for a new one. A bot that learns is sent
 * the player's rounds from earlier matches, and the seat notes how many, for display.
 * @param {Seat} seat
 * @param {number} afterRound
 * @returns {object}
 */
function prepareStart(seat, afterRound) {
  const { token, start } = seat;
  if (seat.taken) {
    return { resume: { token, afterRound } };
  }
  const history = start.bot ? historyFor(start.bot.name, start.variant) : "";
  changeSeat(seat, { remembered: roundsInHistory(history) });
  const bot = start.bot ? { ...start.bot, history } : undefined;
  return { ...start, bot, playerName: guestName(), resumeToken: token };
}

/**
 * Turns a snapshot into the events that a stream would have sent.
 * @param {Snapshot} snapshot
 * @param {number} afterRound The snapshot's rounds are those after this one.
 * @returns {MatchEvent[]}
 */
function eventsIn({ waiting, started, rounds = [], accepted, locked, finished }, afterRound) {
  const past = [{ waiting }, { started }, ...rounds.map((round) => ({ round }))];
  // A snapshot holds only so many rounds. The open round and the ending must wait until the rest have arrived.
  const hasMoreRounds = afterRound + rounds.length < (started?.roundsPlayed ?? 0);
  return hasMoreRounds ? past : [...past, { accepted }, { locked }, { finished }];
}

/**
 * @param {Snapshot} snapshot
 * @returns {MatchStatus}
 */
function statusIn({ presence, timeLeft, rematchOffered }) {
  const deadline = timeLeft === undefined ? undefined : Date.now() + timeLeft;
  return { ...presence, deadline, rematchOffered };
}
