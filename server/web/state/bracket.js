// What follows from a tournament's state.

/** @type {(stage: number, stages: number) => string} */
export const stageName = (stage, stages) =>
  ["Final", "Semi-final", "Quarter-final"][stages - stage] ?? `Last ${2 ** (stages - stage + 1)}`;

/** @type {(tournament: Tournament, stage: number) => Pairing[]} */
export const pairingsIn = ({ pairings = [] }, stage) => pairings.filter((pairing) => pairing.stage === stage);

/** Its watch code, from when it begins until it is decided. @type {(tournament: Tournament) => string | undefined} */
export function liveFinal({ phase, pairings = [], toWatch, stages }) {
  const final = toWatch ?? pairings.at(-1);
  return phase === "playing" && final?.stage === stages ? final?.watchCode : undefined;
}

/** Best first. Those who were still in when it was ended have no place, and come first. @type {(tournament: Tournament) => Entrant[]} */
export const standings = ({ entrants = [] }) => [...entrants].sort((one, two) => (one.place ?? 0) - (two.place ?? 0));

/** As `rps tournament` saves them. @type {(tournament: Tournament) => string} */
export function resultsCsv(tournament) {
  // A spreadsheet would run a name that begins like a formula.
  const cell = (/** @type {string} */ name) => `"${name.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  const rows = standings(tournament).map(
    ({ place = "", name, withdrawn = false }) => `${place},${cell(name)},${withdrawn}\r\n`,
  );
  return `\ufeffplace,name,withdrawn\r\n${rows.join("")}`;
}
