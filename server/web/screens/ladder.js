// The bots as a ladder to climb, and what a match against one of them did for the player.

import { refreshAccountLadder } from "../connection/ladder.js";
import { call, offers } from "../connection/rpc.js";
import { habitIn } from "../state/habit.js";
import { chosenTerms, historyFor, LADDER, roundsInHistory, rungOf, starsAt, starsFor } from "../state/progress.js";
import { roundsIn } from "../state/rules.js";
import { load } from "../state/saved.js";
import { button, html, loadStyleSheet } from "../view/dom.js";
import { face } from "../view/faces.js";
import { hintAbout, stars } from "../view/ladder.js";
import { sentences, t } from "../view/language.js";
import { card, page, storageWarning } from "../view/parts.js";
import { botId, botName, botText, describeHabit, describeMemory, describeTerms } from "../view/words.js";
import { startMatch } from "./navigation.js";
import { unfinishedMatchLinks } from "./unfinished.js";

/** @import { Debrief } from "../view/match.js" */
/** @import { Context, Screen } from "./navigation.js" */

/** The groups in which the bots are listed. */
const LEVELS = /** @type {const} */ (["easy", "medium", "hard", "luck"]);

/** @type {Screen} */
export async function ladderScreen(context) {
  const { show, signal, server } = context;
  const [{ bots }, ladder] = await Promise.all([call("ListBots", {}, { signal }), ladderCard(context)]);
  // A name with a colon, such as "script:LETTERS", needs an argument that this screen cannot ask for.
  const offered = bots.filter((bot) => !bot.name.includes(":") && isOffered(rungOf(bot.name), server));
  const sections = [];
  for (const level of LEVELS) {
    const buttons = offered.filter((bot) => bot.difficulty === level).map((bot) => botButton(bot.name, server));
    if (buttons.length > 0) {
      const grid = html("div", { class: "grid" }, ...buttons);
      sections.push(html("section", { class: "stack" }, html("h2", {}, t(`ladder.level.${level}`)), grid));
    }
  }

  const terms = load("terms");
  const isAutomatic = !terms.rounds && !terms.firstTo;
  const termsInWords = isAutomatic ? t(`terms.automatic.${terms.variant ?? "classic"}`) : describeTerms(terms);
  const changeLink = html("a", { href: "./" }, t("ladder.changeLengthLink"));
  const anyBot = html("p", { class: "quiet" }, t("ladder.orPickAny"), html("br"), termsInWords, " · ", changeLink);
  show(page(t("ladder.title"), storageWarning(), ...unfinishedMatchLinks(signal), ladder, anyBot, ...sections));
}

/**
 * @param {Context} context
 * @returns {Promise<HTMLElement>} How far the player has climbed, and a button for the next rung.
 */
export async function ladderCard({ signal, server }) {
  await Promise.all([refreshAccountLadder(signal), loadStyleSheet("ladder")]);
  const rungs = LADDER.filter((rung) => isOffered(rung, server));
  const next = nextRung(server);
  const beaten = rungs.filter((rung) => starsAt(rung) > 0);
  const title = t("ladder.climbed", { count: beaten.length, total: rungs.length });
  const steps = rungs.map((rung, index) => step(rung, index, rung === next));
  const staircase = html("div", { class: "staircase", "aria-hidden": "true" }, ...steps);
  if (!next) {
    return card(title, staircase, html("p", {}, t("ladder.allBeaten")));
  }
  const advice = sentences(t("ladder.howToBeat", { count: next.rounds }), t("ladder.howToEarnStars"));
  return card(title, staircase, nextButton(next, { variant: load("terms").variant }), html("p", {}, advice));
}

/**
 * What to tell the player at the end of a match against a bot, once the match is in the saved progress.
 * @param {Started} started
 * @param {Finished} finished
 * @param {ServerInfo} server
 * @returns {Promise<Debrief>}
 */
export async function debrief({ opponentName, variant }, finished, server) {
  await loadStyleSheet("ladder");
  const history = historyFor(opponentName, variant);
  const found = habitIn(history, variant);
  const hasEarlierRounds = roundsInHistory(history) > roundsIn(finished.score);
  const habit = found && sentences(describeHabit(found), hasEarlierRounds && t("bot.countsEarlierMatches"));
  if (finished.outcome === "loss") {
    return { habit, hint: hintAbout(botId(opponentName)) };
  }
  const rung = rungOf(opponentName);
  if (!rung) {
    return { habit };
  }
  const options = { variant, replace: true };
  const earned = starsFor(finished, rung);
  if (earned > 0) {
    const next = nextRung(server);
    const news = next ? t("ladder.youBeat", { name: botName(rung.name) }) : t("ladder.allBeaten");
    return { habit, news, stars: stars(earned), offer: next && nextButton(next, options) };
  }
  if (finished.outcome === "win" && starsAt(rung) === 0) {
    const length = { count: rung.rounds };
    const offer = rungButton(t("ladder.playLongerButton", length), rung, options);
    return { habit, news: t("ladder.tooShort", length), offer };
  }
  return { habit };
}

/**
 * @param {Rung | undefined} rung
 * @param {ServerInfo} server
 * @returns {boolean} Whether the server lets anyone play this bot.
 */
function isOffered(rung, server) {
  return !rung?.heavy || offers(server, "heavy_bots");
}

/**
 * @param {ServerInfo} server
 * @returns {Rung | undefined} The lowest rung that has not been beaten.
 */
function nextRung(server) {
  return LADDER.find((rung) => starsAt(rung) === 0 && isOffered(rung, server));
}

/**
 * One bot on its step of the staircase, with the stars that were won from it.
 * @param {Rung} rung
 * @param {number} height
 * @param {boolean} isNext
 * @returns {HTMLElement}
 */
function step(rung, height, isNext) {
  const earned = starsAt(rung);
  const className = isNext ? "step next" : `step ${earned > 0 ? "beaten" : "ahead"}`;
  const picture = face(rung.name, isNext ? "eager" : "calm");
  return html("div", { class: className, "--height": height }, picture, html("div", {}, earned > 0 && stars(earned)));
}

/**
 * @param {Rung} rung
 * @param {{variant?: Variant, replace?: boolean}} options
 * @returns {HTMLElement}
 */
function nextButton(rung, options) {
  const element = rungButton(t("ladder.nextButton", { name: botName(rung.name) }), rung, options);
  element.prepend(face(rung.name, "eager"));
  return element;
}

/**
 * A button that plays a rung (one bot on the ladder) for the rounds needed to beat it, whatever
 * length the player has chosen.
 * @param {string} label
 * @param {Rung} rung
 * @param {{variant?: Variant, replace?: boolean}} options
 * @returns {HTMLElement}
 */
function rungButton(label, { name, rounds }, { variant, replace }) {
  return button(label, () => startMatch({ variant, rounds, bot: { name } }, { replace }), "primary");
}

/**
 * @param {string} name
 * @param {ServerInfo} server
 * @returns {HTMLElement}
 */
function botButton(name, server) {
  const rung = rungOf(name);
  const terms = chosenTerms(rung);
  const memory = describeMemory(roundsInHistory(historyFor(name, terms.variant)));
  const isNext = rung && rung === nextRung(server);
  return html(
    "button",
    { type: "button", class: "button opponent", onclick: () => startMatch({ ...terms, bot: { name } }) },
    face(name),
    html("span", {}, botName(name), " ", html("small", {}, sentences(botText(name, "about"), memory))),
    rung && stars(starsAt(rung)),
    isNext && html("span", { class: "next" }, t("ladder.nextBadge")),
  );
}
