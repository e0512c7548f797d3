// The list of languages.

import { save } from "../state/saved.js";
import { button, html } from "../view/dom.js";
import { languages, t } from "../view/language.js";
import { page } from "../view/parts.js";
import { navigate } from "./navigation.js";

/** @import { Screen } from "./navigation.js" */

/** @type {Screen} */
export async function languageScreen({ show }) {
  const current = document.documentElement.lang;
  const list = html("div", { class: "languages" });
  for (const [code, name] of languages()) {
    const choice = button(name, () => choose(code), code === current ? "primary" : "");
    choice.lang = code;
    choice.setAttribute("translate", "no");
    choice.setAttribute("aria-current", String(code === current));
    list.append(choice);
  }
  const file = html("code", { dir: "ltr", translate: "no" }, `server/web/locales/${current}.json`);
  const correction = html("p", { class: "advice" }, t("language.howToCorrect"), file);
  show(page(t("language.title"), list, html("p", {}, t("language.modelTranslated")), correction));
}

/** @param {string} code */
function choose(code) {
  save("language", code);
  navigate("./", { replace: true });
}
