// Picks the words for names, a match and its troubles, from the texts of the reader's language.

import { BEATS, roundsIn, throwsOf } from "../state/rules.js";
import { formatNumber, hasText, nounWithAdjective, sentences, t } from "./language.js";

/** @import { RpcError } from "../connection/rpc.js" */
/** @import { TextKey } from "./language.js" */

/** @typedef {{mine: string, theirs: string, watched?: boolean}} Sides Two names. If `watched`, neither is the reader. */
/** @typedef {{title: string, advice: string}} Problem What went wrong, and what to do next. */

const SECONDS_PER_HOUR = 3600;
const SECONDS_PER_DAY = 24 * SECONDS_PER_HOUR;
/** From 100 minutes on, a time is shown in hours. */
const MIN_SECONDS_AS_HOURS = 100 * 60;

/** The names that the server gives to a guest who typed none, and in place of a deleted account's. */
export const UNNAMED_GUEST = "Guest";
const DELETED_PLAYER = "Deleted player";
/** A made-up name is an adjective and an animal. The server adds a number to a name that is in use. */
const TWO_WORD_NAME = /^(?<first>\w+) (?<second>\w+)(?: (?<number>[1-9]\d{0,5}))?$/;

/**
 * The words for a value that the server refuses, by the error's reason and the request's field.
 * @type {Record<string, TextKey>}
 */
const FIELD_PROBLEMS = {
  "INVALID_FIELD name": "error.field.nameInvalid",
  "INVALID_FIELD player_name": "error.field.nameInvalid",
  "INVALID_FIELD title": "error.field.questionInvalid",
  "OVER_LIMIT name": "error.field.nameTooLong",
  "OVER_LIMIT player_name": "error.field.nameTooLong",
  "OVER_LIMIT rounds": "error.field.tooManyRounds",
  "OVER_LIMIT first_to": "error.field.tooManyRounds",
  "OVER_LIMIT turn_time": "error.field.turnTooLong",
};

/** An error that the page finds itself. Its message is in the reader's language, and no other error's is. */
export class Complaint extends Error {}

/**
 * A name in the reader's language, if it is one that the server gave. Any other stays as it was typed.
 * @param {string} name
 * @returns {string}
 */
export function shownName(name) {
  if (name === UNNAMED_GUEST) {
    return t("name.guest");
  }
  const { first, second, number } = name.match(TWO_WORD_NAME)?.groups ?? {};
  const adjective = `madeUp.adjective.${first}`;
  const animal = `madeUp.animal.${second}`;
  let translated;
  if (`${first} ${second}` === DELETED_PLAYER) {
    translated = t("name.deleted");
  } else if (hasText(adjective) && hasText(animal)) {
    translated = nounWithAdjective(animal, adjective);
  } else {
    return name;
  }
  return number ? t("name.numbered", { name: translated, number }) : translated;
}

/**
 * A guest's name is marked, since a guest could have picked any name that is free.
 * @param {string} name
 * @param {boolean} [isGuest]
 * @returns {string}
 */
export function playerName(name, isGuest) {
  return isGuest && name !== UNNAMED_GUEST ? t("name.markedAsGuest", { name: shownName(name) }) : shownName(name);
}

/**
 * @param {string} name The server's name for a bot, which may have an argument after a colon.
 * @returns {string} The name alone, by which the bot's texts and face are found.
 */
export function botId(name) {
  return name.split(":")[0].trim().toLowerCase();
}

/**
 * @param {string} name The server's name for a bot.
 * @param {"name" | "about" | "hint"} kind
 * @returns {string | undefined}
 */
export function botText(name, kind) {
  const key = `bot.${botId(name)}.${kind}`;
  return hasText(key) ? t(key) : undefined;
}

/**
 * @param {string} name The server's name for a bot.
 * @returns {string}
 */
export function botName(name) {
  return botText(name, "name") ?? name;
}

/**
 * @param {Participant} participant
 * @returns {string}
 */
export function participantName({ name, kind }) {
  return kind === "bot" ? botName(name) : playerName(name, kind === "guest");
}

/**
 * @param {Terms} terms
 * @returns {string}
 */
export function describeTerms({ variant = "classic", rounds = 3, firstTo }) {
  return firstTo ? t(`terms.firstTo.${variant}`, { count: firstTo }) : t(`terms.rounds.${variant}`, { count: rounds });
}

/**
 * @param {number} [rounds] How many of the player's rounds a bot remembers.
 * @returns {string}
 */
export function describeMemory(rounds) {
  return rounds ? t("bot.remembers", { count: rounds }) : "";
}

/**
 * @param {Round} round One against a bot that learns.
 * @returns {string}
 */
export function describeForecast({ forecast }) {
  return forecast ? t("forecast.expected", { throw: t(`throwInSentence.${forecast}`) }) : t("forecast.atRandom");
}

/**
 * @param {Forecasts} forecasts Those of a whole match.
 * @param {Variant} [variant]
 * @returns {string} How often the bot was right, beside how often a blind guess is.
 */
export function describeForecasts({ made, right }, variant) {
  if (made === 0) {
    return t("forecast.alwaysAtRandom");
  }
  const throws = throwsOf(variant).length;
  return sentences(
    t("forecast.timesRight", { count: right, total: made, percent: formatNumber(right / made, { style: "percent" }) }),
    t("forecast.chance", { throws, percent: formatNumber(1 / throws, { style: "percent" }) }),
  );
}

/**
 * @param {FoundHabit} habit
 * @returns {string}
 */
export function describeHabit({ cue, reply, thrown, earlierThrow, ...numbers }) {
  return t(/** @type {TextKey} */ (`habit.${cue}.${reply}`), {
    ...numbers,
    throw: thrown && t(`throwInSentence.${thrown}`),
    earlierThrow: earlierThrow && t(`throwInSentence.${earlierThrow}`),
  });
}

/**
 * @param {Throw} one
 * @param {Throw} other
 * @returns {string} Such as "Paper covers rock.", whichever of the two won.
 */
export function describeThrows(one, other) {
  if (one === other) {
    return t("round.bothThrew", { throw: t(`throwInSentence.${one}`) });
  }
  const key = BEATS[one].includes(other) ? `beats.${one}.${other}` : `beats.${other}.${one}`;
  return t(/** @type {TextKey} */ (key));
}

/**
 * @param {Outcome} outcome
 * @param {Sides} sides
 * @returns {string}
 */
export function roundVerdict(outcome, sides) {
  if (outcome === "draw") {
    return t("round.draw");
  }
  if (outcome === "loss") {
    return t("round.playerWins", { name: sides.theirs });
  }
  return sides.watched ? t("round.playerWins", { name: sides.mine }) : t("round.youWin");
}

/**
 * @param {Finished} finished
 * @param {Sides} sides
 * @returns {string}
 */
export function matchVerdict({ outcome, reason }, sides) {
  if (reason === "abandoned") {
    return t("ending.calledOff");
  }
  if (outcome === "draw") {
    return t("ending.draw");
  }
  if (sides.watched) {
    return t("ending.playerWins", { name: outcome === "win" ? sides.mine : sides.theirs });
  }
  return t(outcome === "win" ? "ending.youWin" : "ending.youLose");
}

/**
 * @param {Finished} finished
 * @param {Sides} sides
 * @returns {string | undefined} Why the match ended early, if it did.
 */
export function describeEarlyEnding({ outcome, reason, byOperator, score }, sides) {
  if (byOperator) {
    return t("ending.byOperator");
  }
  const hasReaderLost = outcome !== "win" && !sides.watched;
  const loser = { name: outcome === "win" ? sides.theirs : sides.mine };
  switch (reason) {
    case "resigned":
      return t(hasReaderLost ? "ending.youGaveUp" : "ending.playerGaveUp", loser);
    case "timed_out":
      return t(hasReaderLost ? "ending.youRanOutOfTime" : "ending.playerRanOutOfTime", loser);
    case "abandoned":
      return t(roundsIn(score) > 0 ? "ending.nobodyThrew" : "ending.noRoundPlayed");
    default:
      return undefined;
  }
}

/**
 * @param {number} milliseconds
 * @returns {string} Such as "1:05", "3 hours" or "2 days".
 */
export function formatTimeLeft(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  if (seconds >= 2 * SECONDS_PER_DAY) {
    return formatNumber(Math.floor(seconds / SECONDS_PER_DAY), { style: "unit", unit: "day", unitDisplay: "long" });
  }
  if (seconds >= MIN_SECONDS_AS_HOURS) {
    return formatNumber(Math.floor(seconds / SECONDS_PER_HOUR), { style: "unit", unit: "hour", unitDisplay: "long" });
  }
  return `${formatNumber(Math.floor(seconds / 60))}:${formatNumber(seconds % 60, { minimumIntegerDigits: 2 })}`;
}

/**
 * Explains an error by its reason. A message of the server or the browser is never shown, since it is in English.
 * @param {unknown} error An `RpcError`, a `Complaint`, or any other `Error`.
 * @returns {Problem}
 */
export function describeProblem(error) {
  const { reason, code, field, limit, name } = /** @type {RpcError} */ (error);
  // A timed run of self-play meets the limit before it starts, and any other run while it plays.
  const cause = reason === "OVER_LIMIT" && field === "duration" ? "SELF_PLAY_TIME_LIMIT" : reason;
  const title = `error.${cause}.title`;
  const advice = `error.${cause}.advice`;
  if (hasText(title) && hasText(advice)) {
    return { title: t(title), advice: t(advice) };
  }
  // A module that cannot be fetched gives a TypeError.
  if (code === "unavailable" || code === "deadline_exceeded" || error instanceof TypeError) {
    return { title: t("error.unreachable.title"), advice: t("error.unreachable.advice") };
  }
  if (error instanceof Complaint) {
    return { title: t("error.other.title"), advice: error.message };
  }
  const adviceKey = FIELD_PROBLEMS[`${reason} ${field}`] ?? "error.other.advice";
  return { title: t("error.other.title"), advice: t(adviceKey, { limit, reason: reason || name }) };
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function problemInOneLine(error) {
  return t("error.inOneLine", describeProblem(error));
}
