// Facts that follow from a tournament's state: its stages, its final and its standings.

/** Excel reads a CSV file as UTF-8 only if the file begins with this character. */
const BYTE_ORDER_MARK = "\ufeff";

/**
 * @param {Tournament} tournament
 * @returns {Pairing | undefined} The final or, in an entrant's view, their latest pairing.
 */
export function lastPairing({ pairings = [] }) {
  return pairings[pairings.length - 1];
}

/**
 * @param {Tournament} tournament
 * @param {number} stage
 * @returns {Pairing[]}
 */
export function pairingsIn({ pairings = [] }, stage) {
  return pairings.filter((pairing) => pairing.stage === stage);
}

/**
 * @param {Tournament} tournament
 * @returns {string | undefined} The final's watch code, from when the final begins until it is decided.
 */
export function liveFinalCode(tournament) {
  const { phase, toWatch, stages } = tournament;
  // An entrant is sent only their own pairings, and learns of the final as the match to watch.
  const latest = toWatch ?? lastPairing(tournament);
  if (phase !== "playing" || latest?.stage !== stages) {
    return undefined;
  }
  return latest?.watchCode;
}

/**
 * The entrants, best first. Those who were still in when the host ended the tournament have no place, and lead.
 * @param {Tournament} tournament
 * @returns {Entrant[]}
 */
export function standings({ entrants = [] }) {
  return [...entrants].sort((one, other) => (one.place ?? 0) - (other.place ?? 0));
}

/**
 * @param {Tournament} tournament
 * @param {(name: string) => string} shownName Gives a name as the screen shows it.
 * @returns {string} The standings, in the format that `rps tournament` saves.
 */
export function resultsCsv(tournament, shownName) {
  let csv = `${BYTE_ORDER_MARK}place,name,withdrawn\r\n`;
  for (const { place = "", name, withdrawn = false } of standings(tournament)) {
    csv += `${place},${csvCell(shownName(name))},${withdrawn}\r\n`;
  }
  return csv;
}

/**
 * Quotes a name. One that begins like a formula gets an apostrophe, so that a spreadsheet does not run it.
 * @param {string} name
 * @returns {string}
 */
function csvCell(name) {
  const harmless = /^[=+\-@]/.test(name) ? `'${name}` : name;
  return `"${harmless.replaceAll('"', '""')}"`;
}
