// Finds what the oldest browsers lack in a style sheet. It relies on biome having checked the syntax.

import { DATA, lookUp, objectionTo } from "./data.js";

const OLD_UNITS = ["px", "em", "rem", "vh", "vw", "vmin", "vmax", "ch", "fr", "deg", "s", "ms"];
/** The data has no entry under these functions' own names. */
const OLD_FUNCTIONS = /^(var|env|repeat|minmax|(translate|scale|skew)[XY]?|rotate|brightness|cubic-bezier)$/;
const FUNCTION_GROUPS = ["", "color.", "image.", "image.gradient.", "basic-shape."];

/**
 * Values that the data does not list under their keyword: a pattern for a declaration, and its feature.
 * @type {[RegExp, (property: string) => string][]}
 */
const VALUE_SYNTAX = [
  [/^content:.*["')] \/ /, () => "css.properties.content.alt_text"],
  [/^(align|justify|place)-\w+:.*\b(un)?safe\b/, () => "css.properties.align-content.flex_context.safe_unsafe"],
  [/^(align|justify)-(content|items|self): (start|end)$/, (name) => `css.properties.${name}.flex_context.start_end`],
];
/** @type {[RegExp, string][]} */
const QUERY_SYNTAX = [
  [/aspect-ratio: [\d.]+\)/, "css.types.ratio.number_value"],
  [/[<>]/, "css.at-rules.media.range_syntax"],
];

/**
 * @param {string} source
 * @returns {string[]}
 */
export function objectionsToStyles(source) {
  const objections = [];
  const open = [];
  const withoutComments = source.replace(/\/\*.*?\*\//gs, "");
  for (const [, words, ending] of withoutComments.matchAll(/([^{};]*)([{};])/g)) {
    const text = words.trim().replace(/\s+/g, " ");
    if (ending === "}") {
      open.pop();
    } else if (text.startsWith("@")) {
      objections.push(...inAtRule(text));
    } else if (ending === ";") {
      objections.push(...inDeclaration(text));
    } else {
      objections.push(...inSelector(text, open));
    }
    if (ending === "{") {
      open.push(text);
    }
  }
  return objections.filter((objection) => objection !== undefined);
}

/**
 * @param {string} text
 * @returns {(string | undefined)[]}
 */
function inAtRule(text) {
  const features = [...text.matchAll(/\((?:min-|max-)?([a-z-]+)[:)]/g)].map(([, name]) => `css.at-rules.media.${name}`);
  const syntax = QUERY_SYNTAX.filter(([pattern]) => pattern.test(text)).map(([, path]) => path);
  return [`css.at-rules.${text.split(/[ (]/)[0].slice(1)}`, ...features, ...syntax].map((path) => objectionTo(path));
}

/**
 * @param {string} text
 * @param {string[]} open The rules that it is inside.
 * @returns {(string | undefined)[]}
 */
function inSelector(text, open) {
  if (open.some((rule) => !rule.startsWith("@"))) {
    return [objectionTo("css.selectors.nesting")];
  }
  return [...text.matchAll(/::?([a-z-]+)/g)].map(([, name]) => objectionTo(`css.selectors.${name}`));
}

/**
 * @param {string} text
 * @returns {(string | undefined)[]}
 */
function inDeclaration(text) {
  const [written] = text.split(":");
  const value = text.slice(written.length + 1).replace(/"[^"]*"|#\w+|--[\w-]+/g, "");
  const paths = VALUE_SYNTAX.filter(([pattern]) => pattern.test(text)).map(([, path]) => path(written));
  for (const [, unit] of value.matchAll(/\b\d+([a-z]+)\b/g)) {
    if (!OLD_UNITS.includes(unit)) {
      paths.push(`css.types.length.${unit}`);
    }
  }
  for (const [, name] of value.matchAll(/([\w-]+)\(/g)) {
    if (!OLD_FUNCTIONS.test(name)) {
      const candidates = FUNCTION_GROUPS.map((group) => `css.types.${group}${name}`);
      paths.push(candidates.find(lookUp) ?? candidates[0]);
    }
  }
  const keywords = (value.match(/[a-z-]+/g) ?? []).map((word) => `css.properties.${written}.${word}`);
  return [...[...paths, ...keywords.filter(lookUp)].map((path) => objectionTo(path)), objectionToProperty(written)];
}

/**
 * @param {string} written
 * @returns {string | undefined}
 */
function objectionToProperty(written) {
  const isSvgs = written in DATA.svg.attributes.presentation && !(written in DATA.css.properties);
  if (written.startsWith("--") || isSvgs) {
    return undefined;
  }
  const unprefixed = `css.properties.${written.replace(/^-webkit-/, "")}`;
  return objectionTo(`css.properties.${written}`) && objectionTo(unprefixed, written.match(/^-webkit-/)?.[0]);
}
