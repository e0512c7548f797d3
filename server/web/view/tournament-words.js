// Picks the words for a tournament: its title, its rule, its round and its ending.

import { chosenName, isQuestion, kindOfAnswer, presetCalled, roundsClosed } from "../state/free-for-all.js";
import { t } from "./language.js";
import { shownName } from "./words.js";

/**
 * @param {{title?: string}} tournament
 * @returns {string | undefined} A preset question in the reader's language, or else the title as it was typed.
 */
export function shownTitle({ title }) {
  const preset = presetCalled(title);
  return preset ? t(`settle.question.${preset}`) : title;
}

/**
 * @param {Tournament} tournament A free-for-all.
 * @returns {string}
 */
export function describeRule(tournament) {
  if (!isQuestion(tournament)) {
    return t("freeForAll.rule");
  }
  return t(kindOfAnswer(tournament) === "pays" ? "settle.rule.pays" : `settle.rule.${tournament.decide ?? "first"}`);
}

/**
 * @param {Tournament} tournament A free-for-all that has started.
 * @returns {string} The name of the open round, or else of the last, or "" if there is nothing to count.
 */
export function roundTitle(tournament) {
  const { rounds = 1 } = tournament;
  const round = tournament.round ?? Math.max(1, roundsClosed(tournament));
  if (round > rounds) {
    return t("freeForAll.playOffTitle");
  }
  return isQuestion(tournament) ? "" : t("match.roundOfTitle", { round, rounds });
}

/**
 * @param {Tournament} tournament One that has finished, in either format.
 * @param {Entrant} [me] The reader, if they played.
 * @returns {string} The answer to its question, or else who won it or came last.
 */
export function describeEnding(tournament, me) {
  const chosen = chosenName(tournament);
  if (!chosen) {
    return t("tournament.ended");
  }
  const isMe = chosen === me?.name;
  const values = { name: shownName(chosen), place: me?.place };
  if (isQuestion(tournament)) {
    const kind = kindOfAnswer(tournament);
    const isAboutMe = kind === "order" ? Boolean(me?.place) : isMe;
    return t(isAboutMe ? `settle.yourAnswer.${kind}` : `settle.answer.${kind}`, values);
  }
  if (tournament.decide === "last") {
    return t(isMe ? "freeForAll.youComeLast" : "tournament.loser", values);
  }
  return t(isMe ? "entrant.championTitle" : "tournament.champion", values);
}
