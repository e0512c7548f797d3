// The layouts, dialogs and forms that several screens share.

import { BEATS, throwsOf } from "../state/rules.js";
import { currentAccount, isProgressUnsaved, load, save } from "../state/saved.js";
import { button, field, html, icon, link, select, setChildren } from "./dom.js";
import { handIcon } from "./hands.js";
import { t } from "./language.js";
import { describeThrows, problemInOneLine } from "./words.js";

/** @import { RpcError } from "../connection/rpc.js" */
/** @import { Child } from "./dom.js" */

const FOCUSABLE = "a, button, select, input:not([tabindex])";

/**
 * A screen's title. It can take the focus, so that a screen reader says it when the screen opens.
 * @param {Child[]} children
 * @returns {HTMLElement}
 */
export function heading(...children) {
  return html("h1", { tabindex: -1 }, ...children);
}

/**
 * @param {string} label
 * @param {string} href
 * @returns {HTMLElement}
 */
export function backLink(label, href) {
  return html("a", { class: "round", href, "aria-label": label }, icon("back"));
}

/**
 * A screen with a title and a way home.
 * @param {string} title
 * @param {Child[]} children
 * @returns {HTMLElement}
 */
export function page(title, ...children) {
  const header = html("header", { class: "bar" }, backLink(t("button.home"), "./"), heading(title));
  return html("div", { class: "page" }, header, ...children);
}

/**
 * A screen with one thing to say, under a picture.
 * @param {Child} picture
 * @param {string} title
 * @param {Child[]} children
 * @returns {HTMLElement}
 */
export function notice(picture, title, ...children) {
  return html("div", { class: "notice" }, picture, html("div", { class: "stack" }, heading(title), ...children));
}

/**
 * @param {string} title
 * @param {Child[]} children
 * @returns {HTMLElement}
 */
export function card(title, ...children) {
  return html("section", { class: "card stack" }, html("h2", {}, title), ...children);
}

/**
 * Opens a modal dialog. Each of its buttons closes it, except one with the class `stays`. Safari has `showModal`
 * only from 15.4, so the backdrop, the focus and the Escape key are handled here.
 * @param {string} title
 * @param {Child[]} children
 */
export function openDialog(title, ...children) {
  const opener = document.activeElement;
  const attributes = { open: true, role: "dialog", "aria-modal": "true", "aria-label": title, tabindex: -1 };
  const dialog = html("dialog", attributes, html("h2", {}, title), ...children);
  const backdrop = html("div", { class: "backdrop", tabindex: -1 }, dialog);

  function close() {
    backdrop.remove();
    if (opener instanceof HTMLElement) {
      opener.focus();
    }
  }

  backdrop.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("button:not(.stays)")) {
      close();
    }
  });
  backdrop.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      close();
    } else if (event.key === "Tab") {
      event.preventDefault();
      moveFocus(dialog, event.shiftKey ? -1 : 1);
    }
  });
  document.querySelector("main")?.append(backdrop);
  moveFocus(dialog, 1);
}

/**
 * Moves the focus to the next or the previous control of a dialog, round and round.
 * @param {HTMLElement} dialog
 * @param {1 | -1} step
 */
function moveFocus(dialog, step) {
  const controls = /** @type {HTMLElement[]} */ ([...dialog.querySelectorAll(FOCUSABLE)]);
  const next = controls.indexOf(/** @type {HTMLElement} */ (document.activeElement)) + step;
  controls[(next + controls.length) % controls.length]?.focus();
}

/**
 * A button that does nothing but close its dialog.
 * @param {string} label
 * @param {string} [className]
 * @returns {HTMLElement}
 */
export function dismissButton(label, className) {
  return button(label, () => {}, className);
}

/**
 * A form with one button. If `submit` fails, the form says why and keeps what was typed.
 * @param {string} buttonLabel
 * @param {() => unknown} submit
 * @param {Child[]} fields
 * @returns {HTMLFormElement}
 */
export function form(buttonLabel, submit, ...fields) {
  const complaint = html("div", { class: "complaint stack", role: "alert" });
  const submitButton = html("button", { class: "button primary" }, buttonLabel);
  const element = html("form", { class: "stack" }, ...fields, complaint, submitButton);
  let isSubmitting = false;
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSubmitting) {
      return;
    }
    isSubmitting = true;
    setChildren(complaint);
    try {
      await submit();
    } catch (error) {
      setChildren(complaint, problemInOneLine(error), signInOffer(error));
    }
    isSubmitting = false;
  });
  translateValidation(element);
  return element;
}

/**
 * Makes a form complain of an empty field or a bad number in the page's language, which may not be the browser's.
 * @param {HTMLFormElement} element
 */
export function translateValidation(element) {
  for (const input of element.querySelectorAll("input")) {
    input.addEventListener("input", () => input.setCustomValidity(""));
    input.addEventListener("invalid", () => {
      input.setCustomValidity(input.max ? t("form.countInvalid", { max: Number(input.max) }) : t("form.fieldEmpty"));
    });
  }
}

/**
 * @param {unknown} error
 * @returns {HTMLElement | undefined} A link to sign in, if the error is that the typed name is an account's.
 */
export function signInOffer(error) {
  const { reason, message } = /** @type {RpcError} */ (error);
  // The same reason is given for a banned name and for another entrant's, where signing in cannot help.
  const isAccountsName = reason === "NAME_TAKEN" && message.includes("account");
  const address = new URL("#account/signin", location.href);
  return isAccountsName ? link(t("account.signIn.offer"), address.href) : undefined;
}

/**
 * @param {Variant} [chosen]
 * @returns {HTMLSelectElement}
 */
export function variantSelect(chosen) {
  return select({ classic: t("game.variant.classic"), lizard_spock: t("game.variant.lizard_spock") }, chosen);
}

/**
 * The field for the player's name. A guest's is saved as it is typed, and an account's cannot be edited.
 * @param {string} [placeholder]
 * @returns {HTMLElement}
 */
export function nameField(placeholder = t("name.guest")) {
  const account = currentAccount();
  const input = html("input", {
    value: account?.name ?? load("name"),
    readonly: Boolean(account),
    placeholder,
    autocomplete: "nickname",
    enterkeyhint: "go",
  });
  input.addEventListener("input", () => save("name", input.value));
  return field(t("name.field"), input);
}

/** @returns {HTMLElement | undefined} A warning, once if progress was damaged, and always if it cannot be saved. */
export function storageWarning() {
  // Loading the progress is what finds any damage, and sets `progressLost`.
  load("progress");
  let warning;
  if (load("progressLost")) {
    save("progressLost", false);
    warning = t("home.progressLost");
  } else if (isProgressUnsaved()) {
    warning = t("home.progressUnsaved");
  }
  return warning ? html("p", { class: "advice", role: "alert" }, warning) : undefined;
}

/**
 * @param {Variant} [variant]
 * @returns {HTMLElement} A list of what beats what.
 */
export function rulesList(variant) {
  const throws = throwsOf(variant);
  const list = html("ul", { class: "rules" });
  for (const winner of throws) {
    for (const loser of throws) {
      if (BEATS[winner].includes(loser)) {
        list.append(html("li", {}, handIcon(winner), html("span", {}, describeThrows(winner, loser)), handIcon(loser)));
      }
    }
  }
  return list;
}
