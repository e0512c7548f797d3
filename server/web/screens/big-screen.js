// A tournament as the projector shows it, with the host's buttons if this browser opened the tournament.

import { call } from "../connection/rpc.js";
import { lastPairing, resultsCsv } from "../state/bracket.js";
import { updateParticipation } from "../state/saved.js";
import { bracket, podium, updateNames } from "../view/bracket.js";
import { button, field, html, link, select, setChildren, setText } from "../view/dom.js";
import { playCue } from "../view/feedback.js";
import { t } from "../view/language.js";
import { dismissButton, heading, openDialog } from "../view/parts.js";
import { invitationCard } from "../view/share.js";
import { describeTerms, problemInOneLine, shownName } from "../view/words.js";
import { navigate } from "./navigation.js";

/** @import { Context } from "./navigation.js" */

/**
 * Shows one phase of a tournament: open, playing or finished. The next phase gets a new
 * `BigScreen`.
 */
export class BigScreen {
  /**
   * @param {Context} context
   * @param {Tournament} tournament
   * @param {string} [hostToken]
   */
  constructor({ show, server }, tournament, hostToken) {
    this.tournament = tournament;
    this.hostToken = hostToken;
    this.status = html("p", { role: "status" });
    this.names = html("ul", { class: "names" });
    this.board = html("div", { class: "board" });
    this.complaint = html("p", { class: "complaint", role: "alert" });
    this.removeButton = button(t("bigScreen.remove.button"), () => this.askToRemove());
    this.makeUpNamesButton = this.actionButton(t("bigScreen.makeUpNamesButton"), () =>
      call("MakeUpNames", { hostToken }),
    );

    if (tournament.phase === "open") {
      this.board.append(invitationCard(tournament.code, server), this.names);
    }
    if (tournament.winner) {
      playCue("champion");
    }
    const header = html("header", {}, heading(headlineOf(tournament)), this.status);
    const buttons = html("div", { class: "host" }, ...this.buttons());
    show(html("div", { class: `big-screen ${tournament.phase}` }, header, this.board, this.complaint, buttons));
  }

  /** @param {Tournament} tournament */
  update(tournament) {
    this.tournament = tournament;
    const { phase, winner, entrants = [], pairings = [] } = tournament;
    this.makeUpNamesButton.hidden = Boolean(tournament.madeUpNames);
    this.removeButton.hidden = entrants.length === 0;
    setText(this.status, statusOf(tournament));
    if (phase === "open") {
      updateNames(this.names, entrants);
    } else if (winner) {
      setChildren(this.board, podium(tournament));
    } else if (pairings.length > 0) {
      setChildren(this.board, bracket(tournament));
    }
  }

  /**
   * @private
   * @returns {HTMLElement[]}
   */
  buttons() {
    const { hostToken } = this;
    const { phase } = this.tournament;
    if (phase === "finished") {
      const forEveryone = [
        button(t("bigScreen.saveResultsButton"), () => downloadResults(this.tournament)),
        link(t("button.home"), "./"),
      ];
      if (!hostToken) {
        return forEveryone;
      }
      return [this.actionButton(t("button.playAgain"), () => this.openNextTournament(), "primary"), ...forEveryone];
    }
    if (!hostToken) {
      return [];
    }
    const forHost = [
      this.removeButton,
      this.makeUpNamesButton,
      button(t("bigScreen.end.button"), () => this.askToEnd()),
    ];
    if (phase === "open") {
      return [
        this.actionButton(t("button.start"), () => call("StartTournament", { hostToken }), "primary"),
        ...forHost,
      ];
    }
    return forHost;
  }

  /**
   * A button that calls the server, and says on the screen why if the call fails.
   * @private
   * @param {string} label
   * @param {() => Promise<unknown>} action
   * @param {string} [className]
   * @returns {HTMLElement}
   */
  actionButton(label, action, className) {
    const onClick = async () => {
      setText(this.complaint, "");
      try {
        await action();
      } catch (error) {
        setText(this.complaint, problemInOneLine(error));
      }
    };
    return button(label, onClick, className);
  }

  /** @private */
  askToRemove() {
    const { entrants = [] } = this.tournament;
    const stillIn = entrants.filter((entrant) => !entrant.place && !entrant.withdrawn);
    const who = select(Object.fromEntries(stillIn.map(({ name }) => [name, shownName(name)])));
    const remove = () => call("RemoveEntrant", { hostToken: this.hostToken, name: who.value });
    openDialog(
      t("bigScreen.remove.title"),
      field(t("bigScreen.remove.field"), who),
      this.actionButton(t("bigScreen.remove.yes"), remove, "primary"),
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
   * Opens another tournament on the same terms. The server leads this one's entrants and watchers to it.
   * @private
   * @returns {Promise<void>}
   */
  async openNextTournament() {
    const { title, variant, firstTo, turnTime, pause, madeUpNames } = this.tournament;
    const request = { title, variant, firstTo, turnTime, pause, madeUpNames, previousHostToken: this.hostToken };
    const { code, hostToken } = await call("CreateTournament", request);
    updateParticipation(code, { hostToken });
    navigate(`./${code}`, { replace: true });
  }
}

/**
 * @param {Tournament} tournament
 * @returns {string}
 */
function headlineOf({ phase, winner, title = t("tournament.title") }) {
  if (phase === "open") {
    return t("bigScreen.scanToJoin", { title });
  }
  if (phase === "playing") {
    return title;
  }
  return winner ? t("tournament.champion", { name: shownName(winner) }) : t("tournament.ended");
}

/**
 * @param {Tournament} tournament
 * @returns {string}
 */
function statusOf(tournament) {
  const { phase, code, entrants = [] } = tournament;
  const facts = [
    t("bigScreen.players", { count: entrants.length }),
    phase === "playing" ? t("bigScreen.watchCode", { code }) : describeTerms(tournament),
    lastPairing(tournament)?.decision === "lot" && t("bigScreen.finalByCoinToss"),
  ];
  return facts.filter(Boolean).join(" · ");
}

/** @param {Tournament} tournament */
function downloadResults(tournament) {
  const file = new Blob([resultsCsv(tournament, shownName)], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(file), download: `tournament-${tournament.code}.csv` }).click();
}
