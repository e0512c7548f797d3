// What this browser keeps in localStorage: settings, the server's key, the account, recent seats and tournaments,
// and progress. Tabs share it, so a value is read afresh each time that it is used.

import { newToken } from "./codes.js";
import { NO_SCORE } from "./rules.js";

const MAX_FINISHED_SEATS = 10;
const MAX_UNFINISHED_SEATS = 20;
/**
 * A match with a person can last for days, and is lost on time if its seat's token is dropped
 * meanwhile.
 */
const MAX_SEATS_WITH_PEOPLE = 100;
const UNKNOWN_SEAT_KEPT_MS = 24 * 60 * 60 * 1000;
const MAX_TOURNAMENTS = 20;
const SEAT_ID_LENGTH = 9;
const VALID_HEADER_VALUE = /^[ -~]*$/;

/** @type {Saved} */
const DEFAULTS = {
  name: "",
  terms: {},
  language: "",
  sound: true,
  vibration: true,
  key: "",
  account: { name: "", token: "" },
  seats: [],
  tournaments: [],
  progress: { rounds: { classic: "", lizard_spock: "" }, beaten: [], matches: NO_SCORE, throws: {}, counted: [] },
  accountLadder: { name: "", stars: {} },
  progressLost: false,
};

/**
 * What must hold of each stored value, besides its having the default's type. A check that throws an exception
 * has failed. Fields that no check knows are kept, since a later version may have written them.
 * @type {{[Key in keyof Saved]?: (value: Saved[Key]) => boolean}}
 */
const CHECKS = {
  terms: ({ variant = "classic", rounds = 1, firstTo = 1 }) =>
    isText(variant, /^(classic|lizard_spock)$/) && isCount(rounds) && isCount(firstTo),
  key: (key) => isText(key, VALID_HEADER_VALUE),
  account: ({ name, token }) => isText(name) && isText(token, VALID_HEADER_VALUE),
  seats: (seats) => seats.every(({ id, token, start }) => isText(id) && isText(token) && start.constructor === Object),
  tournaments: (participations) => participations.every(({ code }) => isText(code)),
  progress: ({ rounds, beaten, stars = {}, matches, throws, counted }) =>
    isText(rounds.classic, /^([rps]{2})*$/) &&
    isText(rounds.lizard_spock, /^([rpslk]{2})*$/) &&
    beaten.every((name) => isText(name)) &&
    Object.values(stars).every(isCount) &&
    [matches.wins, matches.losses, matches.draws].every(isCount) &&
    Object.values(throws).every(isCount) &&
    counted.every((match) => isCount(match.rounds)),
  accountLadder: ({ name, stars }) => isText(name) && Object.values(stars).every(isCount),
};

/**
 * Values that stand in for the stored ones until the page closes, as when storage is full or blocked.
 * @type {Partial<Saved>}
 */
const inMemory = {};

/**
 * Reads a value. One that is missing or damaged gives the default.
 * @template {keyof Saved} Key
 * @param {Key} key
 * @returns {Saved[Key]}
 */
export function load(key) {
  const standIn = inMemory[key];
  if (standIn !== undefined) {
    return standIn;
  }
  let text = null;
  try {
    text = localStorage.getItem(`rps.${key}`);
    const value = JSON.parse(text ?? "null");
    const hasRightType = value?.constructor === DEFAULTS[key].constructor;
    const check = CHECKS[key];
    if (hasRightType && (!check || check(value))) {
      return value;
    }
  } catch {
    // Storage is blocked, or the text is damaged.
  }
  if (text !== null) {
    quarantine(key, text);
  }
  return DEFAULTS[key];
}

/**
 * @template {keyof Saved} Key
 * @param {Key} key
 * @param {Saved[Key]} value
 */
export function save(key, value) {
  try {
    localStorage.setItem(`rps.${key}`, JSON.stringify(value));
    delete inMemory[key];
  } catch {
    inMemory[key] = value;
  }
}

/**
 * Moves a damaged value to a key of its own, from which someone could still rescue it.
 * @param {keyof Saved} key
 * @param {string} damagedText
 */
function quarantine(key, damagedText) {
  try {
    localStorage.removeItem(`rps.${key}`);
    localStorage.setItem(`rps.${key}.damaged`, damagedText);
  } catch {
    // Storage has no room for the copy.
  }
  if (key === "progress") {
    save("progressLost", true);
  }
}

/** @returns {boolean} Whether storage refused the latest progress. */
export function isProgressUnsaved() {
  return "progress" in inMemory;
}

/**
 * The signed-in account. A saved token with no name is a sign-up that was never confirmed.
 * @returns {Account | undefined}
 */
export function currentAccount() {
  const account = load("account");
  return account.name ? account : undefined;
}

/** @returns {string} The name to send for a guest. It is empty for an account, whose name the server knows. */
export function guestName() {
  return currentAccount() ? "" : load("name").trim();
}

export function signOut() {
  save("account", DEFAULTS.account);
  save("accountLadder", DEFAULTS.accountLadder);
}

/** Acts as a guest until the page closes, and leaves the saved account as it is. */
export function ignoreAccount() {
  inMemory.account = DEFAULTS.account;
}

/**
 * Saves a new seat (the player's place in a match) before the server is asked for it, and drops the
 * oldest.
 * @param {SeatRequest} start
 * @param {Partial<Seat>} [knownFields]
 * @returns {Seat}
 */
export function newSeat(start, knownFields) {
  const id = newToken().slice(0, SEAT_ID_LENGTH);
  const seat = { id, token: newToken(), start, ...knownFields };
  const seats = [seat, ...load("seats")].filter(isSeatKept);
  save("seats", seats);
  return seat;
}

/**
 * Whether a saved seat (the player's place in a match) is recent enough to keep. One whose match
 * with a person can still be resumed is kept longest.
 * @param {Seat} seat
 * @param {number} newerSeats How many saved seats are newer than this one.
 * @returns {boolean}
 */
function isSeatKept(seat, newerSeats) {
  if (seat.over) {
    return newerSeats < MAX_FINISHED_SEATS;
  }
  if (canGoBackTo(seat) && !seat.start.bot) {
    return newerSeats < MAX_SEATS_WITH_PEOPLE;
  }
  return newerSeats < MAX_UNFINISHED_SEATS;
}

/**
 * Whether a seat is in an unfinished match or an open invitation, outside any tournament.
 * @param {Seat} seat
 * @returns {boolean}
 */
export function canGoBackTo(seat) {
  return !seat.over && !seat.inTournament && Boolean(seat.opponent || seat.start.host);
}

/**
 * @param {string} id
 * @returns {Seat | undefined}
 */
export function findSeat(id) {
  return load("seats").find((seat) => seat.id === id);
}

/**
 * @param {string} id
 * @param {Partial<Seat>} changes
 */
export function updateSeat(id, changes) {
  const seats = load("seats").map((seat) => (seat.id === id ? { ...seat, ...changes } : seat));
  save("seats", seats);
}

/**
 * Notes that the server does not know a seat. It counts as over only a day later, since a server that has started
 * empty may yet be restored from a backup.
 * @param {string} id
 */
export function markSeatUnknown(id) {
  const unknownSince = findSeat(id)?.unknownSince ?? Date.now();
  const isGivenUp = Date.now() - unknownSince > UNKNOWN_SEAT_KEPT_MS;
  updateSeat(id, isGivenUp ? { over: true } : { unknownSince });
}

/** @param {string} id */
export function forgetSeat(id) {
  const others = load("seats").filter((seat) => seat.id !== id);
  save("seats", others);
}

/**
 * What this browser has saved about a tournament, such as its host's or entrant's token.
 * @param {string} code A tournament's code.
 * @returns {Participation}
 */
export function participationIn(code) {
  return load("tournaments").find((participation) => participation.code === code) ?? { code };
}

/**
 * @param {string} code A tournament's code.
 * @param {Partial<Participation>} changes
 */
export function updateParticipation(code, changes) {
  const updated = { ...participationIn(code), ...changes, changed: Date.now() };
  const others = load("tournaments").filter((participation) => participation.code !== code);
  save("tournaments", [updated, ...others].slice(0, MAX_TOURNAMENTS));
}

/**
 * @param {unknown} value
 * @returns {boolean}
 */
function isCount(value) {
  return Number.isSafeInteger(value) && Number(value) >= 0;
}

/**
 * @param {unknown} value
 * @param {RegExp} [pattern]
 * @returns {boolean}
 */
function isText(value, pattern) {
  return typeof value === "string" && (!pattern || pattern.test(value));
}
