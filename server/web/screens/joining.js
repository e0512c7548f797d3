// The form by which a player enters a tournament. It needs only the invitation, so that a crowd of phones does not
// follow the list of everyone while they type.

import { reasonOf } from "../connection/rpc.js";
import { joinTournament } from "../connection/tournament.js";
import { isQuestion } from "../state/free-for-all.js";
import { guestName } from "../state/saved.js";
import { html, link } from "../view/dom.js";
import { poster } from "../view/hands.js";
import { t } from "../view/language.js";
import { form, nameField, notice } from "../view/parts.js";
import { picture } from "../view/pictures.js";
import { shownTitle } from "../view/tournament-words.js";
import { describeProblem, describeTerms } from "../view/words.js";
import { refresh } from "./navigation.js";

/** @import { Context } from "./navigation.js" */

/** After an error with one of these reasons, no other name would help. */
const CLOSED_REASONS = ["TOURNAMENT_STARTED", "TOURNAMENT_FULL", "TOO_MANY_JOINS"];

/**
 * @param {Context} context
 * @param {Terms & {code: string, title?: string}} tournament
 * @param {string} [headline] By default, the tournament's title.
 */
export function showJoinForm({ show }, tournament, headline = shownTitle(tournament) ?? t("tournament.join.title")) {
  const { code } = tournament;
  const watchLink = link(t("tournament.join.watchButton"), `./${code}#bracket`);

  /** @returns {Promise<void>} */
  async function submit() {
    try {
      await joinTournament(code, guestName());
      refresh();
    } catch (error) {
      if (!CLOSED_REASONS.includes(reasonOf(error))) {
        throw error;
      }
      const { title, advice } = describeProblem(error);
      const explanation = html("p", { role: "alert" }, advice);
      watchLink.classList.add("primary");
      show(notice(picture("timedOut"), title, explanation, watchLink, link(t("button.home"), "./")));
    }
  }

  const terms = html("p", {}, isQuestion(tournament) ? t("game.title") : describeTerms(tournament));
  const nameAdvice = html("small", { class: "quiet" }, t("tournament.join.nameAdvice"));
  const joinForm = form(t("button.join"), submit, nameField(""), nameAdvice);
  show(notice(poster("rock", "paper", "scissors"), headline, terms, joinForm, watchLink));
}
