// What an entrant sees in the lobby, between a knock-out's matches, and once they are out.

import { call, offers } from "../connection/rpc.js";
import { lastPairing } from "../state/bracket.js";
import { isQuestion } from "../state/free-for-all.js";
import { button, html, icon, link, setText } from "../view/dom.js";
import { playCue } from "../view/feedback.js";
import { t } from "../view/language.js";
import { Countdown, redraw, reportingTo } from "../view/live.js";
import { newsWhileWaiting } from "../view/news.js";
import { dismissButton, notice, openDialog } from "../view/parts.js";
import { picture, writeSeconds } from "../view/pictures.js";
import { shownTitle } from "../view/tournament-words.js";
import { isKeptAwake } from "../view/wake-lock.js";
import { formatTimeLeft, shownName } from "../view/words.js";

/** @import { Child } from "../view/dom.js" */
/** @import { Context } from "./navigation.js" */
/** @import { Sight } from "./tournament.js" */

/**
 * @typedef {object} Pastimes What the entrant can do meanwhile.
 * @property {(pairing: Pairing) => void} watch
 * @property {() => void} playBot
 * @property {() => void} seeEveryone
 */

export class EntrantScreen {
  /**
   * @param {Context} context
   * @param {string} entrantToken
   * @param {Pastimes} pastimes
   */
  constructor(context, entrantToken, pastimes) {
    this.context = context;
    /**
     * The match that the Watch button shows.
     * @type {Pairing | undefined}
     */
    this.toWatch = undefined;

    this.picture = html("div");
    this.title = html("p", { class: "count", dir: "auto" });
    this.status = html("p", { role: "status" });
    this.timer = html("p", { class: "count", role: "timer" });
    this.keepOnAdvice = html("p", { class: "advice keep-on" }, icon("asleep"), t("tournament.keepScreenOn"));
    const complaint = html("p", { class: "complaint", role: "alert" });
    this.watchButton = button("", () => this.toWatch && pastimes.watch(this.toWatch), "primary");
    this.playBotButton = button(t("home.playComputer"), pastimes.playBot);
    this.everyoneButton = button(t("entrant.seeEveryoneButton"), pastimes.seeEveryone);
    this.leaveButton = button(t("button.leave"), () => askToLeave(entrantToken, complaint));
    this.homeLink = link(t("button.home"), "./");
    const words = [this.title, this.status, this.timer, this.keepOnAdvice, complaint];
    const controls = [this.watchButton, this.playBotButton, this.everyoneButton, this.leaveButton, this.homeLink];
    this.element = notice(this.picture, "", ...words, ...controls);
    this.heading = /** @type {HTMLElement} */ (this.element.querySelector("h1"));
    this.countdown = new Countdown(context.signal, (milliseconds) => this.drawCountdown(milliseconds));
  }

  /** @param {Sight} sight */
  update({ state }) {
    const { phase, entrants = [] } = state;
    const [me] = entrants;
    const { sign, headline, detail } = newsWhileWaiting(state, me);
    redraw(this.picture, sign, () => {
      if (sign === "countdown") {
        playCue("start");
      }
      return [picture(sign)];
    });
    setText(this.heading, headline);
    setText(this.title, shownTitle(state) ?? "");
    this.title.hidden = phase !== "open" || !state.title;
    redraw(this.status, [headline, detail], () => [html("span", { class: "unseen" }, headline), " ", detail]);
    const startsIn = lastPairing(state)?.startsIn;
    this.countdown.set(state, startsIn);

    const isOver = phase === "finished";
    const isCalled = startsIn !== undefined;
    this.toWatch = state.toWatch;
    const { playerOne = "", playerTwo = "", watchCode } = state.toWatch ?? {};
    setText(this.watchButton, t("entrant.watchButton", { first: shownName(playerOne), second: shownName(playerTwo) }));
    this.watchButton.hidden = isOver || isCalled || !watchCode;

    const { server } = this.context;
    const hasBots = offers(server, "rooms") && (!server.invitationOnly || server.botsAllowed);
    this.playBotButton.hidden = isOver || isCalled || !hasBots || isQuestion(state);
    this.everyoneButton.hidden = isCalled;

    // The home screen would not open an entrant's next match, so only those who are out are led there.
    const isOut = Boolean(isOver || me.place || me.withdrawn);
    this.homeLink.hidden = !isOut;
    this.leaveButton.hidden = isOut;
    this.keepOnAdvice.hidden = isOut || isCalled || isKeptAwake();

    // The screen is shown only once it has its words, so that a screen reader has a heading to say.
    if (!this.element.isConnected) {
      this.context.show(this.element);
    }
  }

  /**
   * @private
   * @param {number} [milliseconds]
   */
  drawCountdown(milliseconds) {
    this.timer.hidden = milliseconds === undefined;
    setText(this.timer, t("entrant.startsIn", { time: formatTimeLeft(milliseconds ?? 0) }));
    writeSeconds(this.picture, milliseconds);
  }
}

/**
 * @param {string} entrantToken
 * @param {HTMLElement} complaint Where it says why, if the call fails.
 * @param {string} [advice]
 * @param {Child} [otherWay] A button for what the player may want instead.
 */
export function askToLeave(entrantToken, complaint, advice, otherWay) {
  const leave = reportingTo(complaint, () => call("LeaveTournament", { entrantToken }));
  openDialog(
    t("entrant.leaveTitle"),
    advice && html("p", {}, advice),
    dismissButton(t("button.stay"), "primary"),
    otherWay,
    button(t("button.leaveNow"), leave),
  );
}
