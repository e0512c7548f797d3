// Finds the habit that gives a player away, if the numbers support one. The statistical test is that
// of core/src/bots/habit.rs.

import { outcomeOf, throwOfLetter, throwsOf } from "./rules.js";

/** @typedef {{yours: Throw, theirs: Throw}} ThrowPair The two throws of one round. */

/**
 * @typedef {object} Cue The situation in which a habit shows.
 * @property {string} name
 * @property {Throw} [earlierThrow]
 * @property {(previous?: ThrowPair) => boolean} holds Whether the previous round, if any, is that situation.
 */

/**
 * @typedef {object} Reply What the player does in that situation.
 * @property {string} name
 * @property {Throw} [thrown]
 * @property {number} [rounds]
 * @property {number} fittingThrows How many of the game's throws count as this reply.
 * @property {number} roundsBack How far back the round is that `fits` compares with.
 * @property {(thrown: Throw, earlier: ThrowPair) => boolean} fits
 */

/** @typedef {{cue: Cue, reply: Reply}} Habit */

/** A player who throws at random is told of a habit with at most this probability. */
const FALSE_ALARM_RATE = 0.05;
const CYCLE_LENGTHS = [2, 3, 4, 5, 6];
/** @type {Outcome[]} */
const OUTCOMES = ["draw", "win", "loss"];
/** A reply's name, by whose previous throw it is compared with and how it would do against that throw. */
const STEP_NAMES = {
  yours: { draw: "repeats", win: "beatsOwn", loss: "losesToOwn" },
  theirs: { draw: "copies", win: "beatsTheirs", loss: "losesToTheirs" },
};
const OUTCOME_CUE_NAMES = { draw: "afterDraw", win: "afterWin", loss: "afterLoss" };
/** @type {Cue} */
const ALWAYS = { name: "always", holds: () => true };

/**
 * @param {string} history Rounds in the letters of `Bot.history`.
 * @param {Variant} [variant]
 * @returns {FoundHabit | undefined} The habit that is least likely to be chance.
 */
export function habitIn(history, variant) {
  const rounds = parseHistory(history);
  const throws = throwsOf(variant);
  const habits = candidateHabits(throws);
  // Testing many habits would find one by luck, so they share the false-alarm rate (Bonferroni's correction).
  let logPToBeat = Math.log(FALSE_ALARM_RATE / habits.length);
  let clearest;
  for (const habit of habits) {
    const { hits, trials } = countHabit(habit, rounds);
    const chance = habit.reply.fittingThrows / throws.length;
    const logP = logPValue(hits, trials, chance);
    if (logP < logPToBeat) {
      logPToBeat = logP;
      clearest = foundHabit(habit, hits, trials, chance);
    }
  }
  return clearest;
}

/**
 * @param {string} history
 * @returns {ThrowPair[]}
 */
function parseHistory(history) {
  const pairs = history.match(/../g) ?? [];
  return pairs.map((letters) => ({ yours: throwOfLetter(letters[0]), theirs: throwOfLetter(letters[1]) }));
}

/**
 * Every habit that is looked for. The simplest come first, because the first of equally clear habits is told.
 * @param {Throw[]} throws
 * @returns {Habit[]}
 */
function candidateHabits(throws) {
  const picks = throws.map(picking);
  const avoidances = throws.map((avoided) => avoiding(avoided, throws));
  const ownSteps = [...stepsFrom("yours", throws), changing(throws)];
  const cycles = CYCLE_LENGTHS.map(cycling);
  return [
    ...everyPairing([ALWAYS], [...picks, ...avoidances, ...ownSteps, ...stepsFrom("theirs", throws), ...cycles]),
    ...everyPairing(outcomeCues(), ownSteps),
    ...everyPairing(throwCues(throws), picks),
  ];
}

/**
 * @param {Cue[]} cues
 * @param {Reply[]} replies
 * @returns {Habit[]}
 */
function everyPairing(cues, replies) {
  return cues.flatMap((cue) => replies.map((reply) => ({ cue, reply })));
}

/**
 * The habit of making one particular throw.
 * @param {Throw} picked
 * @returns {Reply}
 */
function picking(picked) {
  return { name: "picks", thrown: picked, fittingThrows: 1, roundsBack: 0, fits: (thrown) => thrown === picked };
}

/**
 * @param {Throw} avoided
 * @param {Throw[]} throws
 * @returns {Reply}
 */
function avoiding(avoided, throws) {
  return {
    name: "avoids",
    thrown: avoided,
    fittingThrows: throws.length - 1,
    roundsBack: 0,
    fits: (thrown) => thrown !== avoided,
  };
}

/**
 * @param {Throw[]} throws
 * @returns {Reply}
 */
function changing(throws) {
  return {
    name: "changes",
    fittingThrows: throws.length - 1,
    roundsBack: 1,
    fits: (thrown, previous) => thrown !== previous.yours,
  };
}

/**
 * The habit of repeating the throw made `length` rounds before.
 * @param {number} length
 * @returns {Reply}
 */
function cycling(length) {
  return {
    name: "cycles",
    rounds: length,
    fittingThrows: 1,
    roundsBack: length,
    fits: (thrown, earlier) => thrown === earlier.yours,
  };
}

/**
 * The replies that equal, beat or lose to one side's previous throw.
 * @param {keyof ThrowPair} side
 * @param {Throw[]} throws
 * @returns {Reply[]}
 */
function stepsFrom(side, throws) {
  // Every throw beats half of the others, and loses to the other half.
  const halfOfOthers = (throws.length - 1) / 2;
  return OUTCOMES.map((outcome) => ({
    name: STEP_NAMES[side][outcome],
    fittingThrows: outcome === "draw" ? 1 : halfOfOthers,
    roundsBack: 1,
    fits: (thrown, previous) => outcomeOf(thrown, previous[side]) === outcome,
  }));
}

/** @returns {Cue[]} */
function outcomeCues() {
  return [
    ...OUTCOMES.map((outcome) =>
      after(OUTCOME_CUE_NAMES[outcome], ({ yours, theirs }) => outcomeOf(yours, theirs) === outcome),
    ),
    after("afterLossOrDraw", ({ yours, theirs }) => outcomeOf(yours, theirs) !== "win"),
  ];
}

/**
 * @param {Throw[]} throws
 * @returns {Cue[]}
 */
function throwCues(throws) {
  return [
    ...throws.map((thrown) => after("afterOwnThrow", ({ yours }) => yours === thrown, thrown)),
    ...throws.map((thrown) => after("afterTheirThrow", ({ theirs }) => theirs === thrown, thrown)),
  ];
}

/**
 * Makes a habit's condition from a test of the previous round. It never holds in the first round.
 * @param {string} name
 * @param {(previous: ThrowPair) => boolean} holds
 * @param {Throw} [earlierThrow]
 * @returns {Cue}
 */
function after(name, holds, earlierThrow) {
  return { name, earlierThrow, holds: (previous) => previous !== undefined && holds(previous) };
}

/**
 * @param {Habit} habit
 * @param {ThrowPair[]} rounds
 * @returns {{trials: number, hits: number}} How often the cue held, and how often the reply then followed.
 */
function countHabit({ cue, reply }, rounds) {
  let trials = 0;
  let hits = 0;
  for (let index = reply.roundsBack; index < rounds.length; index++) {
    if (!cue.holds(rounds[index - 1])) {
      continue;
    }
    trials += 1;
    if (reply.fits(rounds[index].yours, rounds[index - reply.roundsBack])) {
      hits += 1;
    }
  }
  return { trials, hits };
}

/**
 * The logarithm of the binomial probability of `hits` or more, or 0 if that many is no more than expected.
 * The probability itself can be too small for a float.
 * @param {number} hits
 * @param {number} trials
 * @param {number} chance The probability of a hit in one trial.
 * @returns {number}
 */
function logPValue(hits, trials, chance) {
  if (hits <= trials * chance) {
    return 0;
  }
  // The loop adds the binomial coefficient to `logExactly`. It also sums the probability of each larger number of
  // hits into `tail`, as a multiple of the probability of exactly `hits`.
  let logExactly = hits * Math.log(chance) + (trials - hits) * Math.log(1 - chance);
  let term = 1;
  let tail = 1;
  for (let count = hits; count < trials; count++) {
    logExactly += Math.log((count + 1) / (trials - count));
    term *= (((trials - count) / (count + 1)) * chance) / (1 - chance);
    tail += term;
  }
  return logExactly + Math.log(tail);
}

/**
 * @param {Habit} habit
 * @param {number} hits
 * @param {number} trials
 * @param {number} chance
 * @returns {FoundHabit}
 */
function foundHabit({ cue, reply }, hits, trials, chance) {
  return {
    cue: cue.name,
    reply: reply.name,
    earlierThrow: cue.earlierThrow,
    thrown: reply.thrown,
    rounds: reply.rounds,
    count: hits,
    total: trials,
    expected: Math.round(trials * chance),
  };
}
