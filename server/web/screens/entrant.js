// What an entrant is told between matches.

import { call } from "../connection/rpc.js";
import { stageName } from "../state/bracket.js";
import { button, html, link, setText } from "../view/dom.js";
import { poster } from "../view/hands.js";
import { notice, openDialog } from "../view/parts.js";
import { clock } from "../view/words.js";

/** @import { Context } from "./navigation.js" */

/** A headline, and what comes next. @type {(tournament: Tournament) => [string, string]} */
function news({ phase, winner, stages = 0, pairings = [], entrants = [] }) {
  const [{ name, place, withdrawn }] = entrants;
  const [latest, before] = [pairings.at(-1), pairings.at(-2)];
  const opponent = latest?.playerOne === name ? latest.playerTwo : latest?.playerOne;
  /** @type {(pairing: Pairing | undefined, verb: string) => string} */
  const lot = (pairing, verb) =>
    pairing?.decision === "lot" ? `Neither of you won, so a coin was tossed, and you ${verb}. ` : "";
  const placed = place ? `${lot(latest, "lost")}You finish in place ${place}.` : "";
  if (place === 1) return ["You are the champion!", `${lot(latest, "won")}Well done, ${name}!`];
  if (phase === "finished") return [winner ? `${winner} is the champion!` : "The tournament was ended", placed];
  if (phase === "open") return [`You are in, ${name}!`, "Keep this page open. It starts soon."];
  if (place || withdrawn)
    return [withdrawn ? "You are out" : "Well played!", `${placed} You will be called back for the final.`];
  const passed = before?.decision === "bye" ? "You got a free pass. " : lot(before, "won");
  const stage = stageName(latest?.stage ?? 1, stages);
  return opponent
    ? [`Next: you play ${opponent}`, `${passed}${stage}.`]
    : ["You are through!", `${passed}Your next opponent is still playing.`];
}

/**
 * Returns what updates it.
 * @type {(context: Context, entrantToken: string, pastimes: {watch: (code: string) => void, playBot: () => void}) => (tournament: Tournament) => void}
 */
export function entrantScreen({ show, signal, server }, entrantToken, pastimes) {
  const [status, countdown] = [html("p", { role: "status" }), html("p", { class: "count", role: "timer" })];
  let [watchCode, starts] = ["", 0];
  const watch = button("", () => pastimes.watch(watchCode), "primary");
  const playBot = button("Play the computer", pastimes.playBot);
  const bracket = link("See everyone", `${location.pathname}#bracket`);
  const leave = button("Leave", () =>
    openDialog(
      "Leave the tournament?",
      button("Stay", () => {}, "primary"),
      button("Leave now", () =>
        call("LeaveTournament", { entrantToken }).catch(() => setText(status, "That didn't work. Try again.")),
      ),
    ),
  );
  const home = link("Home", "/");
  const element = notice(
    poster("rock", "paper", "scissors"),
    "",
    status,
    countdown,
    watch,
    playBot,
    bracket,
    leave,
    home,
  );
  const tick = () => setText(countdown, starts ? `Starts in ${clock(starts - Date.now())}` : "");
  const ticking = setInterval(tick, 250);
  signal.addEventListener("abort", () => clearInterval(ticking));

  return (tournament) => {
    const { phase, toWatch, pairings = [], entrants = [] } = tournament;
    const [headline, detail] = news(tournament);
    const [startsIn, isOver] = [pairings.at(-1)?.startsIn, phase === "finished"];
    const isOut = Boolean(isOver || entrants[0].place || entrants[0].withdrawn);
    [watchCode, starts] = [toWatch?.watchCode ?? "", startsIn === undefined ? 0 : Date.now() + startsIn];
    setText(/** @type {HTMLElement} */ (element.querySelector("h1")), headline);
    setText(status, detail);
    setText(watch, `Watch ${toWatch?.playerOne} and ${toWatch?.playerTwo}`);
    watch.hidden = !watchCode || isOver;
    playBot.hidden = isOver || starts > 0 || Boolean(server.invitationOnly && !server.botsAllowed);
    // That screen would not call them to a match.
    bracket.hidden = home.hidden = !isOut;
    leave.hidden = isOut;
    tick();
    if (!element.isConnected) show(element);
  };
}
