// The screens for someone who arrives by a link or types a code. Only the Join button takes a seat, because chat
// apps open links too, to make previews.

import { call } from "../connection/rpc.js";
import { readCode } from "../state/codes.js";
import { isChallenge } from "../state/match.js";
import { load } from "../state/saved.js";
import { codeInput, field, html } from "../view/dom.js";
import { poster } from "../view/hands.js";
import { t } from "../view/language.js";
import { form, nameField, notice, page } from "../view/parts.js";
import { Complaint, describeTerms, playerName, UNNAMED_GUEST } from "../view/words.js";
import { watchScreen } from "./match.js";
import { navigate, startMatch } from "./navigation.js";

/** @import { Screen } from "./navigation.js" */

/** @type {Screen} */
export async function enterCodeScreen({ show, signal }) {
  const advice = html("p", {}, t("code.advice"));
  show(page(t("code.title"), advice, codeForm(signal)));
}

/**
 * Opens whatever the code in `context.argument` stands for: an invitation, a match to watch, or a tournament.
 * @type {Screen}
 */
export async function invitationScreen(context) {
  const code = context.argument;
  const seat = seatTakenWith(code);
  if (seat) {
    navigate(`./${code}#match/${seat.id}`, { replace: true });
    return;
  }
  const invitation = await call("GetInvitation", { code }, { signal: context.signal });
  if (invitation.kind === "watch") {
    await watchScreen(context);
  } else if (invitation.kind === "tournament") {
    const { showTournament } = await import("./tournament.js");
    await showTournament(context, code, invitation);
  } else {
    context.show(joinNotice(code, invitation));
  }
}

/**
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */
export function codeForm(signal) {
  const input = codeInput({ class: "code", autocapitalize: "characters", enterkeyhint: "go" });

  /** @returns {Promise<void>} */
  async function submit() {
    const code = readCode(input.value);
    if (!code) {
      throw new Complaint(t("code.malformed"));
    }
    // A wrong code fails here, where the form can say so and keep what was typed.
    if (!seatTakenWith(code)) {
      await call("GetInvitation", { code }, { signal });
    }
    navigate(`./${code}`);
  }

  return form(t("code.submit"), submit, field(t("code.field"), input));
}

/**
 * @param {string} code
 * @param {Invitation} invitation
 * @returns {HTMLElement}
 */
function joinNotice(code, invitation) {
  const inviter = playerName(invitation.inviterName ?? UNNAMED_GUEST, invitation.inviterIsGuest);
  const join = () => startMatch({ join: { code } }, { opponent: invitation.inviterName, code });
  return notice(
    poster("rock", "paper", "scissors"),
    t(isChallenge(invitation) ? "invited.challengeTitle" : "invited.title", { name: inviter }),
    html("p", {}, t("game.title"), html("br"), describeTerms(invitation)),
    form(t("button.join"), join, nameField()),
  );
}

/**
 * @param {string} code
 * @returns {Seat | undefined} The latest seat that this browser asked for with the code, unless it was refused.
 */
function seatTakenWith(code) {
  return load("seats").find((seat) => seat.code === code && (seat.taken || !seat.over));
}
