// The first step of a challenge: the player throws, and only then is there a link to send.

import { CHALLENGE_TURN_TIME } from "../state/match.js";
import { throwsOf } from "../state/rules.js";
import { load } from "../state/saved.js";
import { html, link } from "../view/dom.js";
import { poster } from "../view/hands.js";
import { t } from "../view/language.js";
import { throwButton } from "../view/match.js";
import { nameField, notice } from "../view/parts.js";
import { describeTerms } from "../view/words.js";
import { throwOfKey } from "./match.js";
import { startMatch } from "./navigation.js";

/** @import { Screen } from "./navigation.js" */

/** @type {Screen} */
export async function challengeScreen({ show, signal }) {
  const chosen = load("terms");
  // Each round may take hours, so unless the player has chosen a length, the first win decides.
  const terms = chosen.rounds || chosen.firstTo ? chosen : { ...chosen, firstTo: 1 };

  /** @param {Throw | undefined} mine */
  function challengeWith(mine) {
    if (mine) {
      startMatch({ ...terms, turnTime: CHALLENGE_TURN_TIME, host: {} }, { replace: true, open: { round: 1, mine } });
    }
  }

  addEventListener("keydown", (event) => challengeWith(throwOfKey(event, terms.variant)), { signal });
  const buttons = throwsOf(terms.variant).map((thrown) => throwButton(thrown, () => challengeWith(thrown)));
  show(
    notice(
      poster("rock"),
      t("challenge.pickTitle"),
      html("p", {}, t("challenge.pickAdvice")),
      html("p", { class: "quiet" }, describeTerms(terms)),
      nameField(),
      html("div", { class: `controls of-${buttons.length}` }, ...buttons),
      link(t("button.home"), "./"),
    ),
  );
}
