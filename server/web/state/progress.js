// What a player has done on this device: the ladder, the totals, and the rounds that bots remember.

import { letterOf, roundsIn, scoreAfter } from "./rules.js";
import { currentAccount, load, save } from "./saved.js";

/**
 * The bots in the order that a player is to beat them. The terminal client has the same list.
 * @type {Rung[]}
 */
export const LADDER = [
  { name: "rock", rounds: 5 },
  { name: "cycle", rounds: 10 },
  { name: "copy", rounds: 10 },
  { name: "beat-last", rounds: 10 },
  { name: "win-stay", rounds: 10 },
  { name: "frequency", rounds: 20, learns: true },
  { name: "markov", rounds: 20, learns: true },
  { name: "champion", rounds: 30, learns: true, heavy: true },
];
export const MAX_STARS = 3;
/**
 * Luck's margin of wins over losses grows as the square root of the rounds. Random play reaches this many times
 * that root in under one match in twenty, whatever the game and the length.
 */
const THREE_STAR_MARGIN = 1.75;
const DEFAULT_ROUNDS = 3;
/** A history spells a round as the player's letter and then the opponent's. */
const LETTERS_PER_ROUND = 2;
/** The server takes at most 1,000 rounds in `Bot.history`. */
const MAX_HISTORY_LETTERS = 1000 * LETTERS_PER_ROUND;
const MAX_RECENT_MATCHES = 50;

/**
 * The bot's entry in the ladder, the list of bots to beat in order, if it has one.
 * @param {string} botName
 * @returns {Rung | undefined}
 */
export function rungOf(botName) {
  const name = botName.trim().toLowerCase();
  return LADDER.find((rung) => rung.name === name);
}

/**
 * @param {Rung} rung
 * @returns {number} The most stars that were won from this bot, with no account or by the one that is signed in.
 */
export function starsAt({ name }) {
  const { beaten, stars } = load("progress");
  return Math.max(beaten.includes(name) ? 1 : 0, stars?.[name] ?? 0, accountLadder().stars[name] ?? 0);
}

/**
 * The stars that a match earns. It earns none unless it is a whole match of at least the rung's length, and won.
 * @param {Finished} finished
 * @param {Rung} rung
 * @returns {number}
 */
export function starsFor({ outcome, reason, score }, rung) {
  if (outcome !== "win" || reason !== "completed" || roundsIn(score) < rung.rounds) {
    return 0;
  }
  const margin = score.wins - score.losses;
  const marginForThree = THREE_STAR_MARGIN * Math.sqrt(roundsIn(score));
  if (margin >= marginForThree) {
    return MAX_STARS;
  }
  return margin >= marginForThree / 2 ? 2 : 1;
}

/** @returns {AccountLadder} The saved stars of the account that is signed in. A guest has none. */
export function accountLadder() {
  const name = currentAccount()?.name ?? "";
  const saved = load("accountLadder");
  return saved.name === name ? saved : { name, stars: {} };
}

/**
 * Adds to the signed-in account's stars those of matches that the server has recorded.
 * @param {MatchSummary[]} matches Newest first.
 */
export function addRecordedMatches(matches) {
  const ladder = accountLadder();
  let { stars } = ladder;
  for (const { opponent, finished } of matches) {
    const rung = opponent.kind === "bot" && rungOf(opponent.name);
    if (rung) {
      stars = withMatch(stars, finished, rung);
    }
  }
  save("accountLadder", { ...ladder, stars, newestMatchId: matches[0]?.matchId ?? ladder.newestMatchId });
}

/**
 * @param {Stars} stars
 * @param {Finished} finished
 * @param {Rung} rung
 * @returns {Stars} The stars after one more match, which can only add to them.
 */
function withMatch(stars, finished, rung) {
  return { ...stars, [rung.name]: Math.max(stars[rung.name] ?? 0, starsFor(finished, rung)) };
}

/**
 * The game and length that the player has chosen. With no length chosen, it is that of `rung`, a
 * bot on the ladder, or the default.
 * @param {Rung} [rung]
 * @returns {Terms}
 */
export function chosenTerms(rung) {
  const terms = load("terms");
  if (terms.rounds || terms.firstTo) {
    return terms;
  }
  return { ...terms, rounds: rung?.rounds ?? DEFAULT_ROUNDS };
}

/**
 * @param {Variant} [variant]
 * @returns {string} The latest rounds against bots that learn, in the letters of `Bot.history`.
 */
export function savedHistory(variant = "classic") {
  return load("progress").rounds[variant].slice(-MAX_HISTORY_LETTERS);
}

/**
 * @param {string} botName
 * @param {Variant} [variant]
 * @returns {string} The history to send to a bot, which is empty unless the bot learns.
 */
export function historyFor(botName, variant) {
  return rungOf(botName)?.learns ? savedHistory(variant) : "";
}

/**
 * @param {string} history
 * @returns {number}
 */
export function roundsInHistory(history) {
  return history.length / LETTERS_PER_ROUND;
}

export function forgetHistory() {
  save("progress", { ...load("progress"), rounds: { classic: "", lizard_spock: "" } });
}

/**
 * Adds a match's rounds and result to the progress, unless they are there already. So any tab may call this with
 * the same match any number of times.
 * @param {Seat} seat
 * @param {{started?: Started, rounds?: Round[], finished?: Finished}} match
 */
export function record(seat, { started, rounds = [], finished }) {
  if (!started) {
    return;
  }
  const { matchId, opponentName, variant = "classic" } = started;
  /** @type {Progress} */
  const progress = JSON.parse(JSON.stringify(load("progress")));
  const counted = progress.counted.find((match) => match.matchId === matchId) ?? { matchId, rounds: 0, ended: false };
  const newRounds = rounds.filter((round) => round.number > counted.rounds);
  const hasNewResult = finished !== undefined && finished.reason !== "abandoned" && !counted.ended;
  if (newRounds.length === 0 && !hasNewResult) {
    return;
  }

  const rung = seat.start.bot ? rungOf(opponentName) : undefined;
  for (const round of newRounds) {
    progress.throws[round.yours] = (progress.throws[round.yours] ?? 0) + 1;
    if (rung?.learns) {
      const history = progress.rounds[variant] + letterOf(round.yours) + letterOf(round.theirs);
      progress.rounds[variant] = history.slice(-MAX_HISTORY_LETTERS);
    }
    counted.rounds = round.number;
  }
  if (hasNewResult) {
    progress.matches = scoreAfter(progress.matches, finished.outcome);
    if (rung && currentAccount() && !started.playerIsGuest) {
      const ladder = accountLadder();
      save("accountLadder", { ...ladder, stars: withMatch(ladder.stars, finished, rung) });
    } else if (rung && starsFor(finished, rung) > 0) {
      progress.beaten = [...new Set([...progress.beaten, rung.name])];
      progress.stars = withMatch(progress.stars ?? {}, finished, rung);
    }
    counted.ended = true;
  }
  const others = progress.counted.filter((match) => match !== counted);
  progress.counted = withoutOldMatches([{ ...counted, seatId: seat.id }, ...others]);
  save("progress", progress);
}

/**
 * Trims the list that stops a match from being counted twice. An old match stays while its seat is
 * saved, since it can be reopened.
 * @param {CountedMatch[]} matches
 * @returns {CountedMatch[]}
 */
function withoutOldMatches(matches) {
  const seatIds = load("seats").map((seat) => seat.id);
  return matches.filter((match, index) => index < MAX_RECENT_MATCHES || seatIds.includes(match.seatId ?? ""));
}
