// The first screen: the ways to play, the player's settings, and links to everything else.

import { offers } from "../connection/rpc.js";
import { chosenTerms } from "../state/progress.js";
import { currentAccount, load, save } from "../state/saved.js";
import { countInput, field, html, icon, select } from "../view/dom.js";
import { feedbackSwitches } from "../view/feedback.js";
import { poster } from "../view/hands.js";
import { languages, t } from "../view/language.js";
import { heading, nameField, storageWarning, translateValidation, variantSelect } from "../view/parts.js";
import { codeForm } from "./invitation.js";
import { navigate, startMatch } from "./navigation.js";
import { returnLink, unfinishedMatchLinks } from "./unfinished.js";

/** @import { IconName } from "../view/dom.js" */
/** @import { Screen } from "./navigation.js" */

const TOURNAMENT_OFFERED_MS = 2 * 60 * 60 * 1000;
/** A match's length is a 32-bit field. The server explains its own, lower limit if that is passed. */
const MAX_LENGTH = 2 ** 32 - 1;

/** @type {Screen} */
export async function homeScreen({ show, signal, server }) {
  const canStartMatches = !server.invitationOnly && !server.noDatabase;
  const settings = settingsForm();
  const picture = poster("rock", "paper", "scissors");
  const header = html("header", { class: "hero" }, picture, heading(t("game.title")), languageLink());
  const body = html(
    "div",
    { class: "stack" },
    storageWarning(),
    recentTournamentLink(),
    ...unfinishedMatchLinks(signal),
    canStartMatches && waysToPlay(settings, server),
    canStartMatches && settings,
    server.invitationOnly && codeForm(signal),
    menu(server, canStartMatches),
    html("div", { class: "more" }, ...feedbackSwitches()),
  );
  show(html("div", { class: "home" }, header, body));
}

/** @returns {HTMLElement} A link to the list of languages, whose picture can be found without reading. */
function languageLink() {
  const name = html("span", { translate: "no" }, languages().get(document.documentElement.lang));
  const purpose = html("span", { class: "unseen" }, t("language.title"));
  return html("a", { class: "language", href: "./#language" }, icon("language"), purpose, " ", name);
}

/**
 * A recent tournament is offered even if it has ended, since its host may run another.
 * @returns {HTMLElement | undefined}
 */
function recentTournamentLink() {
  const recent = load("tournaments").find(({ changed = 0, joined, hostToken }) => {
    const tookPart = joined || hostToken;
    return tookPart && Date.now() - changed < TOURNAMENT_OFFERED_MS;
  });
  return recent ? returnLink(t("tournament.backButton"), `./${recent.code}`) : undefined;
}

/**
 * @param {HTMLFormElement} settings No button acts while a setting is invalid.
 * @param {ServerInfo} server
 * @returns {HTMLElement}
 */
function waysToPlay(settings, server) {
  /**
   * @param {string} label
   * @param {IconName} iconName
   * @param {string} className
   * @param {() => void} action
   * @returns {HTMLElement}
   */
  function choice(label, iconName, className, action) {
    const element = html("button", { type: "button", class: `button choice ${className}` }, icon(iconName), label);
    element.addEventListener("click", () => {
      if (settings.reportValidity()) {
        action();
      }
    });
    return element;
  }

  // The page plays bots in stored matches too, so without rooms only a tournament has any.
  const hasMatches = offers(server, "rooms");
  const hasTournaments = offers(server, "tournaments");
  return html(
    "div",
    { class: "choices" },
    hasMatches && choice(t("home.playComputer"), "robot", "primary", () => navigate("./#bots")),
    hasMatches && choice(t("home.inviteFriend"), "friend", "rock", () => startMatch({ ...chosenTerms(), host: {} })),
    hasMatches && choice(t("home.playAnyone"), "world", "paper", () => startMatch({ ...chosenTerms(), quick: {} })),
    choice(t("code.title"), "code", "scissors", () => navigate("./#code")),
    hasTournaments && choice(t("home.settleIt"), "scales", "settle wide", () => navigate("./#settle")),
    hasTournaments && choice(t("home.holdTournament"), "cup", "spock wide", () => navigate("./#tournament")),
  );
}

/**
 * @param {ServerInfo} server
 * @param {boolean} canStartMatches
 * @returns {HTMLElement}
 */
function menu(server, canStartMatches) {
  const element = html("nav", { class: "more", "aria-label": t("home.menuLabel") });
  if (canStartMatches) {
    element.append(menuLink(t("progress.title"), "ladder", "./#progress"));
    element.append(menuLink(t("leaderboard.title"), "cup", "./#leaderboard"));
    if (currentAccount()) {
      element.append(menuLink(t("history.title"), "list", "./#history"));
      element.append(menuLink(t("stats.title"), "chart", "./#stats"));
      element.append(menuLink(t("account.title"), "person", "./#account"));
    } else {
      element.append(
        menuLink(t(offers(server, "signups") ? "account.signUp" : "account.signIn"), "person", "./#account"),
      );
    }
  }
  element.append(menuLink(t("rules.title"), "help", "./#rules"));
  if (!server.invitationOnly && (offers(server, "self_play") || offers(server, "enumeration"))) {
    element.append(menuLink(t("numbers.title"), "endless", "./#numbers"));
  }
  return element;
}

/**
 * @param {string} label
 * @param {IconName} iconName
 * @param {string} href
 * @returns {HTMLElement}
 */
function menuLink(label, iconName, href) {
  return html("a", { href }, icon(iconName), html("span", {}, label));
}

/** @returns {HTMLFormElement} The player's name, game and length, each of which is saved as it changes. */
function settingsForm() {
  const terms = load("terms");
  const variant = variantSelect(terms.variant);
  const lengthKinds = {
    automatic: t("home.length.automatic"),
    rounds: t("home.length.rounds"),
    firstTo: t("home.length.firstTo"),
  };
  const lengthKind = select(lengthKinds, lengthKindOf(terms));
  const count = countInput(terms.firstTo ?? chosenTerms().rounds, MAX_LENGTH);
  const countField = field(t("home.countField"), count);

  function showCountIfNeeded() {
    const isAutomatic = lengthKind.value === "automatic";
    countField.hidden = isAutomatic;
    // A disabled input is not validated, so a hidden bad number cannot stop a match from starting.
    count.disabled = isAutomatic;
  }

  function onTermsChanged() {
    showCountIfNeeded();
    const game = { variant: /** @type {Variant} */ (variant.value) };
    if (lengthKind.value === "automatic") {
      save("terms", game);
    } else if (count.validity.valid) {
      save("terms", { ...game, [lengthKind.value]: count.valueAsNumber });
    }
  }

  showCountIfNeeded();
  for (const control of [variant, lengthKind, count]) {
    control.addEventListener("input", onTermsChanged);
    control.addEventListener("change", onTermsChanged);
  }
  const element = html(
    "form",
    { class: "card stack", onsubmit: (event) => event.preventDefault() },
    nameField(),
    field(t("home.gameField"), variant),
    html("div", { class: "row length" }, field(t("home.lengthField"), lengthKind), countField),
  );
  translateValidation(element);
  return element;
}

/**
 * @param {Terms} terms
 * @returns {"firstTo" | "rounds" | "automatic"}
 */
function lengthKindOf(terms) {
  if (terms.firstTo) {
    return "firstTo";
  }
  return terms.rounds ? "rounds" : "automatic";
}
