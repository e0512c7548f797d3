// Opens, joins, follows and throws in a tournament, through any loss of the connection.

import { newToken } from "../state/codes.js";
import { participationIn, updateParticipation } from "../state/saved.js";
import { keepTrying, LONG_POLL_TIMEOUT_MS, LONG_POLL_WAIT, waitFor } from "./retry.js";
import { call, reasonOf } from "./rpc.js";

/** A large tournament changes all the time, so without a pause the page would poll flat out. */
const PAUSE_BETWEEN_POLLS_MS = 200;
/** The pause grows with the view, so that reading 10,000 entrants takes only a small share of the page's time. */
const PAUSE_PER_ENTRANT_MS = 0.08;
const INVITATION_POLL_MS = 3000;

/**
 * Opens a tournament, with this browser as its host.
 * @param {object} request
 * @returns {Promise<{code: string, hostToken: string}>}
 */
export async function createTournament(request) {
  const { code, hostToken } = await call("CreateTournament", request);
  updateParticipation(code, { hostToken });
  return { code, hostToken };
}

/**
 * @param {string} code
 * @param {string} playerName
 * @param {{asGuest?: boolean}} [options] With `asGuest`, the saved account is not used.
 * @returns {Promise<void>}
 */
export async function joinTournament(code, playerName, { asGuest } = {}) {
  const entrantToken = participationIn(code).entrantToken ?? newToken();
  updateParticipation(code, { entrantToken });
  await call("JoinTournament", { code, playerName, entrantToken }, { playerToken: asGuest ? "" : undefined });
  updateParticipation(code, { joined: true });
}

/**
 * Resolves when a tournament takes nobody new, or `signal` aborts. Rejects with any error that a retry cannot mend.
 * @param {string} code
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function waitUntilClosed(code, signal) {
  /** @param {AbortSignal} attempt */
  async function poll(attempt) {
    let invitation;
    do {
      await waitFor(attempt, { timeout: INVITATION_POLL_MS });
      invitation = await call("GetInvitation", { code }, { signal: attempt });
    } while (invitation.joinable);
  }

  return keepTrying(signal, poll, () => {});
}

/**
 * @param {string} code
 * @returns {Promise<string | undefined>} This browser's token in the tournament, if the server has let it in.
 */
export async function acceptedEntrantToken(code) {
  const { entrantToken, joined } = participationIn(code);
  if (!entrantToken || joined) {
    return entrantToken;
  }
  // A join was sent and never confirmed. It may have been refused, or only its answer may have been lost.
  try {
    await call("GetTournament", { token: entrantToken });
    return entrantToken;
  } catch (error) {
    if (reasonOf(error) === "UNKNOWN_TOKEN") {
      return undefined;
    }
    throw error;
  }
}

/**
 * Sends the free-for-all throw that is saved as `unsent`, until the server answers or `signal` aborts. The throw
 * names its round, so it counts once however often it is sent. Rejects if it is refused.
 * @param {string} code
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export async function sendSavedThrow(code, signal) {
  const { entrantToken, unsent } = participationIn(code);
  /** @param {AbortSignal} attempt */
  const send = (attempt) => call("SubmitTournamentThrow", { entrantToken, ...unsent }, { signal: attempt });
  try {
    await keepTrying(signal, send, () => {});
  } finally {
    // A later round's throw may have been saved meanwhile.
    if (!signal.aborted && participationIn(code).unsent?.round === unsent?.round) {
      updateParticipation(code, { unsent: undefined });
    }
  }
}

/**
 * Runs until `signal` aborts. Rejects with any error that a retry cannot mend.
 * @param {{code: string} | {token: string}} viewer The code or the host's token shows everyone, and an entrant's
 * token shows their part.
 * @param {AbortSignal} signal
 * @param {{onState: (state: Tournament) => void, onConnectionLost: () => void}} listeners
 * @returns {Promise<void>}
 */
export function followTournament(viewer, signal, { onState, onConnectionLost }) {
  let afterVersion = 0;

  /**
   * @param {AbortSignal} attempt
   * @param {() => void} resetBackoff
   * @returns {Promise<void>}
   */
  async function poll(attempt, resetBackoff) {
    while (!attempt.aborted) {
      const request = { ...viewer, afterVersion, wait: LONG_POLL_WAIT };
      const { state } = await call("GetTournament", request, { signal: attempt, timeout: LONG_POLL_TIMEOUT_MS });
      resetBackoff();
      if (state.version !== afterVersion) {
        onState({ ...state, receivedAt: Date.now() });
      }
      afterVersion = state.version;
      const timeout = PAUSE_BETWEEN_POLLS_MS + PAUSE_PER_ENTRANT_MS * (state.entrants?.length ?? 0);
      await waitFor(attempt, { timeout });
    }
  }

  return keepTrying(signal, poll, () => {
    // Asking from version 0 gets an answer at once, which tells the listener that the connection is back.
    afterVersion = 0;
    onConnectionLost();
  });
}
