// Draws a free-for-all's rounds, for a phone and for the big screen: fists, everyone's hands, counts and leaders.

import { chosenName, roundsClosed } from "../state/free-for-all.js";
import { throwsOf } from "../state/rules.js";
import { standings } from "../state/standings.js";
import { html, icon, setText } from "./dom.js";
import { playCue } from "./feedback.js";
import { handIcon } from "./hands.js";
import { formatNumber, t } from "./language.js";
import { Countdown, redraw } from "./live.js";
import { SHAKE_MS } from "./match.js";
import { awayMark, morePlayers, nameTag } from "./names.js";
import { chosenSign } from "./news.js";
import { backdrop, emblem, writeSeconds } from "./pictures.js";
import { formatTimeLeft } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Sign } from "./pictures.js" */

/** In a larger crowd, each fist stands for several players. */
const MAX_FISTS = 40;
const MAX_NAMES_UNDER_A_COUNT = 7;
const CLOCK_URGENT_BELOW_MS = 5000;

/** The picture in the middle of a free-for-all, with its clock. Each round's result is held back for a shake. */
export class RoundArena {
  /**
   * @param {Tournament} tournament The state in which the screen opens, whose last round needs no shake.
   * @param {AbortSignal} signal
   * @param {() => void} onReveal Called when a shake is over.
   */
  constructor(tournament, signal, onReveal) {
    this.signal = signal;
    this.onReveal = onReveal;
    this.roundsRevealed = roundsClosed(tournament);
    this.isShaking = false;
    this.isRoundOpen = false;
    this.hasBegun = false;
    /**
     * The last hand that each entrant was seen to play. A state has only those of its last round, which may be a
     * play-off among a few.
     * @type {Map<string, Throw | undefined>}
     */
    this.lastHands = new Map();

    this.clock = html("span", { class: "clock", role: "timer" });
    this.figure = html("div", { class: "figure" });
    this.caption = html("p", { class: "caption" });
    this.pauseSign = html("span", { class: "pause-sign", hidden: true }, emblem("paused"));
    this.element = html("div", { class: "arena crowd" }, backdrop(), this.clock, this.figure, this.caption);
    this.element.append(this.pauseSign);
    this.countdown = new Countdown(signal, (milliseconds) => this.drawClock(milliseconds));
  }

  /**
   * Takes in a state, and shakes the fists if it closes a round. There is no time for that if the next is open.
   * @param {Tournament} tournament
   * @returns {boolean} Whether the state may be shown now. If not, `onReveal` follows.
   */
  admit(tournament) {
    const closed = roundsClosed(tournament);
    if (closed > this.roundsRevealed && !tournament.round && !this.isShaking) {
      this.shake(tournament);
    }
    this.roundsRevealed = closed;
    return !this.isShaking;
  }

  /**
   * @private
   * @param {Tournament} tournament
   */
  shake(tournament) {
    this.isShaking = true;
    this.element.classList.add("shaking");
    this.countdown.set(tournament, undefined);
    setText(this.caption, t("game.chant"));
    playCue("shake");
    setTimeout(() => {
      this.isShaking = false;
      this.element.classList.remove("shaking");
      if (!this.signal.aborted) {
        this.onReveal();
      }
    }, SHAKE_MS);
  }

  /**
   * Shows the countdown to the first round, or else how many have thrown, or else what they threw.
   * @param {Tournament} tournament Any view.
   * @param {{group?: Tournament, me?: Entrant}} [viewer] With `group`, which is the whole view, each entrant's hand
   * is shown. With no `me`, the state must be the whole view, and the counts have names under them.
   */
  draw(tournament, { group, me } = {}) {
    const { round, lastRound, paused, phase, thrownCount = 0, neededCount = 0 } = tournament;
    if (!round && !lastRound) {
      const sign = phase === "finished" ? "ended" : signBeforeStart(paused);
      redraw(this.figure, sign, () => [emblem(sign)]);
    } else if (group) {
      this.drawHands(group, me);
    } else if (round) {
      this.drawFists(thrownCount, neededCount);
    } else if (lastRound) {
      const threw = me ? [] : throwsOf(tournament.variant).map((each) => firstWhoThrew(tournament, each));
      redraw(this.figure, [lastRound, threw], () => [tally(lastRound, threw, me?.lastThrow)]);
    }

    const missed = lastRound?.noHandCount && !me ? t("freeForAll.missed", { count: lastRound.noHandCount }) : "";
    setText(this.caption, round ? t("freeForAll.thrown", { count: thrownCount, total: neededCount }) : missed);
    this.isRoundOpen = Boolean(round);
    this.hasBegun = Boolean(lastRound);
    this.pauseSign.hidden = !(paused && lastRound && !round && phase === "playing");
    this.countdown.set(tournament, tournament.timeLeft ?? tournament.startsIn);
  }

  /**
   * @private
   * @param {number} [milliseconds]
   */
  drawClock(milliseconds) {
    this.clock.hidden = milliseconds === undefined;
    if (milliseconds !== undefined) {
      const time = formatTimeLeft(milliseconds);
      // Between rounds, the title and the hands are still those of the round that has closed.
      const wait = t(this.hasBegun ? "freeForAll.nextRoundIn" : "entrant.startsIn", { time });
      setText(this.clock, this.isRoundOpen ? time : wait);
      this.clock.classList.toggle("pressing", this.isRoundOpen && milliseconds < CLOCK_URGENT_BELOW_MS);
      writeSeconds(this.figure, milliseconds);
    }
  }

  /**
   * @private
   * @param {number} thrown
   * @param {number} due
   */
  drawFists(thrown, due) {
    const count = Math.min(due, MAX_FISTS);
    redraw(this.figure, count, () => {
      const fists = Array.from({ length: count }, () => html("span", {}, handIcon("rock", "fist")));
      return [html("div", { class: "fists", "--across": Math.ceil(Math.sqrt(1.5 * count)) }, ...fists)];
    });
    const raised = Math.floor((count * thrown) / due);
    for (const [index, fist] of [...this.figure.querySelectorAll(".fists > span")].entries()) {
      fist.classList.toggle("has-thrown", index < raised);
    }
  }

  /**
   * @private
   * @param {Tournament} group
   * @param {Entrant} [me]
   */
  drawHands(group, me) {
    // The whole view comes by a call of its own. One that is ahead would give a round away before its shake.
    if (roundsClosed(group) > this.roundsRevealed) {
      return;
    }
    const { phase, round, entrants = [] } = group;
    for (const { name, lastGain, lastThrow } of entrants) {
      if (lastGain !== undefined) {
        this.lastHands.set(name, lastThrow);
      }
    }
    redraw(this.figure, [phase, round, roundsClosed(group), entrants], () => {
      const inOrder = phase === "finished" ? standings(group) : entrants;
      const tiles = inOrder.map((entrant) => this.handTile(group, entrant, entrant.name === me?.name));
      // Up to four share one row, and more make a square.
      const across = tiles.length === 4 ? 4 : Math.max(3, Math.ceil(Math.sqrt(tiles.length)));
      return [html("ol", { class: "hands", "--across": across }, ...tiles)];
    });
  }

  /**
   * One entrant's fist while they play a round, and otherwise their last hand.
   * @private
   * @param {Tournament} group
   * @param {Entrant} entrant
   * @param {boolean} isMe
   * @returns {HTMLElement}
   */
  handTile(group, entrant, isMe) {
    const { round = 0, rounds = 0, phase } = group;
    const { name, inPlayOff, hasThrown, withdrawn, lastGain } = entrant;
    const isPlaying = round > 0 && !withdrawn && (round <= rounds || inPlayOff);
    const playedLastRound = lastGain !== undefined;
    // Beside the hands that decided the answer, one from an earlier round would seem to have met them.
    const hasLastHand = phase === "finished" ? playedLastRound : this.lastHands.has(name);
    const thrown = isPlaying || !hasLastHand ? undefined : this.lastHands.get(name);
    const isChosen = name === chosenName(group);
    const tile = html("li", { class: thrown });
    tile.classList.toggle("is-me", isMe);
    tile.classList.toggle("is-chosen", isChosen);
    tile.classList.toggle("has-thrown", Boolean(hasThrown));
    tile.classList.toggle("sits-out", round ? !isPlaying : !playedLastRound);

    let hand = html("span", {}, icon("person"));
    if (isPlaying) {
      hand = html("span", {}, handIcon("rock", "fist"));
    } else if (hasLastHand) {
      const label = t(thrown ? `throw.${thrown}` : "freeForAll.spokenNoHand");
      hand = html("span", { role: "img", "aria-label": label }, thrown ? handIcon(thrown, "") : icon("clock"));
    }
    const mark = phase === "finished" ? placeBadge(group, entrant) : roundBadge(group, entrant);
    const crown = isChosen && emblem(chosenSign(group));
    tile.append(...[hand, nameTag(name), mark, crown].filter((child) => child instanceof Node));
    return tile;
  }
}

/**
 * @param {boolean} [paused]
 * @returns {Sign}
 */
function signBeforeStart(paused) {
  return paused ? "paused" : "countdown";
}

/**
 * A place is shown only if the order was asked for. Where points just stood, the loser's would look like the most.
 * @param {Tournament} tournament
 * @param {Entrant} entrant
 * @returns {Child}
 */
function placeBadge({ decide }, { place = 0 }) {
  return decide === "all" && html("b", { class: "badge" }, formatNumber(place));
}

/**
 * @param {Tournament} tournament
 * @param {Entrant} entrant
 * @returns {Child} What the entrant has done in the open round, or else what they gained in the last.
 */
function roundBadge({ round }, entrant) {
  const { hasThrown, away, lastGain } = entrant;
  if (hasThrown) {
    return html("b", { class: "badge", role: "img", "aria-label": t("match.player.ready") }, icon("check"));
  }
  if (!round && lastGain !== undefined) {
    return html("b", { class: "badge" }, t("freeForAll.pointsGained", { count: lastGain }));
  }
  return away && html("b", { class: "badge" }, awayMark(entrant));
}

/**
 * @param {Tournament} tournament The whole view.
 * @param {Throw} thrown
 * @returns {string[]} The names of the first few who threw it in the last round.
 */
function firstWhoThrew({ entrants = [] }, thrown) {
  const threw = entrants.filter((entrant) => entrant.lastThrow === thrown);
  return threw.slice(0, MAX_NAMES_UNDER_A_COUNT).map((entrant) => entrant.name);
}

/**
 * How many threw each hand, and what each of them gained. The hand that gained the most stands out.
 * @param {TournamentRound} round
 * @param {string[][]} names For each throw, some of those who made it. It is empty if no names are wanted.
 * @param {Throw} [mine]
 * @returns {HTMLElement}
 */
function tally({ counts, gains = [] }, names, mine) {
  const bestGain = Math.max(...gains.filter((_, index) => counts[index] > 0));
  const columns = counts.map((count, index) => {
    const thrown = throwsOf("lizard_spock")[index];
    const gain = count > 0 ? gains[index] : undefined;
    const listed = names[index] ?? [];
    const column = html(
      "li",
      { class: thrown },
      html("span", { role: "img", "aria-label": t(`throw.${thrown}`) }, handIcon(thrown, "")),
      html("strong", {}, formatNumber(count)),
      gain !== undefined && html("b", { class: "gain" }, t("freeForAll.pointsGainedByEach", { count: gain })),
      ...listed.map(nameTag),
      names.length > 0 && morePlayers(count - listed.length),
    );
    column.classList.toggle("is-me", thrown === mine);
    column.classList.toggle("is-best", gain === bestGain && bestGain > 0);
    column.classList.toggle("sits-out", count === 0);
    return column;
  });
  return html("ul", { class: "tally", "--across": counts.length }, ...columns);
}

/**
 * Fills an element with the first few of the standings, and what each threw and gained last.
 * @param {HTMLElement} element
 * @param {Tournament} tournament The whole view.
 * @param {number} maxLeaders
 */
export function drawLeaders(element, tournament, maxLeaders) {
  const { rounds = 0, entrantCount = 0 } = tournament;
  // A play-off's gain is not added to the points.
  const hasGains = !tournament.round && tournament.phase === "playing" && roundsClosed(tournament) <= rounds;
  const leaders = standings(tournament).slice(0, maxLeaders);
  redraw(element, [leaders, hasGains, entrantCount], () => [
    html("h2", {}, t("freeForAll.leadersTitle")),
    html("ol", {}, ...leaders.map((entrant) => leaderRow(entrant, hasGains))),
    morePlayers(entrantCount - leaders.length),
  ]);
}

/**
 * @param {Entrant} entrant
 * @param {boolean} hasGains
 * @returns {HTMLElement}
 */
function leaderRow(entrant, hasGains) {
  const { place = 0, name, points = 0, lastGain = 0 } = entrant;
  return html(
    "li",
    {},
    html("span", { class: points > 0 ? `rank rank-${place}` : "rank" }, formatNumber(place)),
    nameTag(name),
    awayMark(entrant),
    hasGains && lastGain > 0 && html("small", { class: "gain" }, t("freeForAll.pointsGained", { count: lastGain })),
    html("b", {}, formatNumber(points)),
  );
}
