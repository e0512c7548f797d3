// Lists the sequences of throws of a given length, a few at a time, from any position.

import { stream } from "../connection/rpc.js";
import { letterOf, throwOfLetter, throwsOf } from "../state/rules.js";
import { readPosition, sequenceAt } from "../state/sequences.js";
import { button, codeInput, countInput, field, html, setChildren, setText } from "../view/dom.js";
import { handIcon } from "../view/hands.js";
import { formatList, t } from "../view/language.js";
import { card, form, variantSelect } from "../view/parts.js";
import { formatCount } from "../view/tables.js";
import { Complaint } from "../view/words.js";

const PAGE_SIZE = 12n;
const DEFAULT_ROUNDS = 3;
const MAX_ROUNDS = 100_000;
/** A longer sequence is shown in letters alone. */
const MAX_HANDS_DRAWN = 8;

/**
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */
export function sequencesCard(signal) {
  const variantInput = variantSelect();
  const roundsInput = countInput(DEFAULT_ROUNDS, MAX_ROUNDS);
  const startInput = codeInput({ value: 1 });
  const fields = [
    field(t("home.gameField"), variantInput),
    field(t("sequences.roundsField"), roundsInput),
    field(t("sequences.startField"), startInput),
  ];
  const chooser = form(t("sequences.submit"), showPage, ...fields);
  const summary = html("p", { class: "total", role: "status" });
  const list = html("ol", { class: "sequences" });
  const earlier = button(t("sequences.earlierButton"), () =>
    goTo(firstShown > PAGE_SIZE ? firstShown - PAGE_SIZE : 0n),
  );
  const later = button(t("sequences.laterButton"), () => goTo(firstShown + PAGE_SIZE));
  earlier.hidden = true;
  later.hidden = true;
  /** The position of the first sequence in the list, counted from 0. */
  let firstShown = 0n;

  /** @param {bigint} position */
  function goTo(position) {
    startInput.value = String(position + 1n);
    startInput.setCustomValidity("");
    chooser.querySelector("button")?.click();
  }

  /** @returns {Promise<void>} */
  async function showPage() {
    const variant = /** @type {Variant} */ (variantInput.value);
    const rounds = roundsInput.valueAsNumber;
    const letters = throwsOf(variant).map(letterOf).join("");
    const position = readPosition(startInput.value, rounds, letters);
    if (position === undefined) {
      const total = BigInt(letters.length) ** BigInt(rounds);
      throw new Complaint(t("sequences.startInvalid", { total, count: rounds, letters: formatList([...letters]) }));
    }
    const startAt = sequenceAt(position, rounds, letters);
    const { total, sequences } = await fetchPage({ rounds, variant, startAt }, signal);

    firstShown = position;
    setText(summary, t("sequences.total", { count: total }));
    setChildren(list, ...sequences.map((sequence, index) => sequenceItem(position + BigInt(index), sequence)));
    earlier.hidden = position === 0n;
    later.hidden = position + PAGE_SIZE >= total;
  }

  const about = t("sequences.about", { example: "r p s" });
  const paging = html("div", { class: "row" }, earlier, later);
  return card(t("sequences.title"), html("p", {}, about), chooser, summary, list, paging);
}

/**
 * @param {{rounds: number, variant: Variant, startAt: string}} query
 * @param {AbortSignal} signal
 * @returns {Promise<{total: bigint, sequences: string[]}>} The length of the whole list, and one page of it.
 */
async function fetchPage(query, signal) {
  const request = { ...query, limit: String(PAGE_SIZE), encoding: "letters" };
  let total = 0n;
  let text = "";
  for await (const batch of stream("Enumerate", request, { signal })) {
    if (batch.total) {
      total = BigInt(batch.total);
    }
    text += batch.letters ?? "";
  }
  // Every sequence ends with a newline, so the last piece is empty.
  return { total, sequences: text.split("\n").slice(0, -1) };
}

/**
 * @param {bigint} position Counted from 0, and shown from 1.
 * @param {string} letters
 * @returns {HTMLElement}
 */
function sequenceItem(position, letters) {
  const number = html("small", {}, formatCount(position + 1n));
  const hands = letters.length <= MAX_HANDS_DRAWN ? rowOfHands(letters) : undefined;
  return html("li", {}, number, " ", hands, " ", html("code", { translate: "no" }, letters));
}

/**
 * @param {string} letters
 * @returns {HTMLElement}
 */
function rowOfHands(letters) {
  const throws = [...letters].map(throwOfLetter);
  const icons = throws.map((thrown) => handIcon(thrown));
  const names = throws.map((thrown) => t(`throw.${thrown}`));
  return html("span", { role: "img", "aria-label": formatList(names) }, ...icons);
}
