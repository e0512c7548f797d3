// Draws where an entrant stands, so that a child who cannot read can tell: each state has a sign, a colour and hands.

import { html, setText, svg } from "./dom.js";
import { hand, rays } from "./hands.js";
import { formatNumber } from "./language.js";
import { confetti, cupOnADisc } from "./stage.js";

/** @import { Shape } from "./faces.js" */

/** @typedef {keyof typeof SHAPES | "champion"} Sign */

const YELLOW = "#ffd23f";
const GREEN = "#6fe0a6";
const CORAL = "#ff8577";
const BLUE = "#9fd4ff";
const SLEEVE_LENGTH = 400;
const MAX_SECONDS_SHOWN = 99;

/**
 * Each sign's shapes, from back to front, on a disc with a radius of 92 around the origin.
 * @satisfies {Record<string, Shape[]>}
 */
const SHAPES = {
  // An hourglass.
  waiting: [
    ["M-34-52H34C34-20 8-12 8 0S34 20 34 52H-34C-34 20-8 12-8 0S-34-20-34-52z", BLUE],
    ["M-21-28H21L0-4zM-27 52Q0 10 27 52z", YELLOW],
    ["M-44-64h88v14h-88zM-44 50h88v14h-88z", "#b9794a"],
  ],
  // The seconds are written on the bare disc.
  countdown: [],
  // An arrow that points up.
  through: [["M0-70L58-4H25V62H-25V-4H-58z", GREEN]],
  out: [["M-56-32l24-24L0-24l32-32 24 24L24 0l32 32-24 24L0 24l-32 32-24-24L-24 0z", CORAL]],
  // An alarm clock.
  timedOut: [
    ["M-62-28a26 26 0 0 1 40-34zM62-28a26 26 0 0 0-40-34zM-30 48l-12 18M30 48l12 18", YELLOW],
    ["M0-50a55 55 0 1 0 .01 0z", CORAL],
    ["M0-36a41 41 0 1 0 .01 0z", "#fff"],
    ["M0-22V5l20 14", "none"],
  ],
  paused: [["M-44-52h32V52h-32zM12-52h32V52H12z", BLUE]],
  ended: [["M-46-46h92v92h-92z", "#c3c0d1"]],
  // A banknote and a coin.
  pays: [
    ["M-70-30L46-56 60 8-56 34z", GREEN],
    ["M-5-29a18 18 0 1 0 .01 0z", "#fff"],
    ["M30 0a33 33 0 1 0 .01 0z", YELLOW],
    ["M30 12a21 21 0 1 0 .01 0zM30 24v18", "none"],
  ],
  // An arrow that points down, at whoever is picked.
  picked: [["M0 70L58 4H25V-62H-25V4H-58z", "#ffb35c"]],
  // A tick.
  spared: [["M-62 4l22-22 24 24 56-56 22 22-78 78z", GREEN]],
  // A medal, on which the place is written.
  placed: [
    ["M-44-74h32L8-30H-18zM44-74H12L-8-30H18z", CORAL],
    ["M0-40a57 57 0 1 0 .01 0z", "#d9d5ea"],
  ],
};

/**
 * The hands that go with a sign. Any other sign has two fists.
 * @type {Partial<Record<Sign, Throw>>}
 */
const HANDS = { through: "scissors", champion: "scissors", out: "paper", timedOut: "paper", ended: "paper" };

/**
 * @param {Sign} sign
 * @param {string} [writing]
 * @returns {SVGElement}
 */
function signGroup(sign, writing = "") {
  const group = svg("g", { class: `sign sign-${sign}` });
  if (sign === "champion") {
    group.append(...cupOnADisc());
    return group;
  }
  group.append(svg("circle", { class: "white", r: 92 }));
  group.append(...SHAPES[sign].map(([d, fill]) => svg("path", { d, fill })));
  group.append(svg("text", { "--letters": Math.max(2, writing.length) }, writing));
  return group;
}

/**
 * A sign alone.
 * @param {Sign} sign
 * @param {string} [writing]
 * @returns {SVGElement}
 */
export function emblem(sign, writing) {
  return svg("svg", { class: "emblem", viewBox: "-100 -100 200 200", "aria-hidden": "true" }, signGroup(sign, writing));
}

/**
 * A sign between two hands, for the top of a notice.
 * @param {Sign} sign
 * @returns {HTMLElement}
 */
export function picture(sign) {
  const drawing = svg("svg", { class: "poster", viewBox: "-280 -145 560 290" }, rays());
  for (const side of [-1, 1]) {
    const waving = svg("g", { class: "waving", "--delay": "0s" }, hand(HANDS[sign] ?? "rock", SLEEVE_LENGTH));
    drawing.append(svg("g", { transform: `scale(${side} 1) translate(205 105) rotate(-86) scale(.85)` }, waving));
  }
  drawing.append(svg("g", { transform: "scale(1.3)" }, signGroup(sign)));
  return html("div", { class: `picture is-${sign}`, "aria-hidden": "true" }, drawing, sign === "champion" && party());
}

/** @returns {HTMLElement} Confetti, which falls over the nearest element that has a position. */
export function party() {
  return html("div", { class: "party", "aria-hidden": "true" }, ...confetti());
}

/**
 * Writes the seconds on the countdown's sign, if `element` holds one.
 * @param {Element} element
 * @param {number} [milliseconds]
 */
export function writeSeconds(element, milliseconds = 0) {
  const text = element.querySelector(".sign-countdown text");
  const seconds = Math.max(1, Math.ceil(milliseconds / 1000));
  if (text) {
    setText(text, seconds > MAX_SECONDS_SHOWN ? "…" : formatNumber(seconds));
  }
}

/** @returns {SVGElement} Rays of light that fill the nearest element that has a position. */
export function backdrop() {
  const attributes = { class: "backlight", viewBox: "-400 -400 800 800", preserveAspectRatio: "xMidYMid slice" };
  return svg("svg", { ...attributes, "aria-hidden": "true" }, rays());
}
