// The "My progress" screen, which needs no account.

import { offers } from "../connection/rpc.js";
import { habitIn } from "../state/habit.js";
import { forgetHistory, roundsInHistory, savedHistory } from "../state/progress.js";
import { THROWS } from "../state/rules.js";
import { currentAccount, load } from "../state/saved.js";
import { favouriteThrowsCard, resultTiles } from "../view/charts.js";
import { button, html } from "../view/dom.js";
import { t } from "../view/language.js";
import { card, dismissButton, openDialog, page, storageWarning } from "../view/parts.js";
import { describeHabit } from "../view/words.js";
import { ladderCard } from "./ladder.js";
import { refresh } from "./navigation.js";

/** @import { Child } from "../view/dom.js" */
/** @import { Screen } from "./navigation.js" */

/** @type {Screen} */
export async function progressScreen(context) {
  const ladder = offers(context.server, "rooms") && (await ladderCard(context));
  const { matches, throws } = load("progress");
  const throwCounts = THROWS.map((thrown) => ({ throw: thrown, rounds: throws[thrown] }));
  context.show(
    page(
      t("progress.title"),
      storageWarning(),
      ladder,
      resultTiles(matches),
      favouriteThrowsCard(throwCounts),
      memoryCard(),
      html("p", { class: "quiet" }, t(currentAccount() ? "progress.sharedNoteSignedIn" : "progress.sharedNote")),
    ),
  );
}

/** @returns {HTMLElement} What the bots that learn remember of the player, and a button to make them forget. */
function memoryCard() {
  const title = t("progress.memory.title");
  const lines = [...memoryLines("classic"), ...memoryLines("lizard_spock")];
  if (lines.length === 0) {
    return card(title, html("p", {}, t("progress.memory.empty")));
  }
  return card(title, ...lines, button(t("progress.forget.button"), askToForget));
}

/**
 * @param {Variant} variant
 * @returns {Child[]} How many rounds of this game are remembered, and any habit in them. Nothing if there are none.
 */
function memoryLines(variant) {
  const history = savedHistory(variant);
  if (!history) {
    return [];
  }
  const habit = habitIn(history, variant);
  return [
    html("p", {}, t(`progress.memory.${variant}`, { count: roundsInHistory(history) })),
    habit && html("p", { class: "advice" }, describeHabit(habit)),
  ];
}

function askToForget() {
  openDialog(
    t("progress.forget.title"),
    html("p", {}, t("progress.forget.advice")),
    dismissButton(t("progress.forget.no"), "primary"),
    button(t("progress.forget.yes"), () => {
      forgetHistory();
      refresh();
    }),
  );
}
