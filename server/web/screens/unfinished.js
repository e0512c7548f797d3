// The links back to unfinished matches, on the home screen and the ladder, and the results of those that ended unseen.

import { call, reasonOf } from "../connection/rpc.js";
import { isChallenge } from "../state/match.js";
import { record } from "../state/progress.js";
import { canGoBackTo, load, markSeatUnknown, updateSeat } from "../state/saved.js";
import { html, icon } from "../view/dom.js";
import { t } from "../view/language.js";
import { OUTCOME_ICONS } from "../view/match.js";
import { botName, shownName } from "../view/words.js";

const MAX_LINKS = 3;

/**
 * Each link is shown at once, and is brought up to date when the server has said how its match stands. A seat that
 * the server did not know last time is asked about too, and gets its link back only if the server now does.
 * @param {AbortSignal} signal
 * @returns {HTMLElement[]}
 */
export function unfinishedMatchLinks(signal) {
  const seats = load("seats").filter(canGoBackTo);
  const known = seats.filter((seat) => !seat.unknownSince).slice(0, MAX_LINKS);
  const unknown = seats.filter((seat) => seat.unknownSince).slice(0, MAX_LINKS);
  return [...known, ...unknown].map((seat) => {
    const element = html("div", { "aria-live": "polite", hidden: unknown.includes(seat) }, unfinishedLink(seat));
    bringUpToDate(element, seat, signal);
    return element;
  });
}

/**
 * A large link back to something that the player has left.
 * @param {string} label
 * @param {string} href
 * @param {(string | undefined)[]} notes Each has a line of its own. One that is missing is left out.
 * @returns {HTMLElement}
 */
export function returnLink(label, href, ...notes) {
  const lines = notes.flatMap((note) => (note ? [" ", html("small", {}, note)] : []));
  const words = html("span", {}, label, ...lines);
  return html("a", { class: "button choice spock", href }, icon("next"), words);
}

/**
 * @param {Seat} seat
 * @param {string} [note]
 * @returns {HTMLElement}
 */
function unfinishedLink(seat, note) {
  const label = seat.opponent ? t("home.backToMatch", { name: opponentOf(seat) }) : t("home.backToInvitation");
  // Several invitations and challenges can be open at once. Each one's code ends the link that was sent.
  const needsCode = !seat.opponent || isChallenge(seat.start);
  const code = needsCode && seat.code ? t("home.code", { code: seat.code }) : undefined;
  return returnLink(label, `./#match/${seat.id}`, note, code);
}

/**
 * @param {Seat} seat
 * @param {Finished} finished
 * @returns {HTMLElement} A link to the match's ending, in the colour of its outcome.
 */
function resultLink(seat, { outcome, reason, score }) {
  if (!seat.opponent) {
    return html("p", { class: "advice" }, t("home.missed.nobodyCame"));
  }
  const result = t(`home.missed.${reason === "abandoned" ? "calledOff" : outcome}`, { name: opponentOf(seat) });
  const words = html("span", {}, result, " ", html("small", {}, t("match.score", score)));
  const attributes = { class: `button choice ${outcome}`, href: `./#match/${seat.id}` };
  return html("a", attributes, icon(OUTCOME_ICONS[outcome]), words);
}

/**
 * @param {Seat} seat
 * @returns {string}
 */
function opponentOf({ opponent = "", start }) {
  return start.bot ? botName(opponent) : shownName(opponent);
}

/**
 * Adds to the saved progress whatever was played while the page was closed. A match that has ended is marked as
 * over, so its result is shown this once.
 * @param {HTMLElement} element What holds the link to the seat.
 * @param {Seat} savedSeat
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function bringUpToDate(element, savedSeat, signal) {
  const afterRound = (savedSeat.open?.round ?? 1) - 1;
  let state;
  try {
    ({ state } = await call("GetMatch", { token: savedSeat.token, afterRound }, { signal }));
  } catch (error) {
    if (reasonOf(error) === "UNKNOWN_TOKEN") {
      markSeatUnknown(savedSeat.id);
      element.remove();
    }
    return;
  }
  if (savedSeat.unknownSince) {
    updateSeat(savedSeat.id, { unknownSince: undefined });
    element.hidden = false;
  }
  const seat = { ...savedSeat, opponent: state.started?.opponentName, code: state.waiting?.code ?? savedSeat.code };
  record(seat, state);
  if (state.finished) {
    updateSeat(seat.id, { over: true });
    if (seat.start.bot) {
      // Such a match ended only because the player left it, which is no news.
      element.remove();
    } else {
      element.replaceChildren(resultLink(seat, state.finished));
    }
  } else if (state.started && !seat.start.bot) {
    element.replaceChildren(unfinishedLink(seat, state.accepted ? undefined : t("home.yourTurn")));
  } else if (seat.code !== savedSeat.code) {
    element.replaceChildren(unfinishedLink(seat));
  }
}
