// What a tournament's host can do from the big screen: the buttons, and the dialogs that they open.

import { call } from "../connection/rpc.js";
import { isQuestion } from "../state/free-for-all.js";
import { button, field, html, setText } from "../view/dom.js";
import { t } from "../view/language.js";
import { reportingTo } from "../view/live.js";
import { NameList } from "../view/names.js";
import { dismissButton, openDialog } from "../view/parts.js";
import { shownName } from "../view/words.js";

/** The controls of a tournament that has not finished. */
export class HostControls {
  /**
   * @param {Tournament} tournament
   * @param {string} hostToken
   * @param {HTMLElement} complaint Where a call that fails says why.
   */
  constructor(tournament, hostToken, complaint) {
    this.tournament = tournament;
    this.hostToken = hostToken;
    this.complaint = complaint;
    const start = () => call("StartTournament", { hostToken });
    const pause = () => call("PauseTournament", { hostToken, paused: !this.tournament.paused });
    this.startButton = this.actionButton(t("button.start"), start, "primary");
    this.pauseButton = this.actionButton(t("bigScreen.pauseButton"), pause);
    this.listButton = button(t("bigScreen.list.title"), () => this.listPlayers());
    this.makeUpNamesButton = button(t("bigScreen.makeUpNamesButton"), () => this.askToMakeUpNames());
    this.buttons = [
      tournament.phase === "open" ? this.startButton : this.pauseButton,
      this.listButton,
      this.makeUpNamesButton,
      button(t("bigScreen.end.button"), () => this.askToEnd()),
    ];
  }

  /** @param {Tournament} tournament The whole view. */
  update(tournament) {
    // "A tournament needs at least two players" stops being true when one joins.
    if (tournament.entrantCount !== this.tournament.entrantCount) {
      setText(this.complaint, "");
    }
    this.tournament = tournament;
    const { paused = false, madeUpNames, entrantCount, phase } = tournament;
    setText(this.pauseButton, t(paused ? "bigScreen.resumeButton" : "bigScreen.pauseButton"));
    this.pauseButton.classList.toggle("primary", paused);
    // Friends around a table need neither, and their host's phone has little room.
    this.makeUpNamesButton.hidden = madeUpNames || isQuestion(tournament);
    this.listButton.hidden = !entrantCount || (phase === "open" && isQuestion(tournament));
  }

  /** @param {string} name */
  askAbout(name) {
    const request = { hostToken: this.hostToken, name };
    const entrant = this.tournament.entrants?.find((each) => each.name === name);
    const isMadeUp = this.tournament.madeUpNames || entrant?.typedName;
    openDialog(
      shownName(name),
      html("p", {}, t("bigScreen.player.advice")),
      !isMadeUp && this.actionButton(t("bigScreen.player.makeUpButton"), () => call("MakeUpNames", request), "primary"),
      this.actionButton(t("bigScreen.player.removeButton"), () => call("RemoveEntrant", request), "choice loss"),
      dismissButton(t("button.cancel")),
    );
  }

  /**
   * Lists the entrants, with those who are away first. A search finds one for whom the list has no room.
   * @private
   */
  listPlayers() {
    // The tap on a name closes this dialog, which moves the focus, so the next dialog opens only after that.
    const list = new NameList((name) => setTimeout(() => this.askAbout(name)));
    const search = html("input", { type: "search", autocomplete: "off" });
    const drawList = () => {
      const wanted = search.value.trim().toLowerCase();
      const { entrants = [] } = this.tournament;
      const found = entrants.filter(({ name }) => shownName(name).toLowerCase().includes(wanted));
      list.update([...found.filter(({ away }) => away), ...found.filter(({ away }) => !away)]);
    };
    search.addEventListener("input", drawList);
    openDialog(
      t("bigScreen.list.title"),
      dismissButton(t("button.close"), "close"),
      html("p", {}, t("bigScreen.list.advice")),
      field(t("bigScreen.list.findField"), search),
      list.element,
    );
    drawList();
  }

  /** @private */
  askToMakeUpNames() {
    const makeUp = () => call("MakeUpNames", { hostToken: this.hostToken });
    openDialog(
      t("bigScreen.makeUpAll.title"),
      html("p", {}, t("bigScreen.makeUpAll.advice")),
      this.actionButton(t("bigScreen.makeUpAll.yes"), makeUp, "primary"),
      dismissButton(t("button.cancel")),
    );
  }

  /** @private */
  askToEnd() {
    const end = () => call("EndTournament", { hostToken: this.hostToken });
    openDialog(
      t("bigScreen.end.title"),
      this.actionButton(t("bigScreen.end.yes"), end, "primary"),
      dismissButton(t("button.cancel")),
    );
  }

  /**
   * @private
   * @param {string} label
   * @param {() => Promise<unknown>} action
   * @param {string} [className]
   * @returns {HTMLElement}
   */
  actionButton(label, action, className) {
    return button(label, reportingTo(this.complaint, action), className);
  }
}
