// The oldest browsers that the page supports, and what MDN's compatibility data says of them.

import { readFileSync } from "node:fs";

/** docs/playing.md and index.html name these versions. */
export const OLDEST = { safari: 15, safari_ios: 15, chrome: 100, chrome_android: 100, firefox: 100 };

/** Debian's package node-mdn-browser-compat-data. A feature that is newer than it is not in it, and so is refused. */
export const DATA = JSON.parse(readFileSync("/usr/share/nodejs/mdn-browser-compat-data/data.json", "utf8"));

/** The features that the page uses although the data objects, each with why that does no harm. */
const ALLOWED = {
  "api.Navigator.share": "the button is left out",
  "api.Navigator.userActivation": "vibration is tried anyway",
  "api.UserActivation.hasBeenActive": "vibration is tried anyway",
  "api.Navigator.vibrate": "the switch is left out",
  "api.Navigator.wakeLock": "the player is told to keep the screen on",
  "api.WakeLock.request": "it is used only where there is a `wakeLock`",
  "api.WakeLockSentinel.release": "it is used only where there is a `wakeLock`",
  "api.WakeLockSentinel.released": "it is used only where there is a `wakeLock`",
  "css.selectors.focus-visible": "the browser draws its own ring",
  "css.properties.user-select": "Safari has the prefixed property beside it",
  "css.properties.user-select.all": "the secret code can be selected by hand",
  "api.ReadableStreamDefaultReader.read": "the data is wrong: `getReader`, which gives this reader, is in Safari 10.1",
  "css.properties.-webkit-tap-highlight-color": "other browsers have no highlight to remove",
  "css.properties.-webkit-text-size-adjust": "only phones enlarge text unasked",
};

/**
 * @param {string} path Such as "api.HTMLElement.inert".
 * @returns {any} That part of the data, if it is there.
 */
export function lookUp(path) {
  return path.split(".").reduce((part, name) => (part && Object.hasOwn(part, name) ? part[name] : undefined), DATA);
}

/**
 * @param {string} path
 * @param {string} [prefix] The vendor's prefix with which the feature is written.
 * @returns {string | undefined} Why the page may not use the feature, if it may not.
 */
export function objectionTo(path, prefix) {
  if (path in ALLOWED) {
    return undefined;
  }
  const support = lookUp(path)?.__compat?.support;
  if (!support) {
    return `${path} is not in the data`;
  }
  const lacking = Object.entries(OLDEST).filter(([browser, version]) => {
    const ways = [support[browser]].flat();
    return !ways.some((way) => (!way.prefix || way.prefix === prefix) && isIn(way, version));
  });
  return lacking.length > 0 ? `${path} is not in ${lacking.map((each) => each.join(" ")).join(", ")}` : undefined;
}

/**
 * @param {any} way One of the data's statements of support.
 * @param {number} version
 * @returns {boolean}
 */
function isIn({ version_added: added, version_removed: removed, flags, alternative_name: otherName }, version) {
  const since = added === true ? 0 : Number.parseFloat(String(added).replace("≤", ""));
  return since <= version && !removed && !flags && !otherName;
}
