// Playing or watching one match. It joins the match's connection to its view, from the lobby to the end.

import { MatchConnection } from "../connection/match.js";
import { call, RpcError, reasonOf } from "../connection/rpc.js";
import { ROUNDS_MISSING } from "../state/audit.js";
import { hasThrown, isChallenge } from "../state/match.js";
import { letterOf, roundsIn, throwsOf } from "../state/rules.js";
import { findSeat, forgetSeat, markSeatUnknown, updateSeat } from "../state/saved.js";
import { button, html, icon, link, setText } from "../view/dom.js";
import { playCue } from "../view/feedback.js";
import { poster } from "../view/hands.js";
import { t } from "../view/language.js";
import { MatchView } from "../view/match.js";
import { dismissButton, heading, notice, openDialog, rulesList } from "../view/parts.js";
import { invitationCard } from "../view/share.js";
import { Complaint, describeTerms, shownName } from "../view/words.js";
import { navigate, refresh, startMatch } from "./navigation.js";

/** @import { TextKey } from "../view/language.js" */
/** @import { Debrief } from "../view/match.js" */
/** @import { Context, Screen } from "./navigation.js" */

const RESIGN_TIMEOUT_MS = 3000;
/** After an error with one of these reasons, a seat is not worth going back to. */
const FINAL_REASONS = ["UNKNOWN_CODE", "NOBODY_JOINED", "NO_REMATCH", "MATCH_DAMAGED"];

/**
 * Plays from the saved seat whose id is `context.argument`.
 * @type {Screen}
 */
export async function playScreen(context) {
  const seat = findSeat(context.argument);
  if (!seat) {
    // This browser has no such seat: the address came from another. Only the invitation code in its
    // path is of use here.
    navigate(location.pathname, { replace: true });
    return;
  }
  try {
    await new MatchScreen(context, new MatchConnection({ seat })).run();
  } catch (error) {
    const wasRefused = error instanceof RpcError && !seat.taken;
    if (wasRefused || FINAL_REASONS.includes(reasonOf(error))) {
      updateSeat(seat.id, { over: true });
    } else if (reasonOf(error) === "UNKNOWN_TOKEN") {
      markSeatUnknown(seat.id);
    }
    if (error instanceof RpcError && error.field === "bot.name") {
      throw new Complaint(t("error.link.unknownBot", { name: seat.start.bot?.name }));
    }
    throw error;
  }
}

/**
 * Watches the match whose watch code is `context.argument`.
 * @type {Screen}
 */
export function watchScreen(context) {
  return new MatchScreen(context, new MatchConnection({ watchCode: context.argument })).run();
}

/** Shows the lobby, the match or a warning, whichever the connection's state calls for. */
export class MatchScreen {
  /**
   * @param {Context} context
   * @param {MatchConnection} connection
   * @param {{back: () => void, stageName?: string}} [tournament] Given when the match is shown within a tournament.
   * A practice match has no `stageName`.
   */
  constructor(context, connection, tournament) {
    this.context = context;
    this.connection = connection;
    this.seat = connection.seat;
    this.backToTournament = tournament?.back;
    this.stageName = tournament?.stageName;
    /** Aborting this stops the connection and all drawing, and leaves on the screen whatever is there. */
    this.following = new AbortController();
    this.offlineNote = html("p", { class: "complaint", "aria-live": "polite" });
    /** @type {MatchView | undefined} */
    this.view = undefined;
    /**
     * The invitation's code in the lobby that is shown, or "" in a lobby that has none.
     * @type {string | undefined}
     */
    this.lobbyCode = undefined;
  }

  /** @returns {Promise<void>} */
  async run() {
    const { signal } = this.following;
    this.context.signal.addEventListener("abort", () => this.following.abort());
    this.connection.addEventListener("change", () => this.draw(), { signal });
    this.draw();
    try {
      await this.connection.run(signal);
    } catch (error) {
      this.following.abort();
      throw error;
    }
  }

  /** @private */
  draw() {
    const { state } = this.connection;
    if (state.fault === ROUNDS_MISSING) {
      this.following.abort();
      this.context.show(lostRoundsNotice(this.seat));
    } else if (state.fault) {
      this.following.abort();
      playCue("alarm");
      this.context.show(unfairNotice(state.fault));
    } else if (state.started) {
      this.view ??= this.openView(state.started);
      this.view.update(state);
    } else if (state.finished) {
      const advice = html("p", { role: "alert" }, t("error.NOBODY_JOINED.advice"));
      this.context.show(notice(poster("paper"), t("error.NOBODY_JOINED.title"), advice, link(t("button.home"), "./")));
    } else {
      this.drawLobby();
    }
  }

  /** @private */
  drawLobby() {
    const { offline, waiting, open } = this.connection.state;
    setText(this.offlineNote, offline ? t("lobby.offline") : "");
    // A challenge's link is held back until the server has the throw, since the player may then close the page.
    const isThrowUnsent = open.mine && !open.accepted;
    const code = isThrowUnsent ? "" : (waiting?.code ?? "");
    if (code === this.lobbyCode) {
      return;
    }
    this.lobbyCode = code;
    if (code) {
      // With the code in it, the address works as the invitation if the host sends it to the friend.
      history.replaceState(null, "", `./${code}${location.hash}`);
    }

    const { show, server } = this.context;
    const cancel = button(t("button.cancel"), () => this.cancel("./"));
    if (this.backToTournament) {
      show(notice(poster("rock", "rock"), t("lobby.gettingReady"), this.offlineNote));
    } else if (code && open.accepted) {
      const ways = html("div", { class: "row" }, link(t("button.home"), "./"), cancel);
      show(challengeLobby(code, server, this.offlineNote, ways));
    } else if (code) {
      const challenge = button(t("challenge.offerButton"), () => this.cancel("./#challenge"), "choice rock slim");
      challenge.prepend(icon("chat"));
      show(invitationLobby(code, server, this.offlineNote, challenge, cancel));
    } else {
      const { title, lines } = describeWait(this.seat);
      const status = html("div", { role: "status" }, ...lines.map((line) => html("p", {}, line)));
      show(notice(poster("rock", "rock"), title, status, this.offlineNote, cancel));
    }
  }

  /**
   * @private
   * @param {Started} started
   * @returns {MatchView}
   */
  openView(started) {
    const { signal } = this.following;
    const view = new MatchView(this.connection.state, started, {
      seat: this.seat,
      stageName: this.stageName,
      signal,
      actions: {
        throw: (thrown) => this.connection.throw(thrown),
        leave: () => this.askToLeave(),
        showHelp: () => showHelp(started, this.context.server),
        playAgain: () => this.playAgain(started),
        debrief: (finished) => loadDebrief(started, finished, this.context.server),
        backToTournament: this.backToTournament,
      },
    });
    this.context.show(view.element);
    /** @param {KeyboardEvent} event */
    function throwByKey(event) {
      const thrown = throwOfKey(event, started.variant);
      if (thrown) {
        view.throw(thrown);
      }
    }
    addEventListener("keydown", throwByKey, { signal });
    if (!started.roundsPlayed) {
      playCue("start");
    }
    return view;
  }

  /**
   * Stops waiting for an opponent. The saved seat is kept unless the server confirms, since someone
   * could still join the match.
   * @private
   * @param {string} nextAddress
   * @returns {Promise<void>}
   */
  async cancel(nextAddress) {
    this.following.abort();
    if (this.seat && (await resign(this.seat, { abort: true }))) {
      forgetSeat(this.seat.id);
    }
    if (!this.context.signal.aborted) {
      navigate(nextAddress, { replace: true });
    }
  }

  /** @private */
  askToLeave() {
    const { seat } = this;
    const { state } = this.connection;
    if (!seat || state.finished) {
      this.exit({ replace: false });
      return;
    }
    // Leaving a knock-out match always loses it. Any other match can be called off until the player has thrown.
    const isKnockOut = this.backToTournament && !seat.start.bot;
    const canCallOff = !isKnockOut && roundsIn(state.score) === 0 && !hasThrown(state);
    const mayComeBack = !this.backToTournament && state.started && isChallenge(state.started);
    openDialog(
      t("match.leave.title"),
      html("p", {}, t(canCallOff ? "match.leave.nobodyWins" : "match.leave.youLose")),
      dismissButton(t("match.leave.keepPlaying"), "primary"),
      mayComeBack && link(t("challenge.comeBackButton"), "./"),
      canCallOff
        ? button(t("button.leaveNow"), () => this.callOff(seat))
        : button(t("match.leave.giveUp"), () => this.giveUp(seat)),
    );
  }

  /**
   * Leaves a match before the player's first throw, so that nobody wins.
   * @private
   * @param {Seat} seat
   * @returns {Promise<void>}
   */
  async callOff(seat) {
    if (await resign(seat, { abort: true })) {
      forgetSeat(seat.id);
    }
    this.exit({ replace: true });
  }

  /**
   * Resigns. The screen stays to show the ending, unless the server cannot be reached.
   * @private
   * @param {Seat} seat
   * @returns {Promise<void>}
   */
  async giveUp(seat) {
    const isConfirmed = await resign(seat, { abort: false });
    if (!isConfirmed) {
      this.exit({ replace: true });
    }
  }

  /**
   * Goes back to the tournament or home, unless the player has already gone somewhere else.
   * @private
   * @param {{replace: boolean}} options
   */
  exit(options) {
    if (this.context.signal.aborted) {
      return;
    }
    if (this.backToTournament) {
      this.backToTournament();
    } else {
      navigate("./", options);
    }
  }

  /**
   * Starts another match against the same bot, or asks the same person for a rematch.
   * @private
   * @param {Started} started
   */
  playAgain(started) {
    const { seat } = this;
    if (seat) {
      const start = seat.start.bot ? seat.start : { rematch: { token: seat.token } };
      startMatch(start, { replace: true, opponent: started.opponentName, code: seat.code });
    }
  }
}

/**
 * @param {Seat} seat
 * @param {{abort: boolean}} options With `abort`, the match has no winner if this seat has never thrown.
 * @returns {Promise<boolean>} Whether the server confirmed it.
 */
async function resign(seat, { abort }) {
  try {
    await call("ResignMatch", { token: seat.token, abort }, { timeout: RESIGN_TIMEOUT_MS });
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} code
 * @param {ServerInfo} server
 * @param {HTMLElement[]} footer
 * @returns {HTMLElement}
 */
function invitationLobby(code, server, ...footer) {
  const invitation = invitationCard(code, server);
  const hasQrCode = invitation.querySelector("img") !== null;
  const title = heading(t(hasQrCode ? "lobby.scanToPlay" : "home.inviteFriend"));
  const status = html("p", { class: "waiting", role: "status" }, t("lobby.waitingForFriend"));
  return html("div", { class: "lobby" }, title, invitation, status, ...footer);
}

/**
 * @param {string} code
 * @param {ServerInfo} server
 * @param {HTMLElement[]} footer
 * @returns {HTMLElement}
 */
function challengeLobby(code, server, ...footer) {
  const title = heading(t("challenge.sendTitle"));
  const status = html("p", { role: "status" }, t("challenge.sendAdvice"));
  return html("div", { class: "lobby challenge" }, title, status, invitationCard(code, server), ...footer);
}

/**
 * The words of a lobby that has no invitation to show.
 * @param {Seat} [seat]
 * @returns {{title: string, lines: string[]}}
 */
function describeWait(seat) {
  if (seat?.start.quick) {
    return { title: t("lobby.lookingForPlayer"), lines: [t("lobby.lookingAdvice"), describeTerms(seat.start)] };
  }
  if (seat?.start.rematch) {
    const title = t("match.waitingFor", { name: shownName(seat.opponent ?? "") });
    return { title, lines: [t("lobby.askedForRematch")] };
  }
  return { title: t("lobby.gettingReady"), lines: [] };
}

/**
 * Lets the player forget the rounds that the server has lost, and go on from those that it has.
 * @param {Seat} [seat]
 * @returns {HTMLElement}
 */
function lostRoundsNotice(seat) {
  function goOn() {
    if (seat) {
      updateSeat(seat.id, { fault: undefined, open: undefined, over: false });
    }
    refresh();
  }

  const advice = html("p", { role: "alert" }, t("restored.advice"));
  const ways = [button(t("restored.goOnButton"), goOn, "primary"), link(t("button.home"), "./")];
  return notice(poster("paper"), t(ROUNDS_MISSING), advice, ...ways);
}

/**
 * @param {string} fault The key of the text that says how the server broke the rules. Any other is shown as it is.
 * @returns {HTMLElement}
 */
function unfairNotice(fault) {
  const sign = html("p", { class: "warning", "aria-hidden": "true" }, "!");
  const explanation = html(
    "div",
    { class: "stack", role: "alert" },
    html("p", {}, html("strong", {}, t(/** @type {TextKey} */ (fault)))),
    html("p", {}, t("unfair.advice")),
  );
  const element = notice(sign, t("unfair.title"), explanation, link(t("button.home"), "./"));
  element.classList.add("alarm");
  return element;
}

/**
 * @param {Started} started
 * @param {ServerInfo} server
 */
function showHelp({ variant, watchCode }, server) {
  const forWatchers = watchCode ? [html("h2", {}, t("match.help.watchers")), invitationCard(watchCode, server)] : [];
  openDialog(t("match.help.title"), dismissButton(t("button.close"), "close"), rulesList(variant), ...forWatchers);
}

/**
 * Gets the ladder news and the player's habit, to show after a bot match. Their module is fetched
 * only now, and if that fails they are left out.
 * @param {Started} started
 * @param {Finished} finished
 * @param {ServerInfo} server
 * @returns {Promise<Debrief>}
 */
async function loadDebrief(started, finished, server) {
  const ladder = await import("./ladder.js").catch(() => undefined);
  return ladder?.debrief(started, finished, server) ?? {};
}

/**
 * The throw whose letter or number was pressed. A key that types no Latin letter or digit, as under a Russian
 * layout, counts as the one in its place on an English keyboard.
 * @param {KeyboardEvent} event
 * @param {Variant} [variant]
 * @returns {Throw | undefined}
 */
export function throwOfKey(event, variant) {
  const isTyping = event.target instanceof HTMLInputElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) {
    return undefined;
  }
  if (event.repeat) {
    // A held key throws only once. Enter, held on a throw's button, would click it again unless prevented.
    if (event.key === "Enter") {
      event.preventDefault();
    }
    return undefined;
  }
  const isLatin = /^[a-z\d]$/i.test(event.key);
  const key = (isLatin ? event.key : event.code.replace(/^(Key|Digit)/, "")).toLowerCase();
  return throwsOf(variant).find((each, index) => key === letterOf(each) || key === String(index + 1));
}
