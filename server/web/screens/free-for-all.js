// A free-for-all on an entrant's phone, from its start to its end. It has the layout of a match.

import { sendSavedThrow } from "../connection/tournament.js";
import { isQuestion, isSmallGroup, missedLastRound } from "../state/free-for-all.js";
import { throwsOf } from "../state/rules.js";
import { participationIn, updateParticipation } from "../state/saved.js";
import { button, html, icon, iconButton, link, setText } from "../view/dom.js";
import { feedbackSwitches, playCue } from "../view/feedback.js";
import { RoundArena } from "../view/free-for-all.js";
import { formatNumber, sentences, t } from "../view/language.js";
import { redraw, reportingTo } from "../view/live.js";
import { ENDING_GUARD_MS, throwButton } from "../view/match.js";
import { nameTag } from "../view/names.js";
import { newsOfEnding, newsOfRound } from "../view/news.js";
import { heading } from "../view/parts.js";
import { emblem, party } from "../view/pictures.js";
import { roundTitle, shownTitle } from "../view/tournament-words.js";
import { isKeptAwake } from "../view/wake-lock.js";
import { problemInOneLine } from "../view/words.js";
import { againButton } from "./big-screen.js";
import { askToLeave } from "./entrant.js";
import { throwOfKey } from "./match.js";
import { navigate } from "./navigation.js";

/** @import { Child } from "../view/dom.js" */
/** @import { Context } from "./navigation.js" */
/** @import { Sight } from "./tournament.js" */

/**
 * @typedef {object} Player
 * @property {string} entrantToken
 * @property {boolean} isHost
 * @property {() => void} seeEveryone Shows the big screen, which has the host's controls.
 * @property {() => Promise<void>} [playAgain] Opens the next tournament. Only the host has it.
 */

export class FreeForAllScreen {
  /**
   * @param {Context} context
   * @param {Tournament} state The entrant's own view.
   * @param {Player} player
   */
  constructor(context, state, player) {
    const { signal } = context;
    this.context = context;
    this.player = player;
    /** @type {Sight} */
    this.sight = { state, isOffline: false };
    /** The last round in which the player has thrown on this screen. The state says so only a little later. */
    this.roundThrown = 0;
    this.isEndingDrawn = false;

    this.title = html("span", { dir: "auto" });
    this.subtitle = html("small");
    const everyoneLabel = t(player.isHost ? "freeForAll.hostControlsButton" : "entrant.seeEveryoneButton");
    this.everyoneButton = iconButton(everyoneLabel, "list", player.seeEveryone);
    this.scores = html("div", { class: "scores" });
    this.arena = new RoundArena(state, signal, () => this.onReveal());
    this.hint = html("p", { class: "hint", "aria-live": "polite" });
    this.arena.element.append(this.hint);
    this.headline = html("strong");
    this.detail = html("span");
    this.complaint = html("span", { class: "complaint" });
    this.commentary = html(
      "p",
      { class: "told", role: "status" },
      this.headline,
      " ",
      this.detail,
      " ",
      this.complaint,
    );
    this.throwButtons = throwsOf(state.variant).map((thrown) => throwButton(thrown, () => this.throw(thrown)));
    this.controls = html("div", { class: `controls throws of-${this.throwButtons.length}` }, ...this.throwButtons);
    this.element = this.layOut();

    addEventListener("keydown", (event) => this.throw(throwOfKey(event, state.variant)), { signal });
    if (participationIn(state.code).unsent) {
      this.sendThrow();
    }
  }

  /** @param {Sight} sight */
  update(sight) {
    if (sight.state.yourTurn && sight.state.round !== this.sight.state.round) {
      playCue("start");
    }
    this.sight = sight;
    this.draw();
    // The screen is shown only once it has its words, so that a screen reader has a heading to say.
    if (!this.element.isConnected) {
      this.context.show(this.element);
    }
  }

  /**
   * @private
   * @returns {Entrant}
   */
  get me() {
    const { entrants = [] } = this.sight.state;
    return entrants[0];
  }

  /**
   * @private
   * @returns {HTMLElement}
   */
  layOut() {
    const leaveButton = iconButton(t("button.leave"), "close", () => this.leave());
    const title = heading(this.title, " ", this.subtitle);
    const header = html("header", { class: "bar" }, leaveButton, title, ...feedbackSwitches(), this.everyoneButton);
    const parts = [header, this.scores, this.arena.element, this.commentary, this.controls];
    return html("div", { class: "match all-at-once" }, ...parts);
  }

  /**
   * @private
   * @returns {boolean}
   */
  canThrow() {
    const { yourTurn, round } = this.sight.state;
    return Boolean(yourTurn) && round !== this.roundThrown && !this.arena.isShaking;
  }

  /**
   * The throw is saved before it is sent, so that it outlives a reload.
   * @private
   * @param {Throw | undefined} thrown
   */
  throw(thrown) {
    const { code, round } = this.sight.state;
    if (!thrown || !round || !this.canThrow()) {
      return;
    }
    playCue("throw");
    setText(this.complaint, "");
    // Another tab may have thrown in this round already, and the first throw is the one that counts.
    if (participationIn(code).unsent?.round !== round) {
      updateParticipation(code, { unsent: { round, throw: thrown } });
    }
    this.sendThrow();
    this.draw();
  }

  /**
   * @private
   * @returns {Promise<void>}
   */
  async sendThrow() {
    const { code } = this.sight.state;
    const round = participationIn(code).unsent?.round ?? 0;
    this.roundThrown = round;
    try {
      await sendSavedThrow(code, this.context.signal);
    } catch (error) {
      setText(this.complaint, problemInOneLine(error));
      if (this.roundThrown === round) {
        this.roundThrown = 0;
      }
    }
    this.draw();
  }

  /** @private */
  leave() {
    if (this.sight.state.phase === "finished" || this.me.withdrawn) {
      navigate("./");
    } else {
      const { entrantToken, isHost, seeEveryone } = this.player;
      const controls = isHost && button(t("freeForAll.hostControlsButton"), seeEveryone);
      askToLeave(entrantToken, this.complaint, t("freeForAll.leaveAdvice"), controls);
    }
  }

  /** @private */
  onReveal() {
    const { state } = this.sight;
    if (state.phase === "finished" && newsOfEnding(state, this.me).sign === "champion") {
      playCue("champion");
    } else if (this.me.lastGain !== undefined) {
      playCue(this.me.lastGain > 0 ? "win" : "loss");
    }
    this.draw();
  }

  /** @private */
  draw() {
    const { me } = this;
    const { state, everyone } = this.sight;
    const mayShow = this.arena.admit(state);
    for (const element of this.throwButtons) {
      element.setAttribute("aria-disabled", String(!this.canThrow()));
    }
    if (!mayShow) {
      return;
    }
    const isOver = state.phase === "finished";
    const round = isOver ? "" : roundTitle(state);
    const title = shownTitle(state) ?? (round || t("tournament.title"));
    setText(this.title, title);
    setText(this.subtitle, title === round ? "" : round);
    this.everyoneButton.hidden = this.canThrow() && !this.player.isHost;

    this.drawScores();
    this.arena.draw(state, { me, group: isSmallGroup(state) ? everyone : undefined });
    setText(this.hint, this.hintText());
    const hasThrown = me.hasThrown || this.roundThrown === state.round;
    const { headline, detail } = isOver ? newsOfEnding(state, me) : newsOfRound(state, me, hasThrown);
    setText(this.headline, headline);
    setText(this.detail, detail);
    if (isOver || me.withdrawn) {
      redraw(this.controls, isOver, () => this.waysToGoOn());
    }
    if (isOver && !this.isEndingDrawn) {
      this.drawSign();
    }
  }

  /**
   * Among friends who settle a question, only the name matters.
   * @private
   */
  drawScores() {
    const { state } = this.sight;
    const { name, place, points = 0 } = this.me;
    const hasPoints = !isQuestion(state);
    const placing = t("freeForAll.placeAmong", { place, total: state.entrantCount });
    redraw(this.scores, [name, placing, points], () => [
      html("p", { class: "player" }, html("span", {}, nameTag(name), " ", hasPoints && html("small", {}, placing))),
      hasPoints && html("p", { class: "player points" }, icon("star"), t("freeForAll.points", { count: points })),
    ]);
  }

  /**
   * @private
   * @returns {string}
   */
  hintText() {
    const { state, isOffline } = this.sight;
    if (isOffline) {
      return sentences(t("match.offline"), participationIn(state.code).unsent && t("match.throwSaved"));
    }
    const isAtRisk = state.phase === "playing" && !this.me.withdrawn && !isKeptAwake();
    const isTimeToSay = !state.round && (!state.lastRound || missedLastRound(this.me));
    return isAtRisk && isTimeToSay ? t("tournament.keepScreenOn") : "";
  }

  /**
   * Shows how it ended for the player, by a sign and the arena's colour.
   * @private
   */
  drawSign() {
    const { state } = this.sight;
    const { sign } = newsOfEnding(state, this.me);
    this.isEndingDrawn = true;
    this.element.classList.add("over");
    this.arena.element.classList.add(`is-${sign}`);
    if (state.lastRound) {
      this.arena.figure.before(emblem(sign, sign === "placed" ? formatNumber(this.me.place ?? 0) : ""));
    }
    if (sign === "champion") {
      this.arena.element.append(party());
    }
  }

  /**
   * The buttons that replace the throws. They ignore taps at first, since one may be meant for a throw.
   * @private
   * @returns {Child[]}
   */
  waysToGoOn() {
    const { state } = this.sight;
    const { playAgain, seeEveryone } = this.player;
    this.everyoneButton.remove();
    this.controls.className = "controls offering";
    this.controls.setAttribute("aria-busy", "true");
    setTimeout(() => this.controls.removeAttribute("aria-busy"), ENDING_GUARD_MS);
    return [
      state.phase === "finished" && playAgain && againButton(state, reportingTo(this.complaint, playAgain)),
      button(t("entrant.seeEveryoneButton"), seeEveryone),
      link(t("button.home"), "./"),
    ];
  }
}
