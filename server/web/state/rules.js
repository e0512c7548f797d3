// The rules of the game: the throws, what beats what, and when a match is complete.

/** @type {Throw[]} */
export const THROWS = ["rock", "paper", "scissors", "lizard", "spock"];
/** Each throw's letter, in the order of `THROWS`. */
const LETTERS = "rpslk";
/** @type {Throw[]} */
export const CLASSIC_THROWS = ["rock", "paper", "scissors"];
/** @type {Score} */
export const NO_SCORE = { wins: 0, losses: 0, draws: 0 };

/**
 * The throws that each throw beats.
 * @type {Record<Throw, Throw[]>}
 */
export const BEATS = {
  rock: ["scissors", "lizard"],
  paper: ["rock", "spock"],
  scissors: ["paper", "lizard"],
  lizard: ["paper", "spock"],
  spock: ["rock", "scissors"],
};

/**
 * @param {Variant} [variant]
 * @returns {Throw[]}
 */
export function throwsOf(variant) {
  return variant === "lizard_spock" ? THROWS : CLASSIC_THROWS;
}

/**
 * @param {Throw} thrown
 * @returns {string}
 */
export function letterOf(thrown) {
  return LETTERS[THROWS.indexOf(thrown)];
}

/**
 * @param {string} letter
 * @returns {Throw}
 */
export function throwOfLetter(letter) {
  return THROWS[LETTERS.indexOf(letter)];
}

/**
 * @param {Throw} mine
 * @param {Throw} theirs
 * @returns {Outcome}
 */
export function outcomeOf(mine, theirs) {
  if (mine === theirs) {
    return "draw";
  }
  return BEATS[mine].includes(theirs) ? "win" : "loss";
}

/**
 * @param {Score} score
 * @returns {number}
 */
export function roundsIn(score) {
  return score.wins + score.losses + score.draws;
}

/**
 * The player's outcome of a match that is played to its end with this score.
 * @param {Score} score
 * @returns {Outcome}
 */
export function outcomeByScore(score) {
  if (score.wins === score.losses) {
    return "draw";
  }
  return score.wins > score.losses ? "win" : "loss";
}

/**
 * @param {Score} score
 * @param {Outcome} outcome
 * @returns {Score}
 */
export function scoreAfter(score, outcome) {
  switch (outcome) {
    case "win":
      return { ...score, wins: score.wins + 1 };
    case "loss":
      return { ...score, losses: score.losses + 1 };
    default:
      return { ...score, draws: score.draws + 1 };
  }
}

/**
 * Whether a match has reached its length, or the server's limit on rounds.
 * @param {Started} started
 * @param {Score} score
 * @returns {boolean}
 */
export function isComplete({ rounds = Infinity, firstTo = Infinity, roundLimit }, score) {
  const hasAllRounds = roundsIn(score) >= Math.min(rounds, roundLimit);
  const hasEnoughWins = Math.max(score.wins, score.losses) >= firstTo;
  return hasAllRounds || hasEnoughWins;
}
