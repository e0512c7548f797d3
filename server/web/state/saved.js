// What this browser keeps: settings, the server's key, the account, and its recent seats and tournaments.

/**
 * @typedef {object} Seat
 * @property {string} id Names the seat in the address bar. It is no secret.
 * @property {string} token
 * @property {Terms & {bot?: {name: string}, host?: {}, quick?: {}, join?: {code: string}, rematch?: {token: string}}} start
 * @property {boolean} [taken] The server has answered, so the seat is resumed from now on.
 * @property {string} [opponent]
 * @property {string} [code] The invitation that led to it, or to the match that it is a rematch of.
 * @property {boolean} [over]
 * @property {import("./match.js").OpenRound} [open]
 * @property {string} [fault]
 * @property {boolean} [inTournament] The tournament's screen leads back to it.
 */

/**
 * @typedef {object} Part This browser's part in a tournament.
 * @property {string} code
 * @property {string} [hostToken]
 * @property {string} [entrantToken] Saved before it is sent.
 * @property {boolean} [joined] The server has answered.
 * @property {number} [changed] When it was last saved.
 */

const DEFAULTS = {
  name: "",
  terms: /** @type {Terms} */ ({ rounds: 3 }),
  sound: true,
  vibration: true,
  key: "",
  /** With a token and no name, a sign-up has not been answered yet. */
  account: { name: "", token: "" },
  seats: /** @type {Seat[]} */ ([]),
  tournaments: /** @type {Part[]} */ ([]),
};
const SEATS_KEPT = 20;
/** The server's own alphabet for codes, in which no two characters look alike. */
const ALPHABET = "23479CDFHJKMNPQRTWXY";

/**
 * What a full or forbidden storage refused. It lasts until the page closes.
 * @type {Partial<typeof DEFAULTS>}
 */
const unsaved = {};

/** @type {<Key extends keyof typeof DEFAULTS>(key: Key) => (typeof DEFAULTS)[Key]} */
export function load(key) {
  try {
    const value = unsaved[key] ?? JSON.parse(localStorage.getItem(`rps.${key}`) ?? "null");
    return value?.constructor === DEFAULTS[key].constructor ? value : DEFAULTS[key];
  } catch {
    return DEFAULTS[key];
  }
}

/** @type {<Key extends keyof typeof DEFAULTS>(key: Key, value: (typeof DEFAULTS)[Key]) => void} */
export function save(key, value) {
  try {
    localStorage.setItem(`rps.${key}`, JSON.stringify(value));
    delete unsaved[key];
  } catch {
    unsaved[key] = value;
  }
}

export const signedIn = () => (load("account").name ? load("account") : undefined);
export const signOut = () => save("account", DEFAULTS.account);

/** `rps host` knows no accounts, and may be on the port of a server that does. The account stays saved. */
export function setAccountAside() {
  unsaved.account = DEFAULTS.account;
}

/** 138 random bits, as eight groups of four characters that a person can copy by eye. */
export function newToken() {
  const characters = Array.from(
    crypto.getRandomValues(new Uint32Array(32)),
    (word) => ALPHABET[word % ALPHABET.length],
  );
  return grouped(characters.join(""));
}

/** @type {(characters: string) => string} */
const grouped = (characters) => characters.replace(/(.{4})(?=.)/g, "$1-");

/**
 * A token as typed or pasted, alone or in its link. Any other maker's token is taken as it is.
 * @param {string} typed
 */
export function readToken(typed) {
  const text = typed.trim().replace(/^.*#signin\//, "");
  const bare = text.toUpperCase().replace(/[\s\p{Dash}]/gu, "");
  return new RegExp(`^[${ALPHABET}]{32}$`).test(bare) ? grouped(bare) : text;
}

/** @type {(start: Seat["start"], known?: Partial<Seat>) => Seat} */
export function newSeat(start, known) {
  /** @type {Seat} */
  const seat = { id: newToken().slice(0, 9), token: newToken(), start, ...known };
  const seats = [seat, ...load("seats")];
  save(
    "seats",
    seats.filter(({ over }, index) => index < (over ? SEATS_KEPT / 2 : SEATS_KEPT)),
  );
  return seat;
}

/** @type {(id: string, changes: Partial<Seat>) => void} */
export function updateSeat(id, changes) {
  save(
    "seats",
    load("seats").map((seat) => (seat.id === id ? { ...seat, ...changes } : seat)),
  );
}

/** @type {(id: string) => void} */
export function forgetSeat(id) {
  save(
    "seats",
    load("seats").filter((seat) => seat.id !== id),
  );
}

/** @type {(code: string) => Part} */
export const partIn = (code) => load("tournaments").find((part) => part.code === code) ?? { code };

/** @type {(code: string, changes: Partial<Part>) => void} */
export function updatePart(code, changes) {
  const others = load("tournaments").filter((part) => part.code !== code);
  save("tournaments", [{ ...partIn(code), ...changes, changed: Date.now() }, ...others].slice(0, SEATS_KEPT));
}
