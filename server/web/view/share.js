// Shows a link for others to open: as text to copy or share, and as a QR code.

import { button, html, setText } from "./dom.js";
import { t } from "./language.js";

/** Matches a URL whose host means "this computer", and so is of no use on another device. */
const LOCAL_URL = /^\w+:\/\/(([^/]*\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])[:/]/i;

/**
 * @param {ServerInfo} server
 * @returns {string} The URL at which others reach this server, with no slash at its end.
 */
export function publicUrl({ publicAddress = document.baseURI }) {
  const url = publicAddress.includes("://") ? publicAddress : `${location.protocol}//${publicAddress}`;
  return url.replace(/\/$/, "");
}

/**
 * @param {string} url
 * @returns {boolean}
 */
export function isLocalUrl(url) {
  return LOCAL_URL.test(url);
}

/**
 * Shows a code as a QR code, as letters and as a link.
 * @param {string} code
 * @param {ServerInfo} server
 * @returns {HTMLElement}
 */
export function invitationCard(code, server) {
  const url = `${publicUrl(server)}/${code}`;
  const picture = isLocalUrl(url)
    ? localLinkAdvice(server)
    : html("img", { class: "qr", src: qrCodeAddress(code, url), alt: t("share.qrCodeLabel") });
  const letters = html("strong", { dir: "ltr", translate: "no" }, code);
  const caption = html("p", { class: "code" }, html("small", {}, t("share.codeLabel")), " ", letters);
  const inWriting = html("div", { class: "stack" }, caption, shareBox(t("share.linkLabel"), url));
  return html("div", { class: "invitation" }, picture, inWriting);
}

/**
 * The server draws QR codes. It cannot tell if a proxy adds TLS or strips a path, so the query says both.
 * @param {string} name A code, or "secret-link".
 * @param {string} url The link that the QR code is to hold.
 * @returns {string}
 */
export function qrCodeAddress(name, url) {
  const scheme = url.startsWith("https:") ? "https&" : "";
  return `${name}.svg?${scheme}root=${new URL(document.baseURI).pathname}`;
}

/**
 * @param {ServerInfo} server
 * @returns {HTMLElement}
 */
function localLinkAdvice(server) {
  return html(
    "p",
    { class: "advice" },
    html("strong", {}, t("share.localOnly")),
    " ",
    t("share.localOnlyAdvice"),
    server.loopbackOnly && html("code", { dir: "ltr", translate: "no" }, "--listen 0.0.0.0:PORT"),
    html("code", { dir: "ltr", translate: "no" }, "--public-address HOST:PORT"),
  );
}

/**
 * Shows a link with a button to copy it, and one to share it if the browser has a share sheet.
 * @param {string} label
 * @param {string} url
 * @returns {HTMLElement}
 */
export function shareBox(label, url) {
  const input = html("input", { class: "url", dir: "ltr", value: url, readonly: true, "aria-label": label });
  input.addEventListener("focus", () => input.select());

  const copyButton = button(t("share.copyButton"), copy, "stays");
  copyButton.setAttribute("aria-live", "polite");
  /** @returns {Promise<void>} */
  async function copy() {
    if (await copyToClipboard(input)) {
      setText(copyButton, t("share.copied"));
      copyButton.focus();
    } else {
      setText(copyButton, t("share.copyByHand"));
    }
  }

  const buttons = html("div", { class: "row" }, copyButton);
  if ("share" in navigator) {
    // Sharing rejects when the player closes the sheet, which is no error.
    buttons.append(button(t("share.shareButton"), () => navigator.share({ url }).catch(() => {}), "stays"));
  }
  return html("div", { class: "stack" }, input, buttons);
}

/**
 * The old `execCommand` is tried first, because only a secure context has `navigator.clipboard`.
 * @param {HTMLInputElement} input
 * @returns {Promise<boolean>} Whether the input's text was copied.
 */
async function copyToClipboard(input) {
  input.focus();
  input.setSelectionRange(0, input.value.length);
  if (document.execCommand("copy")) {
    return true;
  }
  try {
    await navigator.clipboard.writeText(input.value);
    return true;
  } catch {
    return false;
  }
}
