// Shows an account's token, its "secret code", in each of the ways that a player can keep it.

import { html } from "./dom.js";
import { t } from "./language.js";
import { isLocalUrl, publicUrl, qrCodeAddress, shareBox } from "./share.js";

/**
 * @param {Account} account
 * @returns {HTMLElement}
 */
export function secretCode({ token }) {
  return html("p", { class: "secret", dir: "ltr", translate: "no" }, token);
}

/**
 * The code as letters, for the password manager, as a QR code and as a link. The link has the token in its
 * fragment, which a browser never sends to a server.
 * @param {Account} account
 * @param {ServerInfo} server
 * @returns {HTMLElement[]}
 */
export function secretToKeep(account, server) {
  const url = `${publicUrl(server)}/#signin/${account.token}`;
  return [
    html("p", {}, t("account.secret.keepAdvice")),
    secretCode(account),
    html("p", {}, html("strong", {}, t("account.secret.warning"))),
    passwordManagerForm(account),
    ...(isLocalUrl(url) ? [] : [secretQrCode(account, url)]),
    shareBox(t("account.secret.linkLabel"), url),
  ];
}

/**
 * A password manager offers to save the name and password of a form that is submitted and then goes away.
 * @param {Account} account
 * @returns {HTMLElement}
 */
function passwordManagerForm({ name, token }) {
  const unseen = { class: "unseen", tabindex: -1, "aria-hidden": "true" };
  const element = html(
    "form",
    { class: "stack" },
    html("input", { ...unseen, name: "username", autocomplete: "username", value: name }),
    html("input", { ...unseen, name: "password", autocomplete: "new-password", type: "password", value: token }),
    html("button", { class: "button stays" }, t("account.secret.saveButton")),
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const note = html("p", { class: "advice", tabindex: -1 }, t("account.secret.saveNote"));
    element.replaceWith(note);
    note.focus();
    // Browsers take a change of the history as the sign that the form was accepted.
    history.replaceState(null, "", location.href);
  });
  return element;
}

/**
 * The server draws the QR code. The token goes to it in a header, since an address may end up in a log.
 * @param {Account} account
 * @param {string} url
 * @returns {HTMLElement} A picture that appears when it has arrived. If it never does, the letters still serve.
 */
function secretQrCode({ token }, url) {
  const picture = html("img", { class: "qr", alt: t("account.secret.qrCodeLabel"), hidden: true });
  picture.addEventListener("load", () => {
    picture.hidden = false;
  });
  fetch(qrCodeAddress("secret-link", url), { headers: { "rps-player-token": token } })
    .then((response) => response.text())
    .then((drawing) => {
      picture.src = `data:image/svg+xml,${encodeURIComponent(drawing)}`;
    })
    .catch(() => picture.remove());
  return picture;
}
