// The "How to play" screen.

import { html } from "../view/dom.js";
import { t } from "../view/language.js";
import { card, page, rulesList } from "../view/parts.js";

/** @import { Screen } from "./navigation.js" */

/** @type {Screen} */
export async function rulesScreen({ show }) {
  show(
    page(
      t("rules.title"),
      card(t("game.variant.classic"), html("p", {}, t("rules.basics")), rulesList("classic")),
      card(t("game.variant.lizard_spock"), rulesList("lizard_spock")),
      card(t("rules.fairnessTitle"), html("p", {}, t("rules.fairness"))),
      card(t("rules.keysTitle"), html("p", {}, t("rules.keys"))),
    ),
  );
}
