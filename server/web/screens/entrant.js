// What an entrant sees between matches. The state that an entrant is sent lists only them and their own pairings.

import { call, offers } from "../connection/rpc.js";
import { lastPairing } from "../state/bracket.js";
import { stageName } from "../view/bracket.js";
import { button, html, link, setText } from "../view/dom.js";
import { poster } from "../view/hands.js";
import { sentences, t } from "../view/language.js";
import { dismissButton, notice, openDialog } from "../view/parts.js";
import { formatTimeLeft, problemInOneLine, shownName } from "../view/words.js";

/** @import { Context } from "./navigation.js" */

const COUNTDOWN_TICK_MS = 250;

export class EntrantScreen {
  /**
   * @param {Context} context
   * @param {string} entrantToken
   * @param {{watch: (watchCode: string) => void, playBot: () => void}} pastimes What the entrant can do meanwhile.
   */
  constructor(context, entrantToken, pastimes) {
    this.context = context;
    this.entrantToken = entrantToken;
    /** The code of the match that the Watch button shows. */
    this.watchCode = "";
    /**
     * When the entrant's next match begins, as `Date.now()` counts.
     * @type {number | undefined}
     */
    this.nextMatchAt = undefined;

    this.status = html("p", { role: "status" });
    this.countdown = html("p", { class: "count", role: "timer" });
    this.watchButton = button("", () => pastimes.watch(this.watchCode), "primary");
    this.playBotButton = button(t("home.playComputer"), pastimes.playBot);
    this.bracketLink = link(t("entrant.seeEveryoneButton"), `${location.pathname}#bracket`);
    this.leaveButton = button(t("button.leave"), () => this.askToLeave());
    this.homeLink = link(t("button.home"), "./");
    const controls = [this.watchButton, this.playBotButton, this.bracketLink, this.leaveButton, this.homeLink];
    this.element = notice(poster("rock", "paper", "scissors"), "", this.status, this.countdown, ...controls);
    this.heading = /** @type {HTMLElement} */ (this.element.querySelector("h1"));

    const ticker = setInterval(() => this.drawCountdown(), COUNTDOWN_TICK_MS);
    context.signal.addEventListener("abort", () => clearInterval(ticker));
  }

  /** @param {Tournament} tournament */
  update(tournament) {
    const { phase, toWatch, entrants = [] } = tournament;
    const { headline, detail } = newsFor(tournament);
    setText(this.heading, headline);
    setText(this.status, detail);

    const startsIn = lastPairing(tournament)?.startsIn;
    this.nextMatchAt = startsIn === undefined ? undefined : Date.now() + startsIn;
    this.drawCountdown();

    const isOver = phase === "finished";
    this.watchCode = toWatch?.watchCode ?? "";
    const players = { first: shownName(toWatch?.playerOne ?? ""), second: shownName(toWatch?.playerTwo ?? "") };
    setText(this.watchButton, t("entrant.watchButton", players));
    this.watchButton.hidden = isOver || !this.watchCode;

    const { server } = this.context;
    const hasBots = offers(server, "rooms") && (!server.invitationOnly || server.botsAllowed);
    this.playBotButton.hidden = isOver || startsIn !== undefined || !hasBots;

    // The bracket and the home screen would not open an entrant's next match, so only those who are
    // out of the tournament may go there.
    const [me] = entrants;
    const isOut = Boolean(isOver || me.place || me.withdrawn);
    this.bracketLink.hidden = !isOut;
    this.homeLink.hidden = !isOut;
    this.leaveButton.hidden = isOut;

    // The screen is shown only once it has its words, so that a screen reader has a heading to say.
    if (!this.element.isConnected) {
      this.context.show(this.element);
    }
  }

  /** @private */
  drawCountdown() {
    const { nextMatchAt } = this;
    const time = nextMatchAt && formatTimeLeft(nextMatchAt - Date.now());
    setText(this.countdown, time ? t("entrant.startsIn", { time }) : "");
  }

  /** @private */
  askToLeave() {
    const leaveNow = button(t("button.leaveNow"), () => this.leave());
    openDialog(t("entrant.leaveTitle"), dismissButton(t("button.stay"), "primary"), leaveNow);
  }

  /**
   * @private
   * @returns {Promise<void>}
   */
  async leave() {
    try {
      await call("LeaveTournament", { entrantToken: this.entrantToken });
    } catch (error) {
      setText(this.status, problemInOneLine(error));
    }
  }
}

/**
 * @param {Tournament} tournament
 * @returns {{headline: string, detail: string}} Where the entrant stands, and what comes next.
 */
function newsFor(tournament) {
  const { phase, winner, stages = 0, pairings = [], entrants = [] } = tournament;
  const [me] = entrants;
  const name = shownName(me.name);
  const latest = lastPairing(tournament);
  if (me.place === 1) {
    const detail = sentences(coinTossNote(latest, "won"), t("entrant.wellDone", { name }));
    return { headline: t("entrant.championTitle"), detail };
  }
  const placing = me.place ? sentences(coinTossNote(latest, "lost"), t("entrant.place", { place: me.place })) : "";
  if (phase === "finished") {
    const headline = winner ? t("tournament.champion", { name: shownName(winner) }) : t("tournament.ended");
    return { headline, detail: placing };
  }
  if (phase === "open") {
    return { headline: t("entrant.joinedTitle", { name }), detail: t("entrant.joinedAdvice") };
  }
  if (me.place || me.withdrawn) {
    const headline = t(me.withdrawn ? "entrant.withdrawnTitle" : "entrant.knockedOutTitle");
    return { headline, detail: sentences(placing, t("entrant.calledBackForFinal")) };
  }

  const previous = pairings[pairings.length - 2];
  const howThrough = previous?.decision === "bye" ? t("entrant.freePass") : coinTossNote(previous, "won");
  const opponent = latest?.playerOne === me.name ? latest.playerTwo : latest?.playerOne;
  if (!latest || !opponent) {
    return { headline: t("entrant.throughTitle"), detail: sentences(howThrough, t("entrant.opponentStillPlaying")) };
  }
  const headline = t("entrant.nextOpponentTitle", { name: shownName(opponent) });
  return { headline, detail: sentences(howThrough, stageName(latest.stage, stages)) };
}

/**
 * @param {Pairing | undefined} pairing
 * @param {"won" | "lost"} result
 * @returns {string} A sentence if the pairing was decided by lot, and otherwise "".
 */
function coinTossNote(pairing, result) {
  return pairing?.decision === "lot" ? t(`entrant.coinToss.${result}`) : "";
}
