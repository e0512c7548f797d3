// Shows a finished match on the stage, one round at a time.

import { call } from "../connection/rpc.js";
import { NO_SCORE, roundsIn } from "../state/rules.js";
import { currentAccount } from "../state/saved.js";
import { button, html, setText } from "../view/dom.js";
import { sentences, t } from "../view/language.js";
import { PlayerCard } from "../view/match.js";
import { backLink, heading } from "../view/parts.js";
import { Stage } from "../view/stage.js";
import {
  botId,
  describeEarlyEnding,
  describeProblem,
  describeThrows,
  matchVerdict,
  participantName,
  roundVerdict,
} from "../view/words.js";

/** @import { Screen } from "./navigation.js" */

/** @type {Screen} */
export async function replayScreen({ show, signal, argument: matchId }) {
  const firstPage = await call("GetReplay", { matchId }, { signal });
  const replay = new Replay(firstPage, signal);
  replay.draw();
  show(replay.layOut());
}

/** A slider picks the round that is shown. A long match's rounds are fetched by pages, as the slider reaches them. */
class Replay {
  /**
   * @param {Answers["GetReplay"]} firstPage
   * @param {AbortSignal} signal
   */
  constructor({ match, rounds = [], nextPageToken }, signal) {
    this.match = match;
    this.rounds = rounds;
    this.nextPageToken = nextPageToken;
    this.signal = signal;
    this.isFetching = false;
    this.totalRounds = roundsIn(match.finished.score);
    const isMine = match.player.kind === "account" && match.player.name === currentAccount()?.name;
    this.sides = { mine: participantName(match.player), theirs: participantName(match.opponent), watched: !isMine };

    this.stage = new Stage(match.opponent.kind === "bot" ? botId(match.opponent.name) : undefined, signal);
    this.myCard = new PlayerCard("mine", this.sides.mine);
    this.theirCard = new PlayerCard("theirs", this.sides.theirs);
    this.title = heading(t("replay.title"));
    this.headline = html("strong");
    this.detail = html("span");
    this.slider = html("input", {
      type: "range",
      min: 1,
      max: this.totalRounds,
      value: 1,
      "aria-label": t("replay.sliderLabel"),
      hidden: this.totalRounds < 2,
      oninput: () => this.draw(),
    });
    this.backButton = button(t("replay.previousButton"), () => this.step(-1));
    this.nextButton = button(t("replay.nextButton"), () => this.step(1), "primary");
  }

  /** @returns {HTMLElement} */
  layOut() {
    const wayOut = this.sides.watched ? backLink(t("button.home"), "./") : backLink(t("history.title"), "./#history");
    return html(
      "div",
      { class: "match" },
      html("header", { class: "bar" }, wayOut, this.title),
      html("div", { class: "scores" }, this.myCard.element, this.theirCard.element),
      html("div", { class: "arena" }, this.stage.element),
      html("p", { class: "told", role: "status" }, this.headline, " ", this.detail),
      html("div", { class: "history" }, this.slider),
      html("div", { class: "controls ending" }, this.backButton, this.nextButton),
    );
  }

  /** Draws the round that the slider is at. A match that ended before any round shows only its ending. */
  draw() {
    const number = Math.min(this.slider.valueAsNumber, this.totalRounds);
    if (number > this.rounds.length) {
      this.fetchNextPage();
      return;
    }
    const round = this.rounds[number - 1];
    let throws = "";
    if (round) {
      throws = describeThrows(round.yours, round.theirs);
      this.stage.reveal(round);
      setText(this.title, t("replay.roundTitle", { round: number, rounds: this.totalRounds }));
    }
    if (number < this.totalRounds) {
      setText(this.headline, throws);
      setText(this.detail, roundVerdict(round.outcome, this.sides));
    } else {
      const { finished } = this.match;
      setText(this.headline, matchVerdict(finished, this.sides));
      setText(this.detail, sentences(throws, describeEarlyEnding(finished, this.sides)));
    }
    const score = round?.score ?? NO_SCORE;
    this.myCard.update(score.wins);
    this.theirCard.update(score.losses);
    this.backButton.setAttribute("aria-disabled", String(number <= 1));
    this.nextButton.setAttribute("aria-disabled", String(number >= this.totalRounds));
  }

  /**
   * @private
   * @param {number} rounds How far to move the slider, which stops at its ends by itself.
   */
  step(rounds) {
    this.slider.valueAsNumber += rounds;
    this.draw();
  }

  /**
   * @private
   * @returns {Promise<void>}
   */
  async fetchNextPage() {
    if (this.isFetching || !this.nextPageToken) {
      return;
    }
    this.isFetching = true;
    try {
      const request = { matchId: this.match.matchId, pageToken: this.nextPageToken };
      const { rounds = [], nextPageToken } = await call("GetReplay", request, { signal: this.signal });
      this.rounds = this.rounds.concat(rounds);
      this.nextPageToken = nextPageToken;
    } catch (error) {
      setText(this.headline, describeProblem(error).title);
      return;
    } finally {
      this.isFetching = false;
    }
    this.draw();
  }
}
