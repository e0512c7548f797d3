// Facts that follow from a knock-out's state: its stages and its final.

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
