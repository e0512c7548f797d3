// A tournament as the projector shows it, with the host's buttons if this browser opened the tournament.

import { lastPairing } from "../state/bracket.js";
import { chosenName, hadPlayOff, isQuestion, isSmallGroup } from "../state/free-for-all.js";
import { THROWS } from "../state/rules.js";
import { resultsCsv } from "../state/standings.js";
import { bracket } from "../view/bracket.js";
import { button, html, iconButton, link, setText } from "../view/dom.js";
import { playCue } from "../view/feedback.js";
import { drawLeaders, RoundArena } from "../view/free-for-all.js";
import { formatList, t } from "../view/language.js";
import { redraw, reportingTo } from "../view/live.js";
import { NameList, podium } from "../view/names.js";
import { heading } from "../view/parts.js";
import { party, picture } from "../view/pictures.js";
import { invitationCard, isLocalUrl, publicUrl, qrCodeAddress } from "../view/share.js";
import { describeEnding, describeRule, roundTitle, shownTitle } from "../view/tournament-words.js";
import { describeTerms, shownName } from "../view/words.js";
import { HostControls } from "./host.js";

/** @import { Child } from "../view/dom.js" */
/** @import { Context } from "./navigation.js" */
/** @import { Sight } from "./tournament.js" */

/**
 * @typedef {object} BigScreenViewer
 * @property {string} [hostToken]
 * @property {() => Promise<void>} [playAgain] Opens the next tournament. Only the host has it.
 * @property {() => void} [back] Returns to an entrant's own screen.
 * @property {boolean} mayJoin Whether the viewer is neither the host nor an entrant.
 */

const MAX_LEADERS = 8;
/** An entrant who asks to see everyone can scroll, which a projector cannot. */
const MAX_LEADERS_ON_A_PHONE = 100;

/** Shows one phase of a tournament: open, playing or finished. The next phase gets a new `BigScreen`. */
export class BigScreen {
  /**
   * @param {Context} context
   * @param {Tournament} tournament Any view. Only the whole view, which `update` brings, fills the board.
   * @param {BigScreenViewer} viewer
   */
  constructor({ show, server, signal }, tournament, viewer) {
    const { phase, code, format } = tournament;
    this.tournament = tournament;
    this.phase = phase;
    this.viewer = viewer;
    this.heading = heading(headlineOf(tournament));
    this.status = html("p", { role: "status" });
    this.complaint = html("p", { class: "complaint", role: "alert" });
    const { hostToken } = viewer;
    const host =
      hostToken && phase !== "finished" ? new HostControls(tournament, hostToken, this.complaint) : undefined;
    this.host = host;
    this.joinLink = link(t("button.join"), `./${code}`);

    this.board = html("div", { class: "board" });
    /** In the lobby it has everyone, and after the start those who are away. */
    this.names = new NameList(host && ((name) => host.askAbout(name)));
    this.leaders = html("section", { class: "leaders" });
    this.maxLeaders = viewer.back ? MAX_LEADERS_ON_A_PHONE : MAX_LEADERS;
    this.lateQrCode = lateQrCode(code, server);
    this.arena = new RoundArena(tournament, signal, () => this.draw());
    if (phase === "open") {
      const advice = host && html("p", { class: "quiet tap-advice" }, t("bigScreen.list.advice"));
      this.board.append(invitationCard(code, server), html("div", { class: "stack" }, this.names.element, advice));
    } else if (phase === "playing" && format === "free_for_all") {
      this.board.append(this.arena.element, html("div", { class: "stack" }, this.leaders, this.lateQrCode));
    }
    if (chosenName(tournament) && !viewer.back) {
      playCue("champion");
    }
    this.board.addEventListener("click", (event) => this.onTap(event));
    addEventListener("resize", () => this.names.fit(), { signal });

    const element = html(
      "div",
      { class: `big-screen ${phase} ${format}` },
      viewer.back && iconButton(t("button.back"), "back", viewer.back),
      html("header", {}, this.heading, this.status),
      this.board,
      phase === "playing" && this.names.element,
      this.complaint,
      html("div", { class: "host" }, ...this.buttons()),
    );
    element.classList.toggle("is-hosted", Boolean(host));
    element.classList.toggle("is-question", isQuestion(tournament));
    show(element);
  }

  /** @param {Sight} sight */
  update({ everyone }) {
    if (everyone) {
      this.tournament = everyone;
      this.draw();
    }
  }

  /** @private */
  draw() {
    const { tournament } = this;
    const { entrants = [], joinable } = tournament;
    if (!this.arena.admit(tournament)) {
      return;
    }
    this.host?.update(tournament);
    this.joinLink.hidden = !joinable;
    // A free-for-all's last round stays for a moment after the end, and must not give the winner away.
    if (tournament.phase === this.phase) {
      setText(this.heading, headlineOf(tournament));
      const facts = [statusOf(tournament), spokenNews(tournament)];
      redraw(this.status, facts, () => [facts[0], " ", html("span", { class: "unseen" }, facts[1])]);
    }

    if (this.phase === "open") {
      this.names.update([...entrants].reverse());
    } else if (this.phase === "playing") {
      this.drawPlay();
      this.names.update(awayAndDue(tournament));
    } else {
      this.drawResults();
    }
  }

  /** @private */
  drawPlay() {
    const { tournament } = this;
    if (tournament.format === "knockout") {
      redraw(this.board, tournament.pairings?.map(withoutTime), () => [bracket(tournament)]);
      return;
    }
    const showsHands = isQuestion(tournament) && isSmallGroup(tournament);
    this.arena.draw(tournament, { group: showsHands ? tournament : undefined });
    drawLeaders(this.leaders, tournament, this.maxLeaders);
    this.lateQrCode?.toggleAttribute("hidden", !tournament.joinable);
  }

  /** @private */
  drawResults() {
    const { tournament } = this;
    const { format, decide, pairings, lastRound } = tournament;
    const chosen = chosenName(tournament);
    const hasPodium = chosen && decide !== "last" && !(isQuestion(tournament) && isSmallGroup(tournament));
    if (lastRound) {
      this.arena.draw(tournament, { group: isSmallGroup(tournament) ? tournament : undefined });
      drawLeaders(this.leaders, tournament, this.maxLeaders);
    }
    redraw(this.board, tournament.version, () => {
      if (format === "free_for_all" && lastRound) {
        return hasPodium ? [podium(tournament), this.leaders, party()] : [this.arena.element, this.leaders];
      }
      if (hasPodium) {
        return [podium(tournament), party()];
      }
      return [pairings ? bracket(tournament) : picture("ended")];
    });
  }

  /**
   * The host may tap a name wherever it is drawn. The list of players offers the same to a keyboard.
   * @private
   * @param {MouseEvent} event
   */
  onTap({ target }) {
    const name = target instanceof HTMLElement && !target.closest("button") && target.getAttribute("data-name");
    if (name) {
      this.host?.askAbout(name);
    }
  }

  /**
   * @private
   * @returns {Child[]}
   */
  buttons() {
    const { playAgain, mayJoin } = this.viewer;
    const homeLink = link(t("button.home"), "./");
    if (this.phase !== "finished") {
      return [...(this.host?.buttons ?? []), mayJoin && this.joinLink, mayJoin && homeLink];
    }
    return [
      playAgain && againButton(this.tournament, reportingTo(this.complaint, playAgain)),
      button(t("bigScreen.saveResultsButton"), () => downloadResults(this.tournament)),
      homeLink,
    ];
  }
}

/**
 * @param {Tournament} tournament
 * @param {() => unknown} onClick
 * @returns {HTMLElement}
 */
export function againButton(tournament, onClick) {
  return button(t(isQuestion(tournament) ? "settle.againButton" : "button.playAgain"), onClick, "primary");
}

/**
 * @param {string} code
 * @param {ServerInfo} server
 * @returns {HTMLElement | undefined} A small QR code for latecomers, if a phone could open its link.
 */
function lateQrCode(code, server) {
  const url = `${publicUrl(server)}/${code}`;
  const attributes = { class: "qr", loading: "lazy", src: qrCodeAddress(code, url), alt: t("share.qrCodeLabel") };
  return isLocalUrl(url) ? undefined : html("img", attributes);
}

/**
 * @param {Pairing} pairing
 * @returns {Pairing} What the bracket draws of it.
 */
function withoutTime(pairing) {
  return { ...pairing, startsIn: undefined };
}

/**
 * @param {Tournament} tournament
 * @returns {Entrant[]} Those who are away and still have to play.
 */
function awayAndDue({ format, entrants = [] }) {
  return entrants.filter(({ away, place }) => away && !(format === "knockout" && place));
}

/**
 * @param {Tournament} tournament
 * @returns {string}
 */
function headlineOf(tournament) {
  const { phase, format, paused } = tournament;
  const title = shownTitle(tournament);
  if (phase === "open") {
    return title ?? t("bigScreen.scanTitle");
  }
  if (phase === "finished") {
    return describeEnding(tournament);
  }
  const parts = format === "knockout" ? [title ?? t("tournament.title")] : [title, roundTitle(tournament)];
  return [...parts, paused && t("tournament.paused")].filter(Boolean).join(" · ");
}

/**
 * @param {Tournament} tournament
 * @returns {string}
 */
function statusOf(tournament) {
  const { phase, code, title, joinable, entrantCount = 0 } = tournament;
  const away = awayAndDue(tournament).length;
  const finalDecision = lastPairing(tournament)?.decision;
  const terms = isQuestion(tournament) ? shownTitle(tournament) : describeTerms(tournament);
  const facts = [
    phase === "open" && title && t("bigScreen.scanTitle"),
    t("bigScreen.players", { count: entrantCount }),
    away > 0 && t("bigScreen.playersAway", { count: away }),
    phase === "open" && !isQuestion(tournament) && terms,
    phase === "playing" && t(joinable ? "bigScreen.joinCode" : "bigScreen.watchCode", { code }),
    phase === "finished" && terms,
    phase === "finished" && hadPlayOff(tournament) && t("freeForAll.wentToPlayOff"),
    finalDecision === "lot" && t("bigScreen.finalByCoinToss"),
    finalDecision === "timed_out" && t("bigScreen.finalByTime"),
  ];
  return facts.filter(Boolean).join(" · ");
}

/**
 * @param {Tournament} tournament
 * @returns {string} What the board shows, for a screen reader.
 */
function spokenNews(tournament) {
  const { phase, format, lastRound } = tournament;
  if (phase === "finished") {
    return describeEnding(tournament);
  }
  if (!lastRound) {
    return format === "free_for_all" ? describeRule(tournament) : "";
  }
  return formatList(
    lastRound.counts.map((count, index) => t("freeForAll.spokenCount", { hand: t(`throw.${THROWS[index]}`), count })),
  );
}

/** @param {Tournament} tournament */
function downloadResults(tournament) {
  const file = new Blob([resultsCsv(tournament, shownName)], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(file), download: `tournament-${tournament.code}.csv` }).click();
}
