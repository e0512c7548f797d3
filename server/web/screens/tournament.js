// Follows a tournament, and chooses the scene (a match, a round, the big screen or a form) that each viewer sees.

import { MatchConnection } from "../connection/match.js";
import { acceptedEntrantToken, createTournament, followTournament, joinTournament } from "../connection/tournament.js";
import { lastPairing, liveFinalCode } from "../state/bracket.js";
import { isSmallGroup, sameTerms } from "../state/free-for-all.js";
import { currentAccount, guestName, load, newSeat, participationIn } from "../state/saved.js";
import { stageName } from "../view/bracket.js";
import { html, loadStyleSheet, setText } from "../view/dom.js";
import { t } from "../view/language.js";
import { keepAwake } from "../view/wake-lock.js";
import { BigScreen } from "./big-screen.js";
import { EntrantScreen } from "./entrant.js";
import { FreeForAllScreen } from "./free-for-all.js";
import { showInvitation, showJoinForm } from "./joining.js";
import { MatchScreen } from "./match.js";
import { navigate } from "./navigation.js";

/** @import { Context } from "./navigation.js" */

/**
 * @typedef {object} Sight What a scene knows of the tournament.
 * @property {Tournament} state An entrant's own view, or else the whole view.
 * @property {Tournament} [everyone] The whole view, which an entrant has only in a scene that needs it.
 * @property {boolean} isOffline
 */

/** @typedef {{update?: (sight: Sight) => void}} SceneView An open scene, which may want each new state. */

/**
 * @typedef {object} Scene One of the things that a tournament's screen can show, such as a match or the bracket.
 * @property {string} key Identifies the scene. One that is chosen again is not opened again.
 * @property {(context: Context) => SceneView} open Shows the scene.
 * @property {boolean} [saysIfOffline] Whether it says itself when the connection is lost.
 * @property {boolean} [needsEveryone] Whether it needs the whole view.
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
const PRACTICE_MATCH = { firstTo: 3, bot: { name: "markov" } };

/**
 * @param {Context} context
 * @param {string} code
 * @param {Invitation} [invitation] With it, someone who has no part in the tournament is asked to join. Without it,
 * they watch.
 * @returns {Promise<void>}
 */
export async function showTournament(context, code, invitation) {
  const styles = [loadStyleSheet("tournament"), loadStyleSheet("free-for-all")];
  const [entrantToken] = await Promise.all([acceptedEntrantToken(code), ...styles]);
  if (context.signal.aborted) {
    return;
  }
  const { hostToken } = participationIn(code);
  if (invitation && !entrantToken && !hostToken) {
    await showInvitation(context, code, invitation);
    return;
  }
  await new TournamentScreen(context, { code, hostToken, entrantToken }).run();
}

/** Follows a tournament, and swaps one scene for the next as its state changes. */
class TournamentScreen {
  /**
   * @param {Context} context
   * @param {{code: string, hostToken?: string, entrantToken?: string}} viewer
   */
  constructor(context, viewer) {
    this.context = context;
    this.viewer = viewer;
    /** Aborting this stops the polling, and leaves the open scene where it is. */
    this.following = new AbortController();
    /** Aborting this lets the screen go to sleep. */
    this.awake = new AbortController();
    this.isOffline = false;
    this.offlineNote = html("p", { class: "offline", "aria-live": "polite" });
    /** @type {Tournament | undefined} */
    this.state = undefined;
    /**
     * The whole view, while an entrant follows it beside their own.
     * @type {{following: AbortController, state?: Tournament} | undefined}
     */
    this.everyone = undefined;
    /** @type {OpenScene | undefined} */
    this.shown = undefined;
    /**
     * What an entrant has chosen to do while it is not their turn.
     * @type {Scene | undefined}
     */
    this.pastime = undefined;
    /**
     * The round of a free-for-all that was open when the pastime began.
     * @type {number | undefined}
     */
    this.pastimeRound = undefined;
    /**
     * The watch code of the match that the viewer last left, so that a final is not forced on them again.
     * @type {string | undefined}
     */
    this.dismissedWatchCode = undefined;
    /**
     * Makes `run` reject with the error of a match that is shown as a scene, or of the whole view.
     * @type {(error: unknown) => void}
     */
    this.fail = () => {};
  }

  /** @returns {Promise<void>} */
  async run() {
    const { entrantToken } = this.viewer;
    this.context.signal.addEventListener("abort", () => this.stop());
    keepAwake(this.awake.signal);
    const failure = new Promise((_, reject) => {
      this.fail = reject;
    });
    const polling = followTournament(entrantToken ? { token: entrantToken } : this.wholeView(), this.following.signal, {
      onState: (state) => this.onState(state),
      onConnectionLost: () => {
        this.isOffline = true;
        this.draw({ mayLinger: true });
      },
    });
    try {
      await Promise.race([polling, failure]);
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  /** @private */
  stop() {
    this.following.abort();
    this.awake.abort();
    this.followEveryone(false);
    this.shown?.lifetime.abort();
  }

  /**
   * @private
   * @returns {{code: string} | {token: string}} What asks for the whole view. The host's has the typed names too.
   */
  wholeView() {
    const { code, hostToken } = this.viewer;
    return hostToken ? { token: hostToken } : { code };
  }

  /**
   * Starts or stops following the whole view beside an entrant's own.
   * @private
   * @param {boolean} isWanted
   */
  followEveryone(isWanted) {
    if (!isWanted) {
      this.everyone?.following.abort();
      this.everyone = undefined;
    } else if (!this.everyone) {
      const following = new AbortController();
      this.everyone = { following };
      /** @param {Tournament} state */
      const onState = (state) => {
        this.everyone = { following, state };
        this.draw({ mayLinger: true });
      };
      followTournament(this.wholeView(), following.signal, { onState, onConnectionLost: () => {} }).catch(this.fail);
    }
  }

  /**
   * @private
   * @param {Tournament} state
   */
  onState(state) {
    const { phase, nextCode } = state;
    if (phase !== this.state?.phase) {
      this.pastime = undefined;
    }
    if (phase === "finished") {
      this.awake.abort();
    }
    this.state = state;
    this.isOffline = false;
    // `nextCode` names the tournament that follows this one. The host may see it before
    // CreateTournament has returned the new host token, and must wait for that.
    if (!nextCode || (this.viewer.hostToken && !participationIn(nextCode).hostToken)) {
      this.draw({ mayLinger: true });
    } else {
      this.moveOnTo(nextCode, state);
    }
  }

  /**
   * Opens another tournament on the same terms. The server leads this one's entrants and watchers to it.
   * @private
   * @returns {Promise<void>}
   */
  async playAgain() {
    const state = /** @type {Tournament} */ (this.state);
    const { code } = await createTournament({ ...sameTerms(state), previousHostToken: this.viewer.hostToken });
    await this.moveOnTo(code, state);
  }

  /**
   * Goes to the tournament that the host has opened after this one, and enters an entrant in it.
   * @private
   * @param {string} nextCode
   * @param {Tournament} state
   * @returns {Promise<void>}
   */
  async moveOnTo(nextCode, state) {
    if (this.following.signal.aborted) {
      return;
    }
    this.following.abort();
    const { entrantToken, hostToken } = this.viewer;
    const me = entrantToken ? state.entrants?.[0] : undefined;
    if (me && !me.withdrawn && !participationIn(nextCode).joined) {
      // If this fails, the next screen offers the form to join by hand.
      await joinAgain(nextCode, state, me).catch(() => {});
    }
    if (!this.context.signal.aborted) {
      const address = entrantToken || hostToken ? `./${nextCode}` : `./${nextCode}#bracket`;
      navigate(address, { replace: true });
    }
  }

  /**
   * Shows the view that the tournament's state calls for.
   * @private
   * @param {{mayLinger: boolean}} options Whether a scene that is over may stay on the screen for a moment.
   */
  draw({ mayLinger }) {
    const { state, isOffline } = this;
    if (!state || this.following.signal.aborted) {
      return;
    }
    const scene = this.chooseScene(state);
    if (scene.key !== this.shown?.scene.key) {
      if (mayLinger && this.shown?.scene.lingers) {
        this.shown.lingerTimer ??= setTimeout(() => this.draw({ mayLinger: false }), LINGER_MS);
      } else {
        this.replaceScene(scene);
      }
    }
    const isEntrant = Boolean(this.viewer.entrantToken);
    this.followEveryone(isEntrant && Boolean(scene.needsEveryone));
    setText(this.offlineNote, isOffline ? t("match.offline") : "");
    this.shown?.view.update?.({ state, everyone: isEntrant ? this.everyone?.state : state, isOffline });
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
          this.context.show(...children, !scene.saysIfOffline && this.offlineNote);
        }
      },
    });
    this.shown = { scene, view, lifetime };
  }

  /**
   * Picks what to show: the viewer's own match, else the live final, else their pastime, else their usual scene.
   * @private
   * @param {Tournament} state
   * @returns {Scene}
   */
  chooseScene(state) {
    const { seatToken, yourTurn, stages = 0 } = state;
    const latest = lastPairing(state);
    const finalCode = liveFinalCode(state);
    const isFinalDue = finalCode && finalCode !== this.dismissedWatchCode;
    // A host may turn to the controls during their own turn, so only a later turn calls them back.
    const isNewTurn = yourTurn && state.round !== this.pastimeRound;
    // A pastime ends as soon as the countdown to the entrant's next match begins.
    if (seatToken || isNewTurn || isFinalDue || latest?.startsIn !== undefined) {
      this.pastime = undefined;
    }
    if (seatToken) {
      const connect = () => new MatchConnection({ seat: seatWithToken(seatToken) });
      return { ...this.matchScene(seatToken, connect, stageName(latest?.stage ?? stages, stages)), lingers: true };
    }
    if (isFinalDue) {
      return { ...this.watchScene(finalCode, stageName(stages, stages)), lingers: true };
    }
    const { entrantToken } = this.viewer;
    return this.pastime ?? (entrantToken ? this.entrantsScene(state, entrantToken) : this.bigScreenScene(state));
  }

  /**
   * @private
   * @param {Tournament} state
   * @param {string} entrantToken
   * @returns {Scene}
   */
  entrantsScene(state, entrantToken) {
    const { hostToken } = this.viewer;
    const { format, joinable, stages = 0, entrants = [] } = state;
    const [me] = entrants;
    const seeEveryone = () => this.startPastime(this.bigScreenScene(this.state ?? state, () => this.startPastime()));
    if (format === "free_for_all" && me.place) {
      const player = { entrantToken, isHost: Boolean(hostToken), seeEveryone, playAgain: this.hostsPlayAgain() };
      return {
        key: "rounds",
        saysIfOffline: true,
        needsEveryone: isSmallGroup(state) || Boolean(hostToken),
        open: (context) => new FreeForAllScreen(context, state, player),
      };
    }
    // A host who plays too still shows the lobby, and has the controls if they are off the list.
    if (format === "free_for_all" && hostToken) {
      return this.bigScreenScene(state);
    }
    if (me.withdrawn && joinable) {
      return {
        key: "rejoin",
        open(context) {
          showJoinForm(context, state, t("tournament.join.removedTitle"));
          return {};
        },
      };
    }
    const pastimes = {
      seeEveryone,
      playBot: () => this.startPastime(this.practiceScene(state.variant)),
      /** @param {Pairing} pairing */
      watch: ({ watchCode = "", stage }) => {
        this.startPastime(this.watchScene(watchCode, stageName(stage, this.state?.stages ?? stages)));
      },
    };
    return { key: "entrant", open: (context) => new EntrantScreen(context, entrantToken, pastimes) };
  }

  /**
   * @private
   * @param {Tournament} state
   * @param {() => void} [back] Given to an entrant who has asked to see everyone.
   * @returns {Scene}
   */
  bigScreenScene(state, back) {
    const { hostToken, entrantToken } = this.viewer;
    const viewer = { hostToken, back, playAgain: this.hostsPlayAgain(), mayJoin: !hostToken && !entrantToken };
    return {
      key: state.phase,
      needsEveryone: true,
      lingers: !entrantToken && state.format === "free_for_all" && state.phase === "playing",
      open: (context) => new BigScreen(context, state, viewer),
    };
  }

  /**
   * @private
   * @returns {(() => Promise<void>) | undefined}
   */
  hostsPlayAgain() {
    return this.viewer.hostToken ? () => this.playAgain() : undefined;
  }

  /**
   * Shows what a waiting entrant chose to do or, with no scene, their own screen again.
   * @private
   * @param {Scene} [scene]
   */
  startPastime(scene) {
    this.pastime = scene;
    this.pastimeRound = this.state?.round;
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
   * @param {string} stage
   * @returns {Scene}
   */
  watchScene(watchCode, stage) {
    return this.matchScene(watchCode, () => new MatchConnection({ watchCode }), stage);
  }

  /**
   * Describes a match as one of the views that a tournament's screen can switch to.
   * @private
   * @param {string} key
   * @param {() => MatchConnection} connect Called only if the scene is opened.
   * @param {string} [stage] The name of the match's stage, unless it is for practice.
   * @returns {Scene}
   */
  matchScene(key, connect, stage) {
    return { key, saysIfOffline: true, open: (context) => this.openMatch(context, connect(), stage) };
  }

  /**
   * Shows a match inside the tournament's screen. Leaving it returns to the tournament.
   * @private
   * @param {Context} context
   * @param {MatchConnection} connection
   * @param {string} [stage]
   * @returns {SceneView}
   */
  openMatch(context, connection, stage) {
    const back = () => {
      this.dismissedWatchCode = connection.watchCode;
      this.startPastime();
    };
    connection.addEventListener("change", () => {
      // The server was caught cheating. Stop following the tournament, or its next update could
      // replace the warning.
      if (connection.state.fault) {
        this.following.abort();
      }
    });
    new MatchScreen(context, connection, { back, stageName: stage }).run().catch(this.fail);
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
 * Enters the next tournament under the name that the entrant had in the last, so that one which the host replaced
 * does not come back. Where all names are made up, the typed one is sent, since only the host sees it.
 * @param {string} code
 * @param {Tournament} last
 * @param {Entrant} me
 * @returns {Promise<void>}
 */
function joinAgain(code, last, me) {
  const hasOwnName = last.madeUpNames || me.name === currentAccount()?.name;
  return hasOwnName ? joinTournament(code, guestName()) : joinTournament(code, me.name, { asGuest: true });
}
