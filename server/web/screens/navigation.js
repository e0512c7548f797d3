// Moves between screens. The address says which screen is shown, so a reload and the back button both work.
// Addresses are relative to the `<base>` of index.html, since a proxy may serve the page under a path.

import { newSeat } from "../state/saved.js";

/**
 * @typedef {object} Context What every screen is given.
 * @property {(...children: import("../view/dom.js").Child[]) => void} show Replaces what is on the page.
 * @property {AbortSignal} signal Aborts when the screen is left.
 * @property {ServerInfo} server
 * @property {string} argument What follows the screen's name in the address, such as the ID in `#replay/ID`.
 */

/** @typedef {(context: Context) => Promise<void>} Screen Shows a screen. If it rejects, main.js explains the error. */

/**
 * @param {string} address
 * @param {{replace?: boolean}} [options] With `replace`, the back button skips the screen that is being left.
 */
export function navigate(address, { replace } = {}) {
  if (replace) {
    history.replaceState(null, "", address);
  } else {
    history.pushState(null, "", address);
  }
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Opens the current screen again, without loading the page again. */
export function refresh() {
  navigate(location.href, { replace: true });
}

/**
 * Saves a new seat and opens its screen, which asks the server for the match.
 * @param {SeatRequest} start
 * @param {{replace?: boolean} & Pick<Seat, "opponent" | "code" | "open">} [options]
 */
export function startMatch(start, { replace, ...knownFields } = {}) {
  const seat = newSeat(start, knownFields);
  navigate(`./${seat.code ?? ""}#match/${seat.id}`, { replace });
}

/**
 * @returns {string} The letters and digits of the path below the page's root. A chat app may have added something
 * else, such as a full stop.
 */
export function codeInPath() {
  const path = location.pathname.slice(new URL(document.baseURI).pathname.length);
  return path.replace(/%..|[^a-z\d]/gi, "").toUpperCase();
}
