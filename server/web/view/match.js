// Draws a match's state. A new round is held back while the hands shake, and is then revealed.

import { hasThrown, isCaughtUp, isChallenge, lastRoundOf, mayThrow } from "../state/match.js";
import { rungOf } from "../state/progress.js";
import { roundsIn, throwsOf } from "../state/rules.js";
import { button, html, icon, iconButton, link, setChildren, setText } from "./dom.js";
import { MOOD_AFTER } from "./faces.js";
import { feedbackSwitches, playCue } from "./feedback.js";
import { handIcon } from "./hands.js";
import { formatNumber, sentences, t } from "./language.js";
import { heading } from "./parts.js";
import { Stage } from "./stage.js";
import {
  botId,
  botName,
  botText,
  describeEarlyEnding,
  describeForecast,
  describeForecasts,
  describeMemory,
  describeTerms,
  describeThrows,
  formatTimeLeft,
  matchVerdict,
  playerName,
  roundVerdict,
  shownName,
  UNNAMED_GUEST,
} from "./words.js";

/** @import { Sides } from "./words.js" */

/**
 * @typedef {object} Debrief What is added to the ending of a match against a bot.
 * @property {string} [news] What the match did for the player's place on the ladder.
 * @property {HTMLElement} [offer] A button for the next match on the ladder.
 * @property {HTMLElement} [stars] The stars that the match earned.
 * @property {HTMLElement} [hint] A hint at the bot's habit.
 * @property {string} [habit] The player's own habit.
 */

/**
 * @typedef {object} MatchActions What the view's buttons do.
 * @property {(thrown: Throw) => void} throw
 * @property {() => void} leave
 * @property {() => void} showHelp
 * @property {() => void} playAgain
 * @property {(finished: Finished) => Promise<Debrief>} debrief
 * @property {() => void} [backToTournament] Set only when the match is shown within a tournament.
 */

/**
 * How long stage.css shakes the fists before a reveal. No throw is taken during it, so a double tap
 * throws once.
 */
export const SHAKE_MS = 600;
/** The ending's buttons ignore taps for this long, since a tap meant for a throw could land on one. */
export const ENDING_GUARD_MS = 500;
const CLOCK_TICK_MS = 250;
const CLOCK_SHOWN_BELOW_MS = 120_000;
const CLOCK_URGENT_BELOW_MS = 10_000;
const MAX_ROUNDS_SHOWN = 12;
export const OUTCOME_ICONS = /** @type {const} */ ({ win: "check", loss: "close", draw: "equal" });

/** One side's name and wins, with a note such as "Thinking…". */
export class PlayerCard {
  /**
   * @param {"mine" | "theirs"} side
   * @param {string} name
   */
  constructor(side, name) {
    this.note = html("small");
    this.wins = html("b");
    const label = html("span", {}, html("bdi", { title: name }, name), " ", this.note);
    this.element = html("p", { class: `player ${side}` }, label, " ", this.wins);
  }

  /**
   * @param {number} wins
   * @param {string} [note]
   */
  update(wins, note = "") {
    setText(this.wins, formatNumber(wins));
    setText(this.note, note);
  }
}

/**
 * @param {Throw} thrown
 * @param {(event: MouseEvent) => void} onclick
 * @returns {HTMLElement}
 */
export function throwButton(thrown, onclick) {
  const label = html("span", {}, t(`throw.${thrown}`));
  return html("button", { type: "button", class: `button throw ${thrown}`, onclick }, handIcon(thrown, ""), label);
}

export class MatchView {
  /**
   * @param {MatchState} state
   * @param {Started} started
   * @param {{seat?: Seat, stageName?: string, actions: MatchActions, signal: AbortSignal}} options A watcher has no
   * seat. A knock-out's match has a `stageName`, such as "Final".
   */
  constructor(state, started, { seat, stageName, actions, signal }) {
    this.state = state;
    this.started = started;
    this.stageName = stageName;
    this.actions = actions;
    this.signal = signal;
    // A watcher has no seat to tell by, but no account may have a bot's name.
    const hasBotsName = !started.opponentIsGuest && botText(started.opponentName, "name");
    this.againstBot = Boolean(seat ? seat.start.bot : hasBotsName);
    this.botLearns = this.againstBot && Boolean(rungOf(started.opponentName)?.learns);
    this.roundsBotRemembers = seat?.remembered;
    /** @type {Sides} */
    this.sides = {
      mine: shownName(started.playerName),
      theirs: this.againstBot ? botName(started.opponentName) : shownName(started.opponentName),
      watched: !seat,
    };
    /** The rounds up to this one need no shake: they have had it, or were played before the page opened. */
    this.lastRoundRevealed = started.roundsPlayed ?? 0;
    /** @type {number | undefined} */
    this.lastRoundDrawn = undefined;
    this.isShaking = false;
    this.isEndingDrawn = false;

    this.stage = new Stage(this.againstBot ? botId(started.opponentName) : undefined, signal);
    this.myCard = new PlayerCard("mine", this.myLabel());
    const theirLabel = this.againstBot ? this.sides.theirs : this.label(started.opponentName, started.opponentIsGuest);
    this.theirCard = new PlayerCard("theirs", theirLabel);
    this.title = html("span");
    this.clock = html("span", { class: "clock", role: "timer", "aria-label": t("match.clockLabel") });
    this.proof = html("p", { class: "proof", hidden: true }, icon("shield"), t("match.noPeeking"));
    this.hint = html("p", { class: "hint", "aria-live": "polite" });
    this.arena = html("div", { class: "arena" }, this.stage.element, this.clock, this.proof, this.hint);
    this.headline = html("strong");
    this.detail = html("span");
    const chant = html("strong", { class: "chant", "aria-hidden": "true" }, t("game.chant"));
    this.commentary = html("p", { class: "told", role: "status" }, chant, this.headline, " ", this.detail);
    this.history = html("ol", { class: "history", "aria-label": t("match.historyLabel") });
    this.throwButtons = seat ? throwsOf(started.variant).map((thrown) => this.guardedThrowButton(thrown)) : [];
    this.controls = html("div", { class: `controls throws of-${this.throwButtons.length}` }, ...this.throwButtons);
    this.rematchButton = button(
      t(this.againstBot ? "button.playAgain" : "match.rematchButton"),
      actions.playAgain,
      "primary",
    );
    this.element = this.layOut();

    const ticker = setInterval(() => this.drawOverlays(), CLOCK_TICK_MS);
    signal.addEventListener("abort", () => clearInterval(ticker));
  }

  /** @param {MatchState} state */
  update(state) {
    this.state = state;
    if (this.isShaking || !isCaughtUp(state)) {
      return;
    }
    if (roundsIn(state.score) > this.lastRoundRevealed) {
      this.startShake();
    } else {
      this.draw();
    }
  }

  /**
   * Makes the player's throw, if one may be made now.
   * @param {Throw} thrown
   */
  throw(thrown) {
    if (this.canThrow()) {
      playCue("throw");
      this.actions.throw(thrown);
    }
  }

  /**
   * @private
   * @returns {boolean}
   */
  canThrow() {
    return !this.sides.watched && !this.isShaking && mayThrow(this.state, this.againstBot);
  }

  /**
   * @private
   * @returns {string}
   */
  myLabel() {
    const name = this.started.playerName;
    if (this.sides.watched) {
      return this.label(name, this.started.playerIsGuest);
    }
    return name === UNNAMED_GUEST ? t("name.you") : shownName(name);
  }

  /**
   * A tournament's guests are not marked: nearly all of its entrants are guests, and no two have the same name.
   * @private
   * @param {string} name
   * @param {boolean} [isGuest]
   * @returns {string}
   */
  label(name, isGuest) {
    return playerName(name, isGuest && !this.stageName);
  }

  /**
   * @private
   * @returns {HTMLElement}
   */
  layOut() {
    const { firstTo } = this.started;
    const winsNeeded = firstTo ? html("small", {}, describeTerms({ firstTo })) : undefined;
    const stage = this.stageName ? [html("b", { class: "stage-name" }, this.stageName), " "] : [];
    const header = html(
      "header",
      { class: "bar" },
      iconButton(t("button.leave"), "close", this.actions.leave),
      heading(...stage, this.title, " ", winsNeeded),
      ...feedbackSwitches(),
      iconButton(t("button.help"), "help", this.actions.showHelp),
    );
    return html(
      "div",
      { class: this.sides.watched ? "match watched" : "match" },
      header,
      html("div", { class: "scores" }, this.myCard.element, this.theirCard.element),
      this.arena,
      this.commentary,
      this.history,
      this.controls,
    );
  }

  /**
   * A tap throws only if its round was open when the finger came down, so a slow tap cannot land in the next round.
   * @private
   * @param {Throw} thrown
   * @returns {HTMLElement}
   */
  guardedThrowButton(thrown) {
    /** @type {{round: number, couldThrow: boolean} | undefined} */
    let press;
    const element = throwButton(thrown, (event) => {
      const isFromKeyboard = event.detail === 0;
      const isMistimed = press && (!press.couldThrow || press.round !== this.state.open.round);
      if (isFromKeyboard || !isMistimed) {
        this.throw(thrown);
      }
      press = undefined;
    });
    element.addEventListener("pointerdown", () => {
      press = { round: this.state.open.round, couldThrow: this.canThrow() };
    });
    return element;
  }

  /**
   * Shakes both fists, which delays the reveal of a new round.
   * @private
   */
  startShake() {
    this.isShaking = true;
    this.stage.shake();
    playCue("shake");
    this.say("", "");
    this.drawControls();
    setTimeout(() => this.endShake(), SHAKE_MS);
  }

  /** @private */
  endShake() {
    const { fault, finished, rounds, score } = this.state;
    if (this.signal.aborted || fault) {
      return;
    }
    this.isShaking = false;
    this.lastRoundRevealed = roundsIn(score);
    // A won match has a fanfare of its own, which takes the place of the round's sound.
    if (finished?.outcome !== "win") {
      playCue(rounds[rounds.length - 1].outcome);
    }
    this.draw();
  }

  /** @private */
  draw() {
    this.drawRounds();
    this.drawCommentary();
    this.drawTitle();
    this.drawPlayers();
    if (this.state.finished && !this.isEndingDrawn) {
      this.drawEnding(this.state.finished);
    }
    this.drawControls();
    this.drawOverlays();
  }

  /**
   * @private
   * @returns {boolean} Whether the player has thrown, and waits for the opponent.
   */
  isWaiting() {
    return hasThrown(this.state) && !this.sides.watched && !this.state.finished;
  }

  /**
   * Draws the two big hands and the row of finished rounds.
   * @private
   */
  drawRounds() {
    const { rounds, score, open, finished } = this.state;
    const lastRound = lastRoundOf(this.state);
    if (!lastRound || this.isWaiting()) {
      // The player's unrevealed throw is drawn as a fist, since the opponent may be looking at this
      // screen.
      this.stage.rest(!finished && hasThrown(this.state), !finished && Boolean(open.locked));
    } else if (this.lastRoundDrawn !== lastRound.number) {
      this.stage.reveal(lastRound);
      if (this.botLearns) {
        this.stage.showForecast(lastRound);
      }
    }
    if (this.lastRoundDrawn !== roundsIn(score)) {
      const chips = rounds.slice(-MAX_ROUNDS_SHOWN).map((round) => roundChip(round, this.sides));
      setChildren(this.history, ...chips);
      this.lastRoundDrawn = roundsIn(score);
    }
  }

  /** @private */
  drawCommentary() {
    const { sides } = this;
    const { score, open, finished } = this.state;
    const opponent = { name: sides.theirs };
    const lastRound = lastRoundOf(this.state);
    const lastThrows = lastRound ? describeThrows(lastRound.yours, lastRound.theirs) : "";
    const forecast = this.botLearns && lastRound ? describeForecast(lastRound) : "";
    const spokenOnly = t("match.spokenScore", score);
    if (finished) {
      const earlyEnding = describeEarlyEnding(finished, sides);
      const more = earlyEnding ? { spokenOnly } : { forecast, spokenOnly };
      this.say(matchVerdict(finished, sides), earlyEnding ?? lastThrows, more);
    } else if (this.isWaiting()) {
      const mayLeave = isChallenge(this.started) && t("challenge.comeBackAdvice");
      this.say(t("match.youAreReady"), open.locked ? "" : sentences(t("match.waitingFor", opponent), mayLeave));
    } else if (lastRound) {
      this.say(lastThrows, roundVerdict(lastRound.outcome, sides), { forecast, spokenOnly });
    } else if (sides.watched) {
      this.say(t("match.watcherStart"), "");
    } else {
      const memory = describeMemory(this.roundsBotRemembers);
      this.say(t("match.pickThrow"), sentences(t("match.youArePlaying", opponent), memory));
    }
  }

  /**
   * Sets the commentary, which a screen reader says whenever it changes.
   * @private
   * @param {string} headline
   * @param {string} detail
   * @param {{forecast?: string, spokenOnly?: string}} [more] What a bot expected, and words for a screen reader alone.
   */
  say(headline, detail, { forecast = "", spokenOnly = "" } = {}) {
    setText(this.headline, headline);
    if (this.detail.textContent !== `${detail} ${forecast} ${spokenOnly}`) {
      const forecastLine = html("span", { class: "forecast" }, forecast);
      setChildren(this.detail, detail, " ", forecastLine, " ", html("span", { class: "unseen" }, spokenOnly));
    }
  }

  /** @private */
  drawTitle() {
    const { open, finished } = this.state;
    const { rounds } = this.started;
    const roundTitle = t(rounds ? "match.roundOfTitle" : "match.roundTitle", { round: open.round, rounds });
    setText(this.title, finished ? t("match.overTitle") : roundTitle);
  }

  /** @private */
  drawPlayers() {
    const { score, open, finished, status } = this.state;
    if (finished) {
      this.myCard.update(score.wins, finished.outcome === "win" ? t("match.player.winner") : "");
      this.theirCard.update(score.losses, finished.outcome === "loss" ? t("match.player.winner") : "");
    } else {
      this.myCard.update(score.wins, turnNote(hasThrown(this.state), status.playerAway));
      this.theirCard.update(score.losses, turnNote(Boolean(open.locked), status.opponentAway));
    }
  }

  /**
   * The buttons get `aria-disabled`, because `disabled` would take the keyboard's focus away from them.
   * @private
   */
  drawControls() {
    this.element.classList.toggle("shaking", this.isShaking);
    for (const element of this.throwButtons) {
      element.setAttribute("aria-disabled", String(!this.canThrow()));
    }
  }

  /**
   * Draws what lies over the stage: the clock, a hint, and the "No peeking" mark.
   * @private
   */
  drawOverlays() {
    const { status, finished, offline, open } = this.state;
    const deadline = finished || offline ? undefined : status.deadline;
    const timeLeft = (deadline ?? Infinity) - Date.now();
    const isUrgent = timeLeft < CLOCK_URGENT_BELOW_MS;
    const isClockShown = deadline !== undefined && (timeLeft <= CLOCK_SHOWN_BELOW_MS || status.opponentAway);
    this.clock.hidden = !isClockShown;
    this.clock.classList.toggle("pressing", isUrgent);
    if (isClockShown) {
      setText(this.clock, formatTimeLeft(timeLeft));
    }

    const hint = this.hintText(isUrgent);
    setText(this.hint, hint);
    const isProofShown = lastRoundOf(this.state)?.proven && !hint && !open.mine && !this.isShaking;
    this.proof.hidden = !isProofShown;
  }

  /**
   * @private
   * @param {boolean} isUrgent Whether the turn's time is nearly up.
   * @returns {string}
   */
  hintText(isUrgent) {
    const { status, finished, offline, open } = this.state;
    if (finished) {
      return status.rematchOffered ? t("match.rematchOffered", { name: this.sides.theirs }) : "";
    }
    if (offline) {
      return sentences(t("match.offline"), open.mine && t("match.throwSaved"));
    }
    if (isUrgent && this.canThrow()) {
      return t("match.hurry");
    }
    if (status.opponentAway && !this.sides.watched && !isChallenge(this.started)) {
      return t("match.opponentAway", { name: this.sides.theirs });
    }
    return "";
  }

  /**
   * Celebrates a win, says how well a learning bot guessed, and replaces the throws with the ways to go on.
   * @private
   * @param {Finished} finished
   */
  drawEnding(finished) {
    this.isEndingDrawn = true;
    this.element.classList.add("over");
    this.stage.showMood(MOOD_AFTER[finished.outcome]);
    const isCelebrated = this.sides.watched ? finished.outcome !== "draw" : finished.outcome === "win";
    if (isCelebrated) {
      this.stage.celebrate();
      playCue("champion");
    }
    if (this.botLearns && roundsIn(finished.score) > 0) {
      const forecasts = describeForecasts(this.state.forecasts, this.started.variant);
      this.commentary.append(" ", html("small", { class: "forecasts" }, forecasts));
    }

    const hadFocus = this.controls.contains(document.activeElement);
    this.controls.className = "controls ending";
    if (this.actions.backToTournament) {
      setChildren(this.controls, button(t("tournament.backButton"), this.actions.backToTournament));
    } else {
      setChildren(this.controls, !this.sides.watched && this.rematchButton, link(t("button.home"), "./"));
    }
    if (this.againstBot && !this.sides.watched) {
      this.actions.debrief(finished).then((debrief) => this.drawDebrief(debrief));
    }

    this.controls.setAttribute("aria-busy", "true");
    setTimeout(() => {
      this.controls.removeAttribute("aria-busy");
      if (hadFocus) {
        this.controls.querySelector("button")?.focus();
      }
    }, ENDING_GUARD_MS);
  }

  /**
   * Adds to a bot match's ending the ladder news, the stars, a button for the next bot, a hint, and the
   * player's habit.
   * @private
   * @param {Debrief} debrief
   */
  drawDebrief({ news, stars, offer, hint, habit }) {
    // A tournament's entrant is not told of the ladder of bots, which would lead them away.
    if (news && !this.actions.backToTournament) {
      this.commentary.append(" ", html("b", { class: "news" }, news));
      if (stars) {
        this.arena.append(stars);
      }
      if (offer) {
        this.rematchButton.classList.remove("primary");
        this.controls.classList.add("offering");
        this.controls.prepend(offer);
      }
    }
    if (hint) {
      this.commentary.append(" ", hint);
    }
    if (habit) {
      this.commentary.append(" ", html("small", { class: "habit" }, habit));
    }
  }
}

/**
 * @param {boolean} isReady Whether the side has thrown in the open round.
 * @param {boolean} [isAway]
 * @returns {string}
 */
function turnNote(isReady, isAway) {
  if (isReady) {
    return t("match.player.ready");
  }
  return t(isAway ? "match.player.away" : "match.player.thinking");
}

/**
 * A finished round, as two small hands and a mark for the outcome.
 * @param {Round} round
 * @param {Sides} sides
 * @returns {HTMLElement}
 */
function roundChip({ number, yours, theirs, outcome }, sides) {
  const verdict = roundVerdict(outcome, sides);
  const label = t("match.historyItemLabel", { round: number, throws: describeThrows(yours, theirs), verdict });
  const picture = html(
    "span",
    { role: "img", "aria-label": label, title: label },
    handIcon(yours),
    icon(OUTCOME_ICONS[outcome]),
    handIcon(theirs),
  );
  return html("li", { class: `chip ${outcome}` }, picture);
}
