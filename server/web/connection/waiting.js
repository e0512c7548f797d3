// Waiting for the moment to ask, or to ask again.

export const WAIT_SECONDS = 10;
/** How much longer than it should an answer may take, before the connection counts as lost. */
export const SLACK = 5000;
const LONGEST_BACKOFF = 3000;

/**
 * Resolves at an event, after `delay`, or once `signal` aborts, whichever comes first.
 * @type {(signal: AbortSignal, events: [EventTarget, string][], delay?: number) => Promise<void>}
 */
export function until(signal, events, delay) {
  return new Promise((resolve) => {
    const all = /** @type {[EventTarget, string][]} */ ([[signal, "abort"], ...events]);
    const done = () => {
      clearTimeout(timer);
      for (const [target, type] of all) target.removeEventListener(type, done);
      resolve();
    };
    const timer = delay === undefined ? undefined : setTimeout(done, delay);
    for (const [target, type] of all) target.addEventListener(type, done);
    if (signal.aborted) done();
  });
}

/**
 * After any of these, the connections are unwanted or may be dead without an error.
 * @type {[EventTarget, string][]}
 */
export const INTERRUPTIONS = [
  [document, "visibilitychange"],
  [window, "pageshow"],
  [window, "online"],
];

/** @type {(signal: AbortSignal, failures: number, hintedDelay: number) => Promise<void>} */
export function backOff(signal, failures, hintedDelay) {
  const backoff = Math.min(LONGEST_BACKOFF, 200 * 2 ** failures) * (0.5 + Math.random() / 2);
  return until(signal, INTERRUPTIONS, Math.max(backoff, hintedDelay));
}
