// A finished match, round by round on the stage.

import { call } from "../connection/rpc.js";
import { roundsIn } from "../state/rules.js";
import { signedIn } from "../state/saved.js";
import { button, html, icon, setText } from "../view/dom.js";
import { playerCard } from "../view/match.js";
import { heading } from "../view/parts.js";
import { Stage } from "../view/stage.js";
import { earlyEnding, explanation, matchVerdict, participantName, problem, roundVerdict } from "../view/words.js";

/** @type {import("./navigation.js").Screen} */
export async function replay({ show, signal, argument: matchId }) {
  let { match, rounds = [], nextPageToken } = await call("GetReplay", { matchId }, { signal });
  const { player, opponent, finished } = match;
  const total = roundsIn(finished.score);
  const isMine = player.kind === "account" && player.name === signedIn()?.name;
  const sides = { mine: participantName(player), theirs: participantName(opponent), watched: !isMine };

  const stage = new Stage(opponent.kind === "bot", signal);
  const players = [playerCard("mine", sides.mine), playerCard("theirs", sides.theirs)];
  const [title, headline, detail] = [heading("Replay"), html("strong"), html("span")];
  const slider = html("input", {
    type: "range",
    min: 1,
    max: total,
    value: 1,
    "aria-label": "Round",
    hidden: total < 2,
    oninput: () => draw(),
  });
  /** @type {(label: string, step: number, style?: string) => HTMLElement} */
  const stepper = (label, step, style) =>
    button(
      label,
      () => {
        slider.valueAsNumber += step;
        draw();
      },
      style,
    );
  const [previous, next] = [stepper("Back", -1), stepper("Next", 1, "primary")];
  let isReading = false;

  async function readMore() {
    isReading = true;
    try {
      const more = await call("GetReplay", { matchId, pageToken: nextPageToken }, { signal });
      [rounds, nextPageToken] = [rounds.concat(more.rounds ?? []), more.nextPageToken];
      isReading = false;
      draw();
    } catch (error) {
      isReading = false;
      setText(headline, problem(/** @type {Error} */ (error))[0]);
    }
  }

  function draw() {
    const number = Math.min(slider.valueAsNumber, total);
    if (number > rounds.length) {
      if (!isReading && nextPageToken) readMore();
      return;
    }
    const round = rounds[number - 1];
    if (round) stage.reveal(round);
    const told = round ? `${explanation(round.yours, round.theirs)}.` : "";
    setText(title, round ? `Replay: round ${number} of ${total}` : "Replay");
    setText(headline, number < total ? told : matchVerdict(finished, sides));
    setText(
      detail,
      number < total ? roundVerdict(round.outcome, sides) : `${told} ${earlyEnding(finished, sides) ?? ""}`,
    );
    setText(players[0].wins, String(round?.score.wins ?? 0));
    setText(players[1].wins, String(round?.score.losses ?? 0));
    previous.setAttribute("aria-disabled", String(number <= 1));
    next.setAttribute("aria-disabled", String(number >= total));
  }

  draw();
  show(
    html(
      "div",
      { class: "match" },
      html(
        "header",
        { class: "bar" },
        html(
          "a",
          { class: "round", href: isMine ? "/#history" : "/", "aria-label": isMine ? "My matches" : "Home" },
          icon("back"),
        ),
        title,
      ),
      html("div", { class: "scores" }, ...players.map(({ element }) => element)),
      html("div", { class: "arena" }, stage.element),
      html("p", { class: "told", role: "status" }, headline, " ", detail),
      html("div", { class: "history" }, slider),
      html("div", { class: "controls ending" }, previous, next),
    ),
  );
}
