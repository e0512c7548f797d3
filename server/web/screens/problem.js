// What is shown when an error stops a screen: what went wrong, and a way to go on.

import { call, checkKeyCanBeSent, RpcError, reasonOf } from "../connection/rpc.js";
import { currentAccount, load, save, signOut } from "../state/saved.js";
import { button, codeInput, field, html, link } from "../view/dom.js";
import { poster } from "../view/hands.js";
import { t } from "../view/language.js";
import { dismissButton, form, nameField, notice, openDialog, signInOffer } from "../view/parts.js";
import { Complaint, describeProblem } from "../view/words.js";
import { codeInPath, refresh } from "./navigation.js";

/**
 * @param {Error} error
 * @returns {HTMLElement}
 */
export function problemNotice(error) {
  if (reasonOf(error).includes("SHARED_KEY")) {
    return passwordNotice();
  }
  const { title, advice } = describeProblem(error);
  const ways = [remedyFor(error), signInOffer(error), link(t("button.home"), "./")];
  return notice(poster("paper"), title, html("p", { role: "alert" }, advice), ...ways);
}

/**
 * @param {Error} error
 * @returns {HTMLElement | undefined} The control that may get the player past the error.
 */
function remedyFor(error) {
  const reason = reasonOf(error);
  if (reason === "NAME_TAKEN" || (error instanceof RpcError && error.field === "player_name")) {
    return form(t(codeInPath() ? "button.join" : "button.play"), refresh, nameField());
  }
  switch (reason) {
    case "UNKNOWN_CODE":
      return link(t("remedy.typeCode"), "./#code", "primary");
    case "SEAT_RESUMED":
      return button(t("remedy.playHere"), refresh, "primary");
    case "SIGN_IN_REQUIRED":
      return link(t("account.signUp"), "./#account", "primary");
    case "UNKNOWN_PLAYER_TOKEN":
      return button(t("remedy.signOut"), askToSignOut, "primary");
    case "TWO_PASSWORDS":
    case "PROXY_SIGN_IN":
      return button(t("button.tryAgain"), reloadWithoutKey, "primary");
  }
  if (error instanceof RpcError && (error.isRetryable || error.retryDelay > 0)) {
    return button(t("button.tryAgain"), refresh, "primary");
  }
  // A module that could not be fetched gives a TypeError, and the browser asks for it again only after a reload.
  if (error instanceof TypeError) {
    return button(t("button.tryAgain"), () => location.reload(), "primary");
  }
  return undefined;
}

/** A saved key would go on hiding the proxy's password, even after the server has stopped asking for one. */
function reloadWithoutKey() {
  save("key", "");
  location.reload();
}

/** Shows the secret code before it is erased, since it works again if the server is restored from a backup. */
async function askToSignOut() {
  const { secretCode } = await import("../view/secret.js");
  const account = currentAccount();
  if (!account) {
    refresh();
    return;
  }
  openDialog(
    t("account.signOut.title"),
    html("p", {}, t("account.signOut.advice")),
    secretCode(account),
    dismissButton(t("button.stay"), "primary"),
    button(t("account.signOut.yes"), () => goOnAsGuest(account)),
  );
}

/** @param {Account} shown The account whose code was shown. Another tab may have signed in to another since. */
function goOnAsGuest(shown) {
  if (currentAccount()?.token === shown.token) {
    signOut();
  }
  refresh();
}

/** @returns {HTMLElement} A form for a private server's shared key, which the page calls the password. */
function passwordNotice() {
  const input = codeInput({ type: "password", required: false, value: load("key") });

  /** @returns {Promise<void>} */
  async function submit() {
    const key = input.value.trim();
    if (/[^!-~]/.test(key)) {
      throw new Complaint(t("password.malformed"));
    }
    await checkKeyCanBeSent();
    save("key", key);
    // A wrong key fails here, where the form can say so.
    await call("GetServerInfo");
    refresh();
  }

  return notice(
    poster("paper"),
    t("password.title"),
    html("p", {}, t("password.advice")),
    form(t("password.submit"), submit, field(t("password.field"), input)),
  );
}
