// A tournament for the whole room: the names, the bracket and the podium.

import { pairingsIn, stageName, standings } from "../state/bracket.js";
import { html, icon } from "./dom.js";
import { counted } from "./words.js";

/** Five stages, or 32 players, can be read from the back of a room. */
const STAGES_DRAWN = 5;
/** @type {Record<string, string>} */
const HOW = { bye: "free pass", walkover: "the other left", lot: "coin toss" };

/**
 * Brings a list of names up to date. Those that stay are left alone, so only a new one pops in.
 * @type {(list: HTMLElement, entrants: Entrant[]) => void}
 */
export function drawNames(list, entrants) {
  const names = new Set(entrants.map(({ name }) => name));
  for (const item of [...list.children]) if (!names.delete(item.textContent ?? "")) item.remove();
  for (const name of names) list.prepend(html("li", {}, html("bdi", {}, name)));
  list.classList.toggle("crowded", entrants.length > 40);
}

/** @type {(pairing: Pairing) => HTMLElement} */
function pairingCard({ playerOne, playerTwo, winner, score, decision = "", watchCode }) {
  /** @type {(name: string | undefined, wins: number | undefined) => HTMLElement} */
  const side = (name, wins) =>
    html(
      "p",
      { class: name && winner ? (name === winner ? "won" : "out") : undefined },
      name ? html("bdi", { title: name }, name) : html("small", {}, decision === "bye" ? HOW.bye : "…"),
      Boolean(name && name === winner) && html("span", { class: "unseen" }, " wins "),
      html("b", {}, String(wins ?? "")),
    );
  const note = decision !== "bye" && HOW[decision];
  return html(
    "li",
    {},
    html(
      "div",
      { class: watchCode && !winner ? "pairing live" : "pairing" },
      side(playerOne, score?.wins),
      side(playerTwo, score?.losses),
      note && html("small", { class: "how" }, note),
    ),
  );
}

/** The two halves meet in the middle. Until few enough are left for that, it lists the matches to be decided. */
export function bracket(/** @type {Tournament} */ tournament) {
  const { stages = 1, pairings = [] } = tournament;
  const first = Math.max(1, stages - STAGES_DRAWN + 1);
  const open = pairings.filter(({ winner }) => !winner);
  if (open.some(({ stage }) => stage < first)) {
    const left = `${counted(open.length + 1, "player")} left`;
    const ready = open.filter(({ playerOne, playerTwo }) => playerOne && playerTwo);
    return html(
      "section",
      { class: "stack" },
      html("h2", {}, left),
      html("ol", { class: "many" }, ...ready.map(pairingCard)),
    );
  }
  /** @type {(stage: number, side: string, shown: Pairing[]) => HTMLElement} */
  const column = (stage, side, shown) =>
    html(
      "div",
      { class: `column ${side}`, "--stage": stage },
      html("h2", {}, stageName(stage, stages)),
      html("ol", {}, ...shown.map(pairingCard)),
    );
  const early = Array.from({ length: stages - first }, (_, index) => first + index);
  /** @type {(side: string) => HTMLElement[]} */
  const half = (side) =>
    early.map((stage) => {
      const all = pairingsIn(tournament, stage);
      return column(stage, side, side === "left" ? all.slice(0, all.length / 2) : all.slice(all.length / 2));
    });
  return html(
    "div",
    { class: "bracket", "--columns": 2 * early.length + 1 },
    ...half("left"),
    column(stages, "final", pairingsIn(tournament, stages)),
    ...half("right").reverse(),
  );
}

/** @type {(tournament: Tournament) => HTMLElement} */
export function podium(tournament) {
  const steps = [1, 2, 3].map((place) => {
    const names = standings(tournament).filter((entrant) => entrant.place === place);
    return (
      names.length > 0 &&
      html(
        "li",
        { class: `rank-${place}` },
        place === 1 && icon("cup"),
        ...names.map(({ name }) => html("bdi", {}, name)),
        html("b", {}, String(place)),
      )
    );
  });
  return html("ol", { class: "podium" }, ...steps);
}
