// The two ways to open a tournament: "Settle it" for a question among friends, and the set-up for a class.

import { call, RpcError } from "../connection/rpc.js";
import { createTournament, joinTournament } from "../connection/tournament.js";
import { PRESETS } from "../state/free-for-all.js";
import { guestName, load, updateParticipation } from "../state/saved.js";
import { button, countInput, field, html, loadStyleSheet, select } from "../view/dom.js";
import { formatNumber, t } from "../view/language.js";
import { reportingTo } from "../view/live.js";
import { form, nameField, page, variantSelect } from "../view/parts.js";
import { emblem } from "../view/pictures.js";
import { Complaint } from "../view/words.js";
import { navigate } from "./navigation.js";

/** @import { Preset } from "../state/free-for-all.js" */
/** @import { Screen } from "./navigation.js" */

/** The server allows no more than these. */
const MAX_QUESTION_LENGTH = 64;
const MAX_ROUNDS = 100;
const MAX_FIRST_TO = 10;

const MAX_SECONDS = 3600;
const USUAL_ROUNDS = 10;
const USUAL_FIRST_TO = 2;
const USUAL_SECONDS = { free_for_all: 20, knockout: 30 };
const PRESET_LOOKS = /** @type {const} */ ({
  pays: { sign: "pays", colour: "rock" },
  goesFirst: { sign: "champion", colour: "paper" },
  order: { sign: "placed", colour: "scissors" },
});

/**
 * One tap on a question opens its lobby, with the host in it.
 * @type {Screen}
 */
export async function settleScreen({ show, signal }) {
  await loadStyleSheet("tournament");
  const complaint = html("p", { class: "complaint", role: "alert" });

  /**
   * @param {{title: string, decide: string}} question
   * @returns {Promise<void>}
   */
  async function ask(question) {
    const { variant } = load("terms");
    const { code, hostToken } = await createTournament({ ...question, variant, format: "free_for_all", rounds: 1 });
    try {
      await joinTournament(code, guestName());
    } catch (error) {
      // The host's name may have been refused. The next tap opens another lobby, so this one is closed.
      updateParticipation(code, { hostToken: undefined });
      call("EndTournament", { hostToken }).catch(() => {});
      throw error;
    }
    enter(code, signal);
  }

  const presets = /** @type {Preset[]} */ (Object.keys(PRESETS)).map((preset) => {
    const { sign, colour } = PRESET_LOOKS[preset];
    const onClick = reportingTo(complaint, () => ask(PRESETS[preset]));
    const element = button(t(`settle.question.${preset}`), onClick, `choice question ${colour}`);
    element.prepend(emblem(sign, sign === "placed" ? formatNumber(1) : ""));
    return element;
  });

  const question = html("input", { required: true, maxlength: MAX_QUESTION_LENGTH, dir: "auto", enterkeyhint: "go" });
  const wanted = select({ first: t("settle.own.first"), last: t("settle.own.last") });
  const ownQuestion = form(
    t("settle.own.submit"),
    () => ask({ title: question.value, decide: wanted.value }),
    field(t("settle.own.field"), question),
    field(t("settle.own.wantedField"), wanted),
  );
  ownQuestion.classList.add("card");
  show(page(t("home.settleIt"), html("p", {}, t("settle.advice")), nameField(""), complaint, ...presets, ownQuestion));
}

/** @type {Screen} */
export async function setUpScreen({ show, signal }) {
  await loadStyleSheet("tournament");
  const terms = load("terms");
  /** @type {Format} */
  let format = "free_for_all";
  const variant = variantSelect(terms.variant);
  const rounds = countInput(USUAL_ROUNDS, MAX_ROUNDS);
  const firstTo = countInput(Math.min(terms.firstTo ?? USUAL_FIRST_TO, MAX_FIRST_TO), MAX_FIRST_TO);
  const seconds = countInput(USUAL_SECONDS[format], MAX_SECONDS);
  const rated = html("input", { type: "checkbox", checked: true });
  const madeUpNames = html("input", { type: "checkbox" });

  /** @param {Format} chosen */
  function choose(chosen) {
    if (seconds.valueAsNumber === USUAL_SECONDS[format]) {
      seconds.valueAsNumber = USUAL_SECONDS[chosen];
    }
    format = chosen;
    offer(rounds, chosen === "free_for_all");
    offer(firstTo, chosen === "knockout");
    offer(rated, chosen === "knockout");
  }

  /** @returns {Promise<void>} */
  async function submit() {
    const common = { format, variant: variant.value, turnTime: `${seconds.valueAsNumber}s` };
    const length =
      format === "knockout"
        ? { firstTo: firstTo.valueAsNumber, unrated: !rated.checked }
        : { rounds: rounds.valueAsNumber };
    try {
      const { code } = await createTournament({ ...common, ...length, madeUpNames: madeUpNames.checked });
      enter(code, signal);
    } catch (error) {
      const isClockRefused = error instanceof RpcError && error.field === "turn_time";
      throw isClockRefused ? new Complaint(t("setUp.clockTooLong")) : error;
    }
  }

  const formats = html(
    "div",
    { class: "row", role: "radiogroup", "aria-label": t("setUp.formatLabel") },
    formatChoice("free_for_all", true, choose),
    formatChoice("knockout", false, choose),
  );
  const numbers = html(
    "div",
    { class: "row numbers" },
    field(t("home.length.rounds"), rounds),
    field(t("home.length.firstTo"), firstTo),
    field(t("setUp.clockField"), seconds),
  );
  const ticks = [tick(t("setUp.ratedField"), rated), tick(t("bigScreen.makeUpNamesButton"), madeUpNames)];
  const settings = form(t("setUp.submit"), submit, formats, numbers, field(t("home.gameField"), variant), ...ticks);
  choose(format);
  show(page(t("home.holdTournament"), settings));
}

/**
 * Goes to a tournament that has just been opened, unless its host has gone somewhere else meanwhile.
 * @param {string} code
 * @param {AbortSignal} signal
 */
function enter(code, signal) {
  if (!signal.aborted) {
    navigate(`./${code}`, { replace: true });
  }
}

/**
 * Shows or hides an input with its label. A hidden one is disabled too, so that it is not validated.
 * @param {HTMLInputElement} input
 * @param {boolean} isOffered
 */
function offer(input, isOffered) {
  input.disabled = !isOffered;
  input.parentElement?.toggleAttribute("hidden", !isOffered);
}

/**
 * @param {Format} format
 * @param {boolean} checked
 * @param {(format: Format) => void} choose
 * @returns {HTMLElement}
 */
function formatChoice(format, checked, choose) {
  const input = html("input", { type: "radio", name: "format", value: format, checked });
  input.addEventListener("change", () => choose(format));
  const about = html("small", {}, t(`setUp.about.${format}`));
  const words = html("span", {}, html("strong", {}, t(`setUp.format.${format}`)), " ", about);
  return html("label", { class: "card tick format" }, input, words);
}

/**
 * @param {string} label
 * @param {HTMLInputElement} checkbox
 * @returns {HTMLElement}
 */
function tick(label, checkbox) {
  return html("label", { class: "tick" }, checkbox, html("span", {}, label));
}
