// Keeps a tournament's state coming, through any loss of the connection.

import { call, RpcError } from "./rpc.js";
import { backOff, INTERRUPTIONS, SLACK, until, WAIT_SECONDS } from "./waiting.js";

/** A large bracket changes all the time. */
const BETWEEN_CALLS = 200;

/**
 * Each new state, and `undefined` when the connection is lost.
 * @type {(viewer: {code: string} | {token: string}, signal: AbortSignal) => AsyncGenerator<Tournament | undefined>}
 */
export async function* statesOf(viewer, signal) {
  let [afterVersion, failures] = [0, 0];
  while (!signal.aborted) {
    if (document.hidden) {
      await until(signal, INTERRUPTIONS);
      continue;
    }
    const attempt = new AbortController();
    until(attempt.signal, [[signal, "abort"], ...INTERRUPTIONS]).then(() => attempt.abort());
    try {
      const options = { signal: attempt.signal, timeout: WAIT_SECONDS * 1000 + SLACK };
      const { state } = await call("GetTournament", { ...viewer, afterVersion, wait: `${WAIT_SECONDS}s` }, options);
      if (state.version !== afterVersion) yield state;
      [afterVersion, failures] = [state.version, 0];
      await until(signal, [], BETWEEN_CALLS);
    } catch (error) {
      if (attempt.signal.aborted) continue;
      if (!(error instanceof RpcError && error.isRetryable)) throw error;
      afterVersion = 0;
      yield undefined;
      await backOff(signal, failures++, error.retryDelay);
    } finally {
      attempt.abort();
    }
  }
}
