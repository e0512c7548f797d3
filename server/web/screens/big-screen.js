// A tournament on the projector, with the host's buttons if this browser opened it.

import { call } from "../connection/rpc.js";
import { resultsCsv } from "../state/bracket.js";
import { updatePart } from "../state/saved.js";
import { bracket, drawNames, podium } from "../view/bracket.js";
import { button, field, fill, html, link, select, setText } from "../view/dom.js";
import { play } from "../view/feedback.js";
import { heading, invitationCard, openDialog } from "../view/parts.js";
import { counted, problem, termsOf } from "../view/words.js";
import { go } from "./navigation.js";

/** @import { Context } from "./navigation.js" */

/** @type {(tournament: Tournament) => void} */
function saveResults(tournament) {
  const href = URL.createObjectURL(new Blob([resultsCsv(tournament)], { type: "text/csv" }));
  html("a", { href, download: `tournament-${tournament.code}.csv` }).click();
}

/**
 * For one phase. Returns what updates it.
 * @type {(context: Context, tournament: Tournament, hostToken?: string) => (tournament: Tournament) => void}
 */
export function bigScreen({ show, server }, tournament, hostToken) {
  const { code, phase, winner, title = "Tournament" } = tournament;
  const complaint = html("p", { class: "complaint", role: "alert" });
  /** @type {(act: () => Promise<unknown>) => () => void} */
  const attempt = (act) => () => {
    setText(complaint, "");
    act().catch((error) => setText(complaint, problem(error).join(". ")));
  };
  /** @type {(label: string, question: string, act: () => Promise<unknown>, ...fields: HTMLElement[]) => void} */
  const confirm = (label, question, act, ...fields) =>
    openDialog(
      question,
      ...fields,
      button(label, attempt(act), "primary"),
      button("Cancel", () => {}),
    );

  const remove = button("Remove someone", () => {
    const still = (tournament.entrants ?? []).filter(({ place, withdrawn }) => !place && !withdrawn);
    const who = select(Object.fromEntries(still.map(({ name }) => [name, name])));
    confirm(
      "Remove",
      "Remove a player?",
      () => call("RemoveEntrant", { hostToken, name: who.value }),
      field("Who", who),
    );
  });
  const makeUp = button(
    "Make up all names",
    attempt(() => call("MakeUpNames", { hostToken })),
  );
  const end = button("End it", () =>
    confirm("End it now", "End it, with no champion?", () => call("EndTournament", { hostToken })),
  );
  const another = async () => {
    const { title, variant, firstTo, turnTime, pause, madeUpNames } = tournament;
    const terms = { title, variant, firstTo, turnTime, pause, madeUpNames };
    const next = await call("CreateTournament", { ...terms, previousHostToken: hostToken });
    updatePart(next.code, { hostToken: next.hostToken });
    go(`/${next.code}`, { replace: true });
  };
  const buttons = {
    open: hostToken
      ? [
          button(
            "Start",
            attempt(() => call("StartTournament", { hostToken })),
            "primary",
          ),
          remove,
          makeUp,
          end,
        ]
      : [],
    playing: hostToken ? [remove, makeUp, end] : [],
    finished: [
      Boolean(hostToken) && button("Play again", attempt(another), "primary"),
      button("Save the results", () => saveResults(tournament)),
      link("Home", "/"),
    ],
  }[phase];

  const [status, names, board] = [
    html("p", { role: "status" }),
    html("ul", { class: "names" }),
    html("div", { class: "board" }),
  ];
  if (phase === "open") fill(board, invitationCard(code, server), names);
  if (winner) play("champion");
  const headline = {
    open: `${title}: scan to join!`,
    playing: title,
    finished: winner ? `${winner} is the champion!` : "The tournament was ended",
  }[phase];
  const header = html("header", {}, heading(headline), status);
  show(
    html("div", { class: `big-screen ${phase}` }, header, board, complaint, html("div", { class: "host" }, ...buttons)),
  );

  return (latest) => {
    tournament = latest;
    const { entrants = [], pairings = [] } = tournament;
    makeUp.hidden = Boolean(tournament.madeUpNames);
    remove.hidden = !entrants.length;
    const count = counted(entrants.length, "player");
    const byLot = pairings.at(-1)?.decision === "lot" ? " The final was decided by a coin toss." : "";
    setText(status, `${count}. ${phase === "playing" ? `Watch with the code ${code}` : termsOf(tournament)}.${byLot}`);
    if (phase === "open") drawNames(names, entrants);
    else fill(board, winner ? podium(tournament) : pairings.length > 0 && bracket(tournament));
  };
}
