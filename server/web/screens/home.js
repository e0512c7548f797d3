// The first screen, the list of bots, and the rules.

import { call, reasonOf } from "../connection/rpc.js";
import { load, save, signedIn, updateSeat } from "../state/saved.js";
import { field, html, icon, select, svg } from "../view/dom.js";
import { switches } from "../view/feedback.js";
import { poster } from "../view/hands.js";
import { card, heading, nameField, page, rulesList, variantSelect } from "../view/parts.js";
import { botName, termsOf } from "../view/words.js";
import { codeForm } from "./invitation.js";
import { go, startMatch } from "./navigation.js";

/** @import { IconName } from "../view/dom.js" */
/** @import { Screen } from "./navigation.js" */

const UNFINISHED_SHOWN = 3;
const TOURNAMENT_OFFERED = 2 * 60 * 60 * 1000;

/** @type {Screen} */
export async function home({ show, signal, server }) {
  const settings = html(
    "form",
    { class: "card settings", onsubmit: (event) => event.preventDefault() },
    nameField(),
    ...termsFields(),
  );
  /** @type {(label: string, name: IconName, style: string, act: () => void) => HTMLElement} */
  const choice = (label, name, style, act) =>
    html(
      "button",
      { type: "button", class: `button choice ${style}`, onclick: () => settings.reportValidity() && act() },
      icon(name),
      label,
    );
  /** @type {(label: string, name: IconName, href: string) => HTMLElement} */
  const entry = (label, name, href) => html("a", { href }, icon(name), label);

  const hasMatches = !server.invitationOnly && !server.noDatabase;
  const account = signedIn();
  // Even if it has ended, since its host may run another.
  const tournament = load("tournaments").find(
    ({ changed = 0, joined, hostToken }) => (joined || hostToken) && Date.now() - changed < TOURNAMENT_OFFERED,
  );
  const choices = html(
    "div",
    { class: "choices" },
    choice("Play the computer", "robot", "primary", () => go("/#bots")),
    choice("Invite a friend", "friend", "rock", () => startMatch({ ...load("terms"), host: {} })),
    choice("Play anyone", "world", "paper", () => startMatch({ ...load("terms"), quick: {} })),
    choice("Join or watch", "code", "scissors", () => go("/#code")),
    choice("Hold a tournament", "cup", "spock wide", () => go("/#tournament")),
  );
  const records = account
    ? [
        entry("My matches", "list", "/#history"),
        entry("My habits", "chart", "/#stats"),
        entry("My account", "person", "/#account"),
      ]
    : [entry("Sign up", "person", "/#account")];
  const more = html(
    "nav",
    { class: "more", "aria-label": "More" },
    ...(hasMatches ? [entry("Leaderboard", "cup", "/#leaderboard"), ...records] : []),
    entry("How to play", "help", "/#rules"),
    !server.invitationOnly && entry("Big numbers", "endless", "/#numbers"),
  );
  show(
    html(
      "div",
      { class: "home" },

      html("header", { class: "hero" }, poster("rock", "paper", "scissors"), heading("Rock Paper Scissors")),
      html(
        "div",
        { class: "stack" },
        tournament &&
          html(
            "a",
            { class: "button choice spock", href: `/${tournament.code}` },
            icon("next"),
            "Back to the tournament",
          ),
        ...unfinishedMatches(signal),
        hasMatches && choices,
        hasMatches && settings,
        server.invitationOnly && codeForm(signal),
        more,
        html("div", { class: "more" }, ...switches()),
      ),
    ),
  );
}

/** Links back to them. One that has ended meanwhile goes away. @param {AbortSignal} signal */
function unfinishedMatches(signal) {
  const seats = load("seats").filter(
    ({ over, inTournament, opponent, start }) => !over && !inTournament && (opponent || start.host),
  );
  return seats.slice(0, UNFINISHED_SHOWN).map(({ id, token, opponent, start }) => {
    const label = opponent
      ? `Back to your match with ${start.bot ? botName(opponent) : opponent}`
      : "Back to your invitation";
    const element = html("a", { class: "button choice spock", href: `/#match/${id}` }, icon("next"), label);
    call("GetMatch", { token, afterRound: 2 ** 31 }, { signal })
      .then(
        ({ state }) => Boolean(state.finished),
        (error) => reasonOf(error) === "UNKNOWN_TOKEN",
      )
      .then((over) => {
        if (!over) return;
        updateSeat(id, { over });
        element.remove();
      });
    return element;
  });
}

function termsFields() {
  const terms = load("terms");
  const variant = variantSelect(terms.variant);
  const kind = select({ rounds: "Rounds to play", firstTo: "Wins needed" }, terms.firstTo ? "firstTo" : "rounds");
  const count = html("input", {
    type: "number",
    inputmode: "numeric",
    required: true,
    min: 1,
    max: 2 ** 32 - 1,
    value: terms.firstTo ?? terms.rounds,
  });
  const keep = () => {
    if (count.validity.valid)
      save("terms", { variant: /** @type {Variant} */ (variant.value), [kind.value]: count.valueAsNumber });
  };
  for (const control of [variant, kind, count])
    for (const type of ["input", "change"]) control.addEventListener(type, keep);
  return [field("Game", variant), field("Length", kind), field("How many", count)];
}

/** Each level's name, and its robot's eyes and mouth. */
const LEVELS = {
  easy: ["Easy", "M18 30v2M34 30v2M18 39q8 7 16 0"],
  medium: ["Tricky", "M18 30v2M31 31h6M19 41q9 3 15-3"],
  hard: ["Hard", "M14 26l8 4M38 26l-8 4M19 33v1M33 33v1M18 42h16"],
  luck: ["Pure luck", "M18 28v2M34 32v2M17 41q4-4 9 0t9 0"],
};

/** @type {(face: string) => SVGElement} */
const robot = (face) =>
  svg(
    "svg",
    { class: "robot", viewBox: "0 0 52 54", "aria-hidden": "true" },
    svg("path", { d: "M26 18V9M2 29v10M50 29v10" }),
    svg("circle", { cx: 26, cy: 7, r: 4 }),
    svg("rect", { x: 6, y: 18, width: 40, height: 32, rx: 9 }),
    svg("path", { d: face }),
  );

/** @type {Screen} */
export async function bots({ show, signal }) {
  const { bots } = await call("ListBots", {}, { signal });
  const levels = Object.entries(LEVELS).map(([level, [title, face]]) => {
    const cards = bots
      .filter(({ name, difficulty }) => difficulty === level && !name.includes(":"))
      .map(({ name, description }) => {
        const about = level === "luck" ? "Picks by chance. Nobody can outguess it." : description;
        const onclick = () => startMatch({ ...load("terms"), bot: { name } });
        return html(
          "button",
          { type: "button", class: `button opponent ${level}`, onclick },
          robot(face),
          html("span", {}, botName(name), " ", html("small", {}, about)),
        );
      });
    return (
      cards.length > 0 &&
      html("section", { class: "stack" }, html("h2", {}, title), html("div", { class: "grid" }, ...cards))
    );
  });
  show(
    page(
      "Pick a robot",
      ...unfinishedMatches(signal),
      html("p", { class: "quiet" }, `${termsOf(load("terms"))}. `, html("a", { href: "/" }, "Change")),
      ...levels,
    ),
  );
}

/** @type {Screen} */
export async function rules({ show }) {
  show(
    page(
      "How to play",
      card(
        "Rock, paper, scissors",
        html("p", {}, "You both pick a hand in secret. That is your throw. The same hands make a draw."),
        rulesList(),
      ),
      card("With lizard and Spock", rulesList("lizard_spock")),
      card(
        "Nobody can peek",
        html(
          "p",
          {},
          "The computer locks in its throw before you pick yours. This page checks every round, and tells you at once if a throw was changed.",
        ),
      ),
      card(
        "With a keyboard",
        html("p", {}, "Press R, P or S to throw. L is lizard and K is Spock. The numbers 1 to 5 work too."),
      ),
    ),
  );
}
