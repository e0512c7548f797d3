// Keeps the screen on. Only a recent browser can, only in a secure context, and perhaps not on a low battery.

/** @type {WakeLockSentinel | undefined} */
let lock;

/**
 * Holds the screen on until `signal` aborts. A browser drops the lock when the tab is hidden, so it is asked for
 * again each time that the tab is back.
 * @param {AbortSignal} signal
 */
export function keepAwake(signal) {
  /** @returns {Promise<void>} */
  async function request() {
    const granted = await navigator.wakeLock?.request("screen").catch(() => undefined);
    if (signal.aborted) {
      granted?.release();
    } else if (granted) {
      lock = granted;
      signal.addEventListener("abort", () => granted.release());
    }
  }

  document.addEventListener("visibilitychange", request, { signal });
  request();
}

/** @returns {boolean} If not, the player has to keep the screen on. */
export function isKeptAwake() {
  return lock !== undefined && !lock.released;
}
