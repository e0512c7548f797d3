// The form by which a player enters a tournament. It needs only the invitation, so that a crowd of phones does not
// follow the list of everyone while they type.

import { reasonOf } from "../connection/rpc.js";
import { joinTournament, waitUntilClosed } from "../connection/tournament.js";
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
 * Shows the form for as long as the tournament takes new players, and then says that it has started.
 * @param {Context} context
 * @param {string} code
 * @param {Invitation} invitation
 * @returns {Promise<void>}
 */
export async function showInvitation(context, code, invitation) {
  if (!invitation.joinable) {
    context.show(closedNotice(code, { reason: "TOURNAMENT_STARTED" }));
    return;
  }
  showJoinForm(context, { ...invitation, code, title: invitation.inviterName });
  await waitUntilClosed(code, context.signal);
  if (!context.signal.aborted) {
    // It may be this player's own join that closed it, which opening the screen afresh finds out.
    refresh();
  }
}

/**
 * @param {Context} context
 * @param {Terms & {code: string, title?: string}} tournament
 * @param {string} [headline] By default, the tournament's title.
 */
export function showJoinForm({ show }, tournament, headline = shownTitle(tournament) ?? t("tournament.join.title")) {
  const { code } = tournament;

  /** @returns {Promise<void>} */
  async function submit() {
    try {
      await joinTournament(code, guestName());
      refresh();
    } catch (error) {
      if (!CLOSED_REASONS.includes(reasonOf(error))) {
        throw error;
      }
      show(closedNotice(code, error));
    }
  }

  const terms = html("p", {}, isQuestion(tournament) ? t("game.title") : describeTerms(tournament));
  const nameAdvice = html("small", { class: "quiet" }, t("tournament.join.nameAdvice"));
  const joinForm = form(t("button.join"), submit, nameField(""), nameAdvice);
  show(notice(poster("rock", "paper", "scissors"), headline, terms, joinForm, watchLink(code)));
}

/**
 * @param {string} code
 * @param {unknown} error Why nobody can join.
 * @returns {HTMLElement}
 */
function closedNotice(code, error) {
  const { title, advice } = describeProblem(error);
  const explanation = html("p", { role: "alert" }, advice);
  return notice(picture("timedOut"), title, explanation, watchLink(code, "primary"), link(t("button.home"), "./"));
}

/**
 * @param {string} code
 * @param {string} [className]
 * @returns {HTMLElement}
 */
function watchLink(code, className) {
  return link(t("tournament.join.watchButton"), `./${code}#bracket`, className);
}
