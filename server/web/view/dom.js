// Makes elements. Strings always go in as text and never as markup, so a player's name cannot inject anything.

/** @typedef {Node | string | false | undefined} Child A child that is false or undefined is left out. */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/** Each icon is one SVG path in a square of 24 units. */
const ICONS = {
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l5 5 9-12",
  equal: "M6 9h12M6 15h12",
  help: "M8 8.5c0-5 8-5 8 0 0 3-4 3-4 6M12 19v.1",
  sound: "M3 9v6h4l5 4V5L7 9zM16 9q2 3 0 6M19 6q4 6 0 12",
  muted: "M3 9v6h4l5 4V5L7 9zM16.5 9.5l5 5M21.5 9.5l-5 5",
  vibration: "M8 4h8v16H8zM4 9v6M20 9v6",
  still: "M8 4h8v16H8zM3 20L21 4",
  robot: "M4 9h16v11H4zM12 9V4M9 13.5v1M15 13.5v1",
  friend: "M9 4a3.5 3.5 0 1 0 .01 0M2.5 20c0-7.5 13-7.5 13 0M19 7v6M16 10h6",
  world: "M12 3a9 9 0 1 0 .01 0M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18",
  code: "M10 4L8 20M16 4l-2 16M5 9h15M4 15h15",
  cup: "M7 4h10v6a5 5 0 0 1-10 0zM7 6H3q0 6 4 6M17 6h4q0 6-4 6M12 15v5M8 20h8",
  ladder: "M7 3v18M17 3v18M7 7h10M7 12h10M7 17h10",
  list: "M9 6h11M9 12h11M9 18h11M4 6v.1M4 12v.1M4 18v.1",
  chart: "M5 20v-7M12 20V4M19 20V9",
  person: "M12 4a4 4 0 1 0 .01 0M4.5 21c0-8 15-8 15 0",
  endless: "M12 12c-3-6-9-4.5-9 0s6 6 9 0 9-4.5 9 0-6 6-9 0",
  language: "M3 5h11M8.5 3v2M12 5q-1 7-8 10M6 8.5q2 4 6 6M12.5 21l4.5-11 4.5 11M14 17.5h6",
  chat: "M4 5h16v11h-9l-5 4v-4H4z",
  scales: "M12 4v16M8 20h8M5 7h14M5 7l-3 8q3 3 6 0zM19 7l-3 8q3 3 6 0z",
  clock: "M12 3a9 9 0 1 0 .01 0M12 7v5l3 3",
  asleep: "M3 11h8l-8 9h8M15 4h6l-6 7h6",
  star: "M12 3l2.8 5.8 6.2.9-4.5 4.4 1 6.3-5.5-3-5.5 3 1-6.3L3 9.7l6.2-.9z",
  shield: "M12 3l8 3c0 8-3 12-8 15-5-3-8-7-8-15zM8.5 11.5l2.5 3 4.5-5.5",
};

/** @typedef {keyof typeof ICONS} IconName */

/** @type {Map<string, Promise<unknown>>} */
const styleSheets = new Map();

/**
 * Adds a style sheet that the first screens do not need, unless it is there already.
 * @param {string} name
 * @returns {Promise<unknown>} Resolves when the sheet applies, or has failed to load.
 */
export function loadStyleSheet(name) {
  const loading =
    styleSheets.get(name) ??
    new Promise((resolve) => {
      const href = `web/style/${name}.css`;
      document.head.append(html("link", { rel: "stylesheet", href, onload: resolve, onerror: resolve }));
    });
  styleSheets.set(name, loading);
  return loading;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  setAttributes(element, attributes);
  setChildren(element, ...children);
  return element;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  setChildren(element, ...children);
  return element;
}

/**
 * A function under a name such as `onclick` becomes a listener, and `--name` becomes a CSS custom property.
 * An attribute that is false or undefined is left out.
 * @param {HTMLElement | SVGElement} element
 * @param {Attributes} attributes
 */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.replace(/^on/, ""), value);
    } else if (name.startsWith("--")) {
      element.style.setProperty(name, String(value));
    } else if (value === true) {
      element.setAttribute(name, "");
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, String(value));
    }
  }
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== undefined && child !== false));
}

/**
 * Sets an element's text only if it differs, so that a screen reader does not say the same words again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

/**
 * @param {IconName} name
 * @returns {SVGElement}
 */
export function icon(name) {
  const attributes = { class: `icon icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} [className]
 * @returns {HTMLButtonElement}
 */
export function button(label, onclick, className = "") {
  return html("button", { type: "button", class: `button ${className}`, onclick }, label);
}

/**
 * A round button that shows only an icon.
 * @param {string} label
 * @param {IconName} iconName
 * @param {() => unknown} onclick
 * @returns {HTMLButtonElement}
 */
export function iconButton(label, iconName, onclick) {
  return html("button", { type: "button", class: "round", "aria-label": label, title: label, onclick }, icon(iconName));
}

/**
 * A link that looks like a button.
 * @param {string} label
 * @param {string} href
 * @param {string} [className]
 * @returns {HTMLAnchorElement}
 */
export function link(label, href, className = "") {
  return html("a", { class: `button ${className}`, href }, label);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @returns {HTMLElement}
 */
export function field(label, control) {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

/**
 * @param {Record<string, string>} labelsByValue
 * @param {string} [chosenValue]
 * @returns {HTMLSelectElement}
 */
export function select(labelsByValue, chosenValue) {
  const element = html("select");
  for (const [value, label] of Object.entries(labelsByValue)) {
    element.append(html("option", { value, selected: value === chosenValue }, label));
  }
  return element;
}

/**
 * An input for codes and keys, which a phone must not correct or complete.
 * @param {Attributes} [attributes]
 * @returns {HTMLInputElement}
 */
export function codeInput(attributes) {
  return html("input", {
    required: true,
    dir: "ltr",
    autocomplete: "off",
    autocapitalize: "off",
    autocorrect: "off",
    spellcheck: "false",
    ...attributes,
  });
}

/**
 * An input for a whole number from 1 to `max`.
 * @param {number | undefined} value
 * @param {number} max
 * @returns {HTMLInputElement}
 */
export function countInput(value, max) {
  return html("input", { type: "number", inputmode: "numeric", required: true, min: 1, max, value });
}
