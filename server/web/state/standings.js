// A tournament's entrants in the order of their places, for a screen or for a spreadsheet.

/** Excel reads a CSV file as UTF-8 only if the file begins with this character. */
const BYTE_ORDER_MARK = "\ufeff";

/**
 * The entrants, best first. Those who were still in when the host ended a knock-out have no place, and lead.
 * @param {Tournament} tournament
 * @returns {Entrant[]}
 */
export function standings({ entrants = [] }) {
  return [...entrants].sort((one, other) => (one.place ?? 0) - (other.place ?? 0));
}

/**
 * @param {Tournament} tournament Only the host's view has what was typed in place of a made-up name.
 * @param {(name: string) => string} shownName Gives a name as the screen shows it.
 * @returns {string} The standings, with the columns that `rps tournament` saves.
 */
export function resultsCsv(tournament, shownName) {
  const entrants = standings(tournament);
  /** @type {Record<string, (entrant: Entrant) => unknown>} */
  const columns = {
    place: ({ place = "" }) => place,
    name: ({ name }) => textCell(shownName(name)),
    withdrawn: ({ withdrawn = false }) => withdrawn,
  };
  if (tournament.format === "free_for_all") {
    columns.points = ({ points = 0 }) => points;
  }
  if (entrants.some((entrant) => entrant.typedName)) {
    columns.typed_name = ({ typedName = "" }) => textCell(typedName);
  }
  const rows = entrants.map((entrant) => Object.values(columns).map((cellOf) => cellOf(entrant)));
  const lines = [Object.keys(columns), ...rows].map((cells) => `${cells.join(",")}\r\n`);
  return BYTE_ORDER_MARK + lines.join("");
}

/**
 * Quotes a name. One that begins like a formula gets an apostrophe, so that a spreadsheet does not run it.
 * @param {string} name
 * @returns {string}
 */
function textCell(name) {
  const harmless = /^\s*[=+\-@]/.test(name) ? `'${name}` : name;
  return `"${harmless.replaceAll('"', '""')}"`;
}
