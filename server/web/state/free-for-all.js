// Facts that follow from a free-for-all's state, and the questions that "Settle it" asks with one.

/** @typedef {keyof typeof PRESETS} Preset */

/** A phone follows everyone's hands only in a group of up to this many, since that view grows with the group. */
const MAX_SMALL_GROUP = 16;

/**
 * The questions on offer. Each travels as an English title, which `rps` shows as it is, and which each page knows
 * and shows in its own language. Stored tournaments have these titles, so they must not change.
 */
export const PRESETS = /** @type {const} */ ({
  pays: { title: "Who pays?", decide: "last" },
  goesFirst: { title: "Who goes first?", decide: "first" },
  order: { title: "An order for everyone", decide: "all" },
});

/**
 * @param {string | undefined} title
 * @returns {Preset | undefined}
 */
export function presetCalled(title) {
  const presets = /** @type {Preset[]} */ (Object.keys(PRESETS));
  return presets.find((preset) => PRESETS[preset].title === title);
}

/**
 * @param {{rounds?: number, title?: string}} terms
 * @returns {boolean} Whether the tournament settles a question, which is its title.
 */
export function isQuestion({ rounds, title }) {
  return rounds === 1 && Boolean(title);
}

/**
 * @param {Tournament} tournament One that settles a question.
 * @returns {Preset | "own"} Which words tell the answer. A preset's are used only if its own place was decided.
 */
export function kindOfAnswer({ title, decide }) {
  if (decide === "all") {
    return "order";
  }
  const preset = presetCalled(title);
  return preset && PRESETS[preset].decide === decide ? preset : "own";
}

/**
 * @param {Tournament} tournament
 * @returns {string | undefined} Whom the tournament was held to find, once it has been played to its end.
 */
export function chosenName({ phase, decide, winner, loser }) {
  if (phase !== "finished") {
    return undefined;
  }
  return decide === "last" ? loser : winner;
}

/**
 * @param {Tournament} tournament
 * @returns {boolean}
 */
export function isSmallGroup({ entrantCount = 0 }) {
  return entrantCount <= MAX_SMALL_GROUP;
}

/**
 * @param {Tournament} tournament
 * @returns {number} The number of the last round that has closed, or 0.
 */
export function roundsClosed({ lastRound }) {
  return lastRound?.number ?? 0;
}

/**
 * @param {Tournament} tournament
 * @returns {boolean} Whether a round beyond the regular ones has been played.
 */
export function hadPlayOff(tournament) {
  return roundsClosed(tournament) > (tournament.rounds ?? 1);
}

/**
 * @param {Entrant} entrant
 * @returns {boolean} Whether they were to play in the last round, and showed no hand.
 */
export function missedLastRound({ lastGain, lastThrow }) {
  return lastGain !== undefined && !lastThrow;
}

/**
 * The request for another tournament on the same terms. It waits for Start, so that whoever missed the last can join.
 * @param {Tournament} tournament
 * @returns {object}
 */
export function sameTerms(tournament) {
  const { title, format, variant, firstTo, rounds, decide, turnTime, pause, madeUpNames, unrated } = tournament;
  return { title, format, variant, firstTo, rounds, decide, turnTime, pause, madeUpNames, unrated };
}
