// Moving between screens. The address says which one is shown, so a reload and the back button work.

import { newSeat } from "../state/saved.js";

/**
 * @typedef {object} Context What a screen is given.
 * @property {(...children: import("../view/dom.js").Child[]) => void} show Replaces what is on the page.
 * @property {AbortSignal} signal Aborts when the screen is left.
 * @property {ServerInfo} server
 * @property {string} argument What follows the screen's name in the address, as in `#replay/ID`.
 *
 * @typedef {(context: Context) => Promise<void>} Screen
 */

/** @type {(address: string, options?: {replace?: boolean}) => void} */
export function go(address, { replace } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const refresh = () => go(location.href, { replace: true });

/** @type {(start: import("../state/saved.js").Seat["start"], options?: {replace?: boolean, opponent?: string, code?: string}) => void} */
export function startMatch(start, { replace, opponent, code } = {}) {
  go(`/${code ?? ""}#match/${newSeat(start, { opponent, code }).id}`, { replace });
}
