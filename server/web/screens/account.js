// Signing up, in and out. An account moves to another device by its token, which the page calls the secret code.

import { call, offers, reasonOf } from "../connection/rpc.js";
import { newToken, readToken } from "../state/codes.js";
import { currentAccount, load, save, signOut } from "../state/saved.js";
import { button, codeInput, field, html, link } from "../view/dom.js";
import { poster } from "../view/hands.js";
import { t } from "../view/language.js";
import { card, dismissButton, form, notice, openDialog, page } from "../view/parts.js";
import { secretCode, secretToKeep } from "../view/secret.js";
import { Complaint } from "../view/words.js";
import { codeInPath, navigate, refresh } from "./navigation.js";

/** @import { Screen } from "./navigation.js" */

/** The server takes any 32 to 128 printable ASCII characters as an account's token. */
const VALID_TOKEN = /^[!-~]{32,128}$/;

/**
 * Shows the account, or the ways to get one. With the argument "signin" it only signs in, and then goes on to
 * whatever the address's path names, such as an invitation.
 * @type {Screen}
 */
export async function accountScreen({ show, server, argument }) {
  if (server.invitationOnly) {
    // This server has no accounts, and signing up would overwrite one saved for another server on the same port.
    navigate("./", { replace: true });
    return;
  }
  const account = currentAccount();
  if (account) {
    show(
      myAccountPage(account, server, html("p", {}, t("account.secret.keepAdvice")), showSecretButton(account, server)),
    );
  } else if (argument === "signin" || !offers(server, "signups")) {
    const goOn = () => navigate(`./${codeInPath()}`, { replace: true });
    show(page(t("account.signIn"), signInCard(goOn)));
  } else {
    /** @param {Account} created */
    const showSecret = (created) => show(myAccountPage(created, server, ...secretToKeep(created, server)));
    show(page(t("account.signUp"), signUpCard(showSecret), signInCard(refresh)));
  }
}

/**
 * Offers to sign in with the token of a secret link, which main.js passes as the argument.
 * @type {Screen}
 */
export async function secretLinkScreen({ show, argument: token }) {
  if (!token) {
    navigate("./#account", { replace: true });
    return;
  }
  const linked = await lookUpAccount(token);
  const current = currentAccount();
  const signIn = unlessAccountChanges(() => {
    save("account", linked);
    navigate("./", { replace: true });
  });
  const warning = [];
  if (current && current.token !== linked.token) {
    warning.push(html("p", {}, t("account.link.signsOtherOut", { name: current.name })), secretCode(current));
  }
  const buttons = [button(t("account.link.yes"), signIn, "primary"), link(t("account.link.no"), "./")];
  show(notice(poster("paper"), t("account.link.title", { name: linked.name }), ...warning, ...buttons));
}

/**
 * Guards an action that replaces the saved account. If another tab signs in or out before the action is asked for,
 * the screen is drawn again instead, so that no account is dropped before its secret code has been shown.
 * @param {() => unknown} action
 * @returns {() => unknown}
 */
function unlessAccountChanges(action) {
  const tokenWhenDrawn = currentAccount()?.token;
  return () => (currentAccount()?.token === tokenWhenDrawn ? action() : refresh());
}

/**
 * @param {Account} account
 * @param {ServerInfo} server
 * @param {HTMLElement[]} aboutSecret The secret code itself for a new account, and later a button that shows it.
 * @returns {HTMLElement}
 */
function myAccountPage(account, server, ...aboutSecret) {
  const signOutAndLeave = unlessAccountChanges(() => {
    signOut();
    navigate("./");
  });

  function askToSignOut() {
    openDialog(
      t("account.signOut.title"),
      html("p", {}, t("account.signOut.advice")),
      dismissButton(t("button.stay"), "primary"),
      ...secretToKeep(account, server),
      button(t("account.signOut.yes"), signOutAndLeave),
    );
  }

  return page(
    t("account.title"),
    card(t("account.hello", { name: account.name }), html("p", {}, t("account.kept"))),
    card(t("account.secret.title"), ...aboutSecret),
    link(t("button.play"), "./", "primary"),
    button(t("account.signOut"), askToSignOut),
  );
}

/**
 * @param {Account} account
 * @param {ServerInfo} server
 * @returns {HTMLElement}
 */
function showSecretButton(account, server) {
  return button(t("account.secret.showButton"), () => {
    openDialog(t("account.secret.title"), dismissButton(t("button.close"), "close"), ...secretToKeep(account, server));
  });
}

/**
 * @param {(account: Account) => void} onSignedUp
 * @returns {HTMLElement}
 */
function signUpCard(onSignedUp) {
  const name = html("input", { required: true, dir: "auto", value: load("name"), autocomplete: "nickname" });
  const submit = unlessAccountChanges(async () => {
    // The token is saved before it is sent, so that the account can still be claimed if the answer is lost.
    const token = load("account").token || newToken();
    save("account", { name: "", token });
    const account = await signUp(name.value.trim(), token);
    save("account", account);
    onSignedUp(account);
  });
  return card(
    t("account.signUp.title"),
    html("p", {}, t("account.signUp.advice")),
    form(t("account.signUp"), submit, field(t("name.field"), name)),
  );
}

/**
 * @param {string} name
 * @param {string} token
 * @returns {Promise<Account>} The new account, or the one that an earlier, unanswered sign-up made with this token.
 */
async function signUp(name, token) {
  try {
    const created = await call("SignUp", { name, playerToken: token });
    return { name: created.name, token };
  } catch (error) {
    if (reasonOf(error) !== "PLAYER_TOKEN_TAKEN") {
      throw error;
    }
    const existing = await call("GetStats", {}, { playerToken: token });
    return { name: existing.name, token };
  }
}

/**
 * The code goes in a password field, so that a password manager fills it in.
 * @param {() => void} onSignedIn
 * @returns {HTMLElement}
 */
function signInCard(onSignedIn) {
  const code = codeInput({ type: "password", autocomplete: "current-password" });
  const showLetters = html("input", { type: "checkbox" });
  showLetters.addEventListener("change", () => {
    code.type = showLetters.checked ? "text" : "password";
  });
  const submit = unlessAccountChanges(async () => {
    save("account", await lookUpAccount(code.value));
    onSignedIn();
  });
  return card(
    t("account.signIn.title"),
    html("p", {}, t("account.signIn.advice")),
    form(
      t("account.signIn"),
      submit,
      field(t("account.secret.field"), code),
      html("label", { class: "tick" }, showLetters, html("span", {}, t("account.signIn.showLetters"))),
    ),
  );
}

/**
 * @param {string} typed A secret code or a secret link.
 * @returns {Promise<Account>}
 */
async function lookUpAccount(typed) {
  const token = readToken(typed);
  if (!VALID_TOKEN.test(token)) {
    throw new Complaint(t("account.signIn.codeIncomplete"));
  }
  try {
    const { name } = await call("GetStats", {}, { playerToken: token });
    return { name, token };
  } catch (error) {
    // The page's usual remedy for an unknown token is to sign out, which makes no sense while signing in.
    if (reasonOf(error) === "UNKNOWN_PLAYER_TOKEN") {
      throw new Complaint(t("account.signIn.codeUnknown"));
    }
    throw error;
  }
}
