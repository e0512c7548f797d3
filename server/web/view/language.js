// Chooses and loads the reader's language, and gives its texts and its way of writing numbers, lists and times.
// The texts arrive after the modules have run, so no module may ask for one at its top level.

import { load, save } from "../state/saved.js";

/** @typedef {keyof typeof import("../locales/en.json")} TextKey */
/** @typedef {string | Record<string, string>} Text A text, or its forms by plural category or by gender. */
/** @typedef {Record<string, string | number | bigint | undefined>} Values What goes into a text's placeholders. */

const DEFAULT_LANGUAGE = "en";
/** A browser's tag may be something like "en-US@posix", which `Intl` refuses. */
const LANGUAGE_AND_REGION = /^[a-z]{2,3}-[a-z]{2}$/i;
const RIGHT_TO_LEFT_LETTER = /[\u0590-\u08ff\ufb1d-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
/** These stops of Chinese and Japanese are drawn with their own space. */
const ENDS_IN_FULL_WIDTH_STOP = /[。！？]$/;
const FIRST_STRONG_ISOLATE = "\u2068";
const POP_ISOLATE = "\u2069";

/** @type {Map<string, Text>} */
let texts = new Map();
let loadedCode = "";
/** The tag for `Intl`: the language, with the reader's region if the browser gives one. */
let locale = DEFAULT_LANGUAGE;
let numberFormat = new Intl.NumberFormat(locale);
let pluralRules = new Intl.PluralRules(locale);

/** @returns {Map<string, string>} Each language's name for itself, by its code, as the server lists them. */
export function languages() {
  const list = document.querySelector("meta[name=languages]")?.getAttribute("content") ?? "";
  return new Map(list.split(",").map((item) => /** @type {[string, string]} */ (item.split("="))));
}

/**
 * @param {string[]} wanted Language tags such as "pt-BR", the most wanted first.
 * @param {string[]} available
 * @returns {string | undefined} The code for the first wanted language that is available, in any region.
 */
export function firstAvailable(wanted, available) {
  for (const tag of wanted) {
    const exact = available.find((code) => code.toLowerCase() === tag.toLowerCase());
    const match = exact ?? available.find((code) => primaryOf(code) === primaryOf(tag));
    if (match) {
      return match;
    }
  }
  return undefined;
}

/**
 * Loads the language that the address asks for, else the one last chosen, else the browser's. The address's
 * counts as a choice, since the next screen's address no longer has it.
 * @returns {Promise<void>}
 */
export async function loadLanguage() {
  const available = [...languages().keys()];
  const linked = firstAvailable(new URLSearchParams(location.search).getAll("lang"), available);
  if (linked) {
    save("language", linked);
  }
  const code = firstAvailable([load("language"), ...navigator.languages], available) ?? DEFAULT_LANGUAGE;
  if (code === loadedCode) {
    return;
  }
  const response = await fetch(`web/locales/${code}.json`);
  const regional = navigator.languages.find((tag) => LANGUAGE_AND_REGION.test(tag) && primaryOf(tag) === code);
  useTexts(await response.json(), regional ?? code);
  loadedCode = code;
  document.documentElement.lang = code;
  document.documentElement.dir = t("language.direction");
}

/**
 * @param {Record<string, Text>} file A file of locales/.
 * @param {string} tag The language tag by which numbers and plurals are written.
 */
export function useTexts(file, tag) {
  texts = new Map(Object.entries(file));
  locale = tag;
  numberFormat = new Intl.NumberFormat(tag);
  pluralRules = new Intl.PluralRules(tag);
}

/** @returns {boolean} */
export function isLanguageLoaded() {
  return texts.size > 0;
}

/**
 * @param {string} key
 * @returns {key is TextKey}
 */
export function hasText(key) {
  return texts.has(key);
}

/**
 * The text of a key, with its placeholders filled in. The value `count` picks among plural forms.
 * @param {TextKey} key
 * @param {Values} [values]
 * @returns {string}
 */
export function t(key, values = {}) {
  const text = texts.get(key) ?? key;
  const form = typeof text === "string" ? text : (text[pluralRules.select(Number(values.count))] ?? text.other);
  return form.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name] ?? "";
    return typeof value === "string" ? isolated(value) : formatNumber(value);
  });
}

/**
 * Puts an adjective into a noun's text. That text's placeholder says where the adjective goes and, by its name,
 * which of the adjective's forms agrees with the noun.
 * @param {TextKey} nounKey
 * @param {TextKey} adjectiveKey
 * @returns {string}
 */
export function nounWithAdjective(nounKey, adjectiveKey) {
  const adjective = texts.get(adjectiveKey) ?? "";
  const noun = String(texts.get(nounKey));
  return noun.replace(/\{(\w+)\}/, (_, form) => (typeof adjective === "string" ? adjective : adjective[form]));
}

/**
 * @param {(string | false | undefined)[]} parts Whole sentences. One that is missing is left out.
 * @returns {string}
 */
export function sentences(...parts) {
  let text = "";
  for (const part of parts.filter(Boolean)) {
    const needsSpace = text !== "" && !ENDS_IN_FULL_WIDTH_STOP.test(text);
    text += needsSpace ? ` ${part}` : part;
  }
  return text;
}

/**
 * @param {number | bigint} number
 * @param {Intl.NumberFormatOptions} [options]
 * @returns {string}
 */
export function formatNumber(number, options) {
  return (options ? new Intl.NumberFormat(locale, options) : numberFormat).format(number);
}

/**
 * @param {string[]} items
 * @returns {string} Such as "rock, paper, rock".
 */
export function formatList(items) {
  return new Intl.ListFormat(locale, { style: "narrow" }).format(items);
}

/**
 * @param {Date} time
 * @returns {string}
 */
export function formatDateAndTime(time) {
  return time.toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}

/**
 * Keeps a value, such as a name, from disturbing the order of the sentence around it. Where all runs from left
 * to right nothing can, and the text is left plain for those who search or copy it.
 * @param {string} value
 * @returns {string}
 */
function isolated(value) {
  const mayDisturb = texts.get("language.direction") === "rtl" || RIGHT_TO_LEFT_LETTER.test(value);
  return mayDisturb ? `${FIRST_STRONG_ISOLATE}${value}${POP_ISOLATE}` : value;
}

/**
 * @param {string} tag
 * @returns {string} The tag's language alone, such as "pt" for "pt-BR".
 */
function primaryOf(tag) {
  return tag.toLowerCase().split(/[-_]/)[0];
}
