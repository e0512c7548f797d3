// The page's entry point, and its router: it shows the screen that the address names.

import { call } from "./connection/rpc.js";
import { homeScreen } from "./screens/home.js";
import { enterCodeScreen, invitationScreen } from "./screens/invitation.js";
import { playScreen } from "./screens/match.js";
import { codeInPath, navigate, startMatch } from "./screens/navigation.js";
import { problemNotice } from "./screens/problem.js";
import { ignoreAccount } from "./state/saved.js";
import { setChildren } from "./view/dom.js";
import { isLanguageLoaded, loadLanguage, t } from "./view/language.js";
import { Complaint } from "./view/words.js";

/** @import { Child } from "./view/dom.js" */
/** @import { Context, Screen } from "./screens/navigation.js" */

/** @typedef {{name: string, argument: string}} Fragment The parts of an address's `#name/argument`. */

/**
 * The screens, by their names in the address. One that no match needs is fetched when it is first opened.
 * @type {Record<string, Screen>}
 */
const SCREENS = {
  match: playScreen,
  code: enterCodeScreen,
  challenge: async (context) => (await import("./screens/challenge.js")).challengeScreen(context),
  language: async (context) => (await import("./screens/language.js")).languageScreen(context),
  rules: async (context) => (await import("./screens/rules.js")).rulesScreen(context),
  bots: async (context) => (await import("./screens/ladder.js")).ladderScreen(context),
  progress: async (context) => (await import("./screens/progress.js")).progressScreen(context),
  account: async (context) => (await import("./screens/account.js")).accountScreen(context),
  signin: async (context) => (await import("./screens/account.js")).secretLinkScreen(context),
  leaderboard: async (context) => (await import("./screens/records.js")).leaderboardScreen(context),
  history: async (context) => (await import("./screens/records.js")).historyScreen(context),
  stats: async (context) => (await import("./screens/records.js")).statsScreen(context),
  replay: async (context) => (await import("./screens/replay.js")).replayScreen(context),
  numbers: async (context) => (await import("./screens/numbers.js")).numbersScreen(context),
  settle: async (context) => (await import("./screens/set-up.js")).settleScreen(context),
  tournament: async (context) => (await import("./screens/set-up.js")).setUpScreen(context),
  bracket: async (context) => (await import("./screens/tournament.js")).showTournament(context, codeInPath()),
};
/** A number from 1 to 999,999,999, which fits the request's 32-bit field. */
const ROUND_COUNT = /^0*[1-9]\d{0,8}$/;

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** Aborted when the screen that is shown is left. */
let visit = new AbortController();
/** @type {ServerInfo | undefined} */
let server;
/**
 * The account token of the sign-in link being opened, once it has been taken out of the address.
 */
let secretLinkToken = "";

addEventListener("popstate", route);
addEventListener("click", followLinkInPage);
new MutationObserver(nameTheTab).observe(main, { childList: true, subtree: true });
route();

/**
 * Stops the screen that is shown, and opens the one that the address now names.
 * @returns {Promise<void>}
 */
async function route() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const { name, argument } = takeFragment();

  /** @param {Child[]} children */
  function show(...children) {
    if (signal.aborted) {
      return;
    }
    setChildren(main, ...children);
    main.querySelector("h1")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  // The language and the server's facts are fetched together, so that a language costs no round trip.
  const [language, facts] = await Promise.allSettled([loadLanguage(), server ?? call("GetServerInfo", {}, { signal })]);
  if (language.status === "rejected" && !isLanguageLoaded()) {
    // There are no words to explain it in, so the note of index.html stays.
    return;
  }
  if (signal.aborted) {
    return;
  }
  try {
    if (facts.status === "rejected") {
      throw facts.reason;
    }
    server = facts.value;
    if (server.invitationOnly) {
      // `rps host` has no accounts, but may share its origin with a server whose account this
      // browser has saved.
      ignoreAccount();
    }
    await openScreen(name, { show, signal, server, argument });
  } catch (error) {
    if (!signal.aborted) {
      show(problemNotice(/** @type {Error} */ (error)));
    }
  }
}

/** Names the tab after the heading of whatever is shown. */
function nameTheTab() {
  const screen = main.querySelector("h1")?.firstChild?.textContent;
  const title = screen && screen !== t("game.title") ? t("game.tabTitle", { screen }) : t("game.title");
  if (document.title !== title) {
    document.title = title;
  }
}

/**
 * Reads the address's fragment. The account token in a sign-in link is moved from the address into
 * memory before anything can fail, so that the back button never shows it, and is forgotten when
 * another screen opens.
 * @returns {Fragment}
 */
function takeFragment() {
  const { name = "", argument = "" } = location.hash.match(/^#(?<name>\w+)\/?(?<argument>.*)/)?.groups ?? {};
  if (name !== "signin") {
    secretLinkToken = "";
    return { name, argument };
  }
  if (argument) {
    secretLinkToken = argument;
    history.replaceState(null, "", "./#signin");
  }
  return { name, argument: secretLinkToken };
}

/**
 * Opens what the address names: a screen in its fragment, else an invitation code in its path, else
 * a bot in its query, else the home screen.
 * @param {string} name
 * @param {Context} context
 * @returns {Promise<void>}
 */
async function openScreen(name, context) {
  const code = codeInPath();
  const query = new URLSearchParams(location.search);
  if (Object.keys(SCREENS).includes(name)) {
    await SCREENS[name]({ ...context, argument: decodeURIComponent(context.argument) });
  } else if (code) {
    await invitationScreen({ ...context, argument: code });
  } else if (query.has("bot")) {
    playLinkedBot(query);
  } else {
    await homeScreen(context);
  }
}

/**
 * Starts the match that a link of the form `/?bot=NAME&rounds=N` asks for.
 * @param {URLSearchParams} query
 */
function playLinkedBot(query) {
  const rounds = query.get("rounds")?.trim() || "3";
  if (!ROUND_COUNT.test(rounds)) {
    throw new Complaint(t("error.link.rounds", { text: rounds }));
  }
  startMatch({ bot: { name: query.get("bot") ?? "" }, rounds: Number(rounds) }, { replace: true });
}

/**
 * Follows a clicked link without loading the page again, unless a held key asks for another tab or window.
 * @param {MouseEvent} event
 */
function followLinkInPage(event) {
  const anchor = event.target instanceof Element ? event.target.closest("a") : null;
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) {
    return;
  }
  event.preventDefault();
  navigate(anchor.href);
}
