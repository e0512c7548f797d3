// Opens and joins a tournament, and chooses the scene (a match, the bracket or a form) that each
// viewer sees.

import { MatchConnection } from "../connection/match.js";
import { call, reasonOf } from "../connection/rpc.js";
import { followTournament } from "../connection/tournament.js";
import { liveFinalCode } from "../state/bracket.js";
import { newToken } from "../state/codes.js";
import { currentAccount, guestName, load, newSeat, participationIn, updateParticipation } from "../state/saved.js";
import { html, link, loadStyleSheet, setText } from "../view/dom.js";
import { poster } from "../view/hands.js";
import { t } from "../view/language.js";
import { form, nameField, notice } from "../view/parts.js";
import { describeTerms } from "../view/words.js";
import { BigScreen } from "./big-screen.js";
import { EntrantScreen } from "./entrant.js";
import { MatchScreen } from "./match.js";
import { navigate, refresh } from "./navigation.js";

/** @import { Context, Screen } from "./navigation.js" */

/** @typedef {{update?: (tournament: Tournament) => void}} SceneView An open scene, which may want each new state. */

/**
 * @typedef {object} Scene One of the things that a tournament's screen can show, such as a match or the bracket.
 * @property {string} key Identifies the scene. One that is chosen again is not opened again.
 * @property {(context: Context) => SceneView} open Shows the scene.
 * @property {boolean} [isMatch] Whether it is a match, which says itself when the connection is lost.
 * @property {boolean} [lingers] Whether it stays a moment after it is over, so that its last round can be seen.
 */

/**
 * @typedef {object} OpenScene
 * @property {Scene} scene
 * @property {SceneView} view
 * @property {AbortController} lifetime Aborted when the scene is closed.
 * @property {number} [lingerTimer]
 */

const LINGER_MS = 3500;
/** A tournament's matches may ask for at most this many wins. */
const MAX_FIRST_TO = 10;
const PRACTICE_MATCH = { firstTo: 3, bot: { name: "markov" } };

/**
 * Opens a new tournament on the player's chosen terms, and goes to it as its host.
 * @type {Screen}
 */
export async function newTournamentScreen({ signal }) {
  const { variant, firstTo } = load("terms");
  const request = { variant, firstTo: firstTo ? Math.min(firstTo, MAX_FIRST_TO) : undefined };
  const { code, hostToken } = await call("CreateTournament", request, { signal });
  updateParticipation(code, { hostToken });
  navigate(`./${code}`, { replace: true });
}

/**
 * @param {Context} context
 * @param {string} code
 * @param {{watchOnly?: boolean}} [options] With `watchOnly`, even an entrant is shown the whole bracket.
 * @returns {Promise<void>}
 */
export async function showTournament(context, code, { watchOnly = false } = {}) {
  await loadStyleSheet("tournament");
  const entrantToken = watchOnly ? undefined : await acceptedEntrantToken(code);
  if (context.signal.aborted) {
    return;
  }
  const { hostToken } = participationIn(code);
  await new TournamentScreen(context, { code, hostToken, entrantToken, watchOnly }).run();
}

/**
 * @param {string} code
 * @returns {Promise<string | undefined>} This browser's token in the tournament, if the server has let it in.
 */
async function acceptedEntrantToken(code) {
  const { entrantToken, joined } = participationIn(code);
  if (!entrantToken || joined) {
    return entrantToken;
  }
  // A join was sent and never confirmed. It may have been refused, or only its answer may have been lost.
  try {
    await call("GetTournament", { token: entrantToken });
    return entrantToken;
  } catch (error) {
    if (reasonOf(error) === "UNKNOWN_TOKEN") {
      return undefined;
    }
    throw error;
  }
}

/**
 * Enters the player. If the tournament takes no more entrants, that is no error: the player goes on to watch it.
 * @param {string} code
 * @param {string} playerName
 * @returns {Promise<void>}
 */
async function join(code, playerName) {
  const entrantToken = participationIn(code).entrantToken ?? newToken();
  updateParticipation(code, { entrantToken });
  try {
    await call("JoinTournament", { code, playerName, entrantToken });
    updateParticipation(code, { joined: true });
  } catch (error) {
    if (!reasonOf(error).startsWith("TOURNAMENT_")) {
      throw error;
    }
  }
}

/** Follows a tournament, and swaps one scene for the next as its state changes. */
class TournamentScreen {
  /**
   * @param {Context} context
   * @param {{code: string, hostToken?: string, entrantToken?: string, watchOnly: boolean}} viewer
   */
  constructor(context, viewer) {
    this.context = context;
    this.viewer = viewer;
    /** Aborting this stops the polling, and leaves the open scene where it is. */
    this.following = new AbortController();
    this.offlineNote = html("p", { class: "offline", "aria-live": "polite" });
    /** @type {Tournament | undefined} */
    this.state = undefined;
    /** @type {OpenScene | undefined} */
    this.shown = undefined;
    /**
     * What an entrant has chosen to do while they have no match to play.
     * @type {Scene | undefined}
     */
    this.pastime = undefined;
    /**
     * The watch code of the match that the viewer last left, so that a final is not forced on them again.
     * @type {string | undefined}
     */
    this.dismissedWatchCode = undefined;
    /**
     * Makes `run` reject with the error of a match that is shown as a scene.
     * @type {(error: unknown) => void}
     */
    this.fail = () => {};
  }

  /** @returns {Promise<void>} */
  async run() {
    const { code, entrantToken } = this.viewer;
    this.context.signal.addEventListener("abort", () => this.stop());
    const matchFailure = new Promise((_, reject) => {
      this.fail = reject;
    });
    const polling = followTournament(entrantToken ? { token: entrantToken } : { code }, this.following.signal, {
      onState: (state) => this.onState(state),
      onConnectionLost: () => setText(this.offlineNote, t("match.offline")),
    });
    try {
      await Promise.race([polling, matchFailure]);
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  /** @private */
  stop() {
    this.following.abort();
    this.shown?.lifetime.abort();
  }

  /**
   * @private
   * @param {Tournament} state
   */
  onState(state) {
    this.state = state;
    setText(this.offlineNote, "");
    const { nextCode } = state;
    // `nextCode` names the tournament that follows this one. The host may see it before
    // CreateTournament has returned the new host token, and must wait for that.
    if (!nextCode || (this.viewer.hostToken && !participationIn(nextCode).hostToken)) {
      this.draw({ mayLinger: true });
      return;
    }
    this.following.abort();
    this.moveOnTo(nextCode, state);
  }

  /**
   * Goes to the tournament that the host has opened after this one. An entrant joins it under the same name.
   * @private
   * @param {string} nextCode
   * @param {Tournament} state
   * @returns {Promise<void>}
   */
  async moveOnTo(nextCode, state) {
    const { entrantToken, hostToken } = this.viewer;
    const me = entrantToken ? state.entrants?.[0] : undefined;
    if (me && !me.withdrawn && !participationIn(nextCode).joined) {
      try {
        await join(nextCode, currentAccount() ? "" : me.name);
      } catch {
        // The next screen offers the form to join by hand.
      }
    }
    if (!this.context.signal.aborted) {
      const address = entrantToken || hostToken ? `./${nextCode}` : `./${nextCode}#bracket`;
      navigate(address, { replace: true });
    }
  }

  /**
   * Shows the view that the tournament's state calls for.
   * @private
   * @param {{mayLinger: boolean}} options Whether a match that is over may stay on the screen for a moment.
   */
  draw({ mayLinger }) {
    if (!this.state || this.following.signal.aborted) {
      return;
    }
    const scene = this.chooseScene(this.state);
    if (scene.key !== this.shown?.scene.key) {
      if (mayLinger && this.shown?.scene.lingers) {
        this.shown.lingerTimer ??= setTimeout(() => this.draw({ mayLinger: false }), LINGER_MS);
        return;
      }
      this.replaceScene(scene);
    }
    this.shown?.view.update?.(this.state);
  }

  /**
   * Closes the view that is shown and opens `scene`. A closed view can no longer draw.
   * @private
   * @param {Scene} scene
   */
  replaceScene(scene) {
    clearTimeout(this.shown?.lingerTimer);
    this.shown?.lifetime.abort();
    const lifetime = new AbortController();
    const view = scene.open({
      ...this.context,
      signal: lifetime.signal,
      show: (...children) => {
        if (!lifetime.signal.aborted) {
          this.context.show(...children, !scene.isMatch && this.offlineNote);
        }
      },
    });
    this.shown = { scene, view, lifetime };
  }

  /**
   * Picks what to show: the viewer's own match, else the live final, else their pastime (a match
   * that they chose to watch or practise in), else the view between matches.
   * @private
   * @param {Tournament} state
   * @returns {Scene}
   */
  chooseScene(state) {
    const { seatToken, phase } = state;
    const finalCode = liveFinalCode(state);
    const isFinalDue = finalCode && finalCode !== this.dismissedWatchCode;
    if (seatToken || isFinalDue || phase === "finished") {
      this.pastime = undefined;
    }
    if (seatToken) {
      const connect = () => new MatchConnection({ seat: seatWithToken(seatToken) });
      return { ...this.matchScene(seatToken, connect), lingers: true };
    }
    if (isFinalDue) {
      return { ...this.watchScene(finalCode), lingers: true };
    }
    return this.pastime ?? this.sceneBetweenMatches(state);
  }

  /**
   * What to show when no match is on screen: a join form, an entrant's status, or the projector's
   * view.
   * @private
   * @param {Tournament} state
   * @returns {Scene}
   */
  sceneBetweenMatches(state) {
    const { entrantToken, hostToken, watchOnly } = this.viewer;
    const { phase, title = t("tournament.join.title"), entrants = [] } = state;
    if (entrantToken) {
      if (phase === "open" && entrants[0].withdrawn) {
        return joinScene("rejoin", t("tournament.join.removedTitle"), state);
      }
      const pastimes = {
        watch: (/** @type {string} */ watchCode) => this.startPastime(this.watchScene(watchCode)),
        playBot: () => this.startPastime(this.practiceScene(state.variant)),
      };
      return { key: "entrant", open: (context) => new EntrantScreen(context, entrantToken, pastimes) };
    }
    if (phase === "open" && !hostToken && !watchOnly) {
      return joinScene("join", title, state);
    }
    return { key: phase, open: (context) => new BigScreen(context, state, hostToken) };
  }

  /**
   * Shows a match that a waiting entrant chose to watch or to practise in.
   * @private
   * @param {Scene} scene
   */
  startPastime(scene) {
    this.pastime = scene;
    this.draw({ mayLinger: false });
  }

  /**
   * A match against a bot, for an entrant who is waiting.
   * @private
   * @param {Variant} [variant]
   * @returns {Scene}
   */
  practiceScene(variant) {
    return this.matchScene("practice", () => {
      const seat = newSeat({ variant, ...PRACTICE_MATCH }, { inTournament: true });
      return new MatchConnection({ seat });
    });
  }

  /**
   * @private
   * @param {string} watchCode
   * @returns {Scene}
   */
  watchScene(watchCode) {
    return this.matchScene(watchCode, () => new MatchConnection({ watchCode }));
  }

  /**
   * Describes a match as one of the views that a tournament's screen can switch to.
   * @private
   * @param {string} key
   * @param {() => MatchConnection} connect Called only if the scene is opened.
   * @returns {Scene}
   */
  matchScene(key, connect) {
    return { key, isMatch: true, open: (context) => this.openMatch(context, connect()) };
  }

  /**
   * Shows a match inside the tournament's screen. Leaving it returns to the tournament.
   * @private
   * @param {Context} context
   * @param {MatchConnection} connection
   * @returns {SceneView}
   */
  openMatch(context, connection) {
    const backToTournament = () => {
      this.pastime = undefined;
      this.dismissedWatchCode = connection.watchCode;
      this.draw({ mayLinger: false });
    };
    connection.addEventListener("change", () => {
      // The server was caught cheating. Stop following the tournament, or its next update could
      // replace the warning.
      if (connection.state.fault) {
        this.following.abort();
      }
    });
    new MatchScreen(context, connection, backToTournament).run().catch(this.fail);
    return {};
  }
}

/**
 * @param {string} token A token that the server made for one of the entrant's matches.
 * @returns {Seat} The saved seat with that token, which is made if this is the first sight of it.
 */
function seatWithToken(token) {
  const saved = load("seats").find((seat) => seat.token === token);
  return saved ?? newSeat({}, { token, taken: true, inTournament: true });
}

/**
 * The form by which a player enters the tournament.
 * @param {string} key
 * @param {string} title
 * @param {Tournament} tournament
 * @returns {Scene}
 */
function joinScene(key, title, tournament) {
  /** @returns {Promise<void>} */
  async function submit() {
    await join(tournament.code, guestName());
    refresh();
  }

  return {
    key,
    open({ show }) {
      const name = tournament.madeUpNames
        ? [html("p", {}, t("tournament.join.madeUpName"))]
        : [nameField(""), html("small", { class: "quiet" }, t("tournament.join.nameAdvice"))];
      const terms = html("p", {}, describeTerms(tournament));
      const watchLink = link(t("tournament.join.watchButton"), `./${tournament.code}#bracket`);
      show(
        notice(poster("rock", "paper", "scissors"), title, terms, form(t("button.join"), submit, ...name), watchLink),
      );
      return {};
    },
  };
}
