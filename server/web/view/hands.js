// Draws the five hands as SVG. Each points right, has its wrist at the origin, and is about 200 units long.

import { svg } from "./dom.js";

/**
 * @typedef {object} HandPart Either a finger or a piece of skin.
 * @property {string} [finger] A path that is drawn as a thick line.
 * @property {number} [width] The finger's thickness.
 * @property {string} [skin] A path that is filled.
 * @property {string} [name] A class by which the style sheet can move the part.
 */

/**
 * @typedef {object} Drawing
 * @property {HandPart[][]} layers From back to front. The parts of one layer share an outline.
 * @property {string} [foldedThumb]
 * @property {string} lines The creases.
 * @property {string} shine The highlights.
 * @property {boolean} [eye]
 */

const FINGER_WIDTH = 25;
const RAY_COUNT = 12;
const POSTER_SLEEVE_LENGTH = 300;

/** @type {HandPart} */
const PALM = { skin: "M-8-31C14-31 18-50 50-50H92Q112-50 112-28V30Q112 50 90 50H50C18 50 14 31-8 31Z" };
/**
 * The fingers of a fist, from the little finger up.
 * @type {HandPart[]}
 */
const CURLED = [
  { finger: "M84 38.5H110", width: 23 },
  { finger: "M80 14H119" },
  { finger: "M80-12H123" },
  { finger: "M84-37.5H118" },
];
/** @type {HandPart} */
const OPEN_THUMB = { finger: "M36-22Q48-60 80-76", width: 30 };

/** @type {Record<Throw, Drawing>} */
const DRAWINGS = {
  rock: {
    layers: [[PALM], ...CURLED.map((finger) => [finger])],
    foldedThumb: "M-4-33.5C14-34 18-64 60-64C88-64 104-54 104-32V-12A15.5 15.5 0 0 1 73-12V-28Q64-12 42-10",
    lines: "M30 18Q42 20 48 32",
    shine: "M44-51Q58-56 74-53M114-40h6M114-13h11M108 14h12",
  },
  paper: {
    layers: [
      [
        PALM,
        OPEN_THUMB,
        { finger: "M92-36L172-53" },
        { finger: "M100-12L186-16" },
        { finger: "M100 13L178 21" },
        { finger: "M90 38L154 55", width: 23 },
      ],
    ],
    lines: "M66-30Q64 0 38 8M90-16Q84 8 90 28",
    shine: "M150-54l20-4M163-20l21-1M156 14l20 2M58-68l16-11",
  },
  scissors: {
    layers: [
      [PALM, { finger: "M92-36L176-62", name: "upper" }, { finger: "M100-14L186 2", name: "lower" }],
      [CURLED[0]],
      [CURLED[1]],
    ],
    foldedThumb: "M-4-33.5C14-34 18-57 52-57C78-57 90-40 99-6A15 15 0 0 1 70 2L64-20Q56-10 40-8",
    lines: "M30 18Q42 20 48 32",
    shine: "M38-43Q50-49 64-45",
  },
  lizard: {
    layers: [
      [
        { skin: "M-8-31C14-31 18-60 50-66L96-40C70-22 70 8 96 24L70 47C30 50 16 31-8 31Z" },
        { skin: "M50-66C96-80 160-62 184-26Q192-6 170-8C140-10 112-26 70-14Z", name: "upper" },
        { finger: "M56 30Q112 46 160 22", width: 28, name: "lower" },
      ],
    ],
    lines: "M122-54Q152-46 170-24M118-38Q136-34 150-22",
    shine: "M32-44Q42-56 56-58",
    eye: true,
  },
  spock: {
    layers: [
      [
        PALM,
        OPEN_THUMB,
        { finger: "M92-37L166-60" },
        { finger: "M100-14L182-39" },
        { finger: "M100 14L176 37" },
        { finger: "M90 38L150 56", width: 23 },
      ],
    ],
    lines: "M66-30Q64 0 38 8M90-16Q84 8 90 28M118-32L172-49M116 33L158 45",
    shine: "M144-59l19-6M156 26l19 6M58-68l16-11",
  },
};

const UPRIGHT = "translate(8 89) rotate(-90)";
/**
 * How each hand is turned and moved to fill an icon.
 * @type {Record<Throw, string>}
 */
const ICON_TRANSFORMS = {
  rock: "translate(0 62) rotate(-90) scale(1.15)",
  paper: UPRIGHT,
  scissors: UPRIGHT,
  lizard: "translate(-78 26) rotate(-12) scale(.95)",
  spock: UPRIGHT,
};

/**
 * @param {Throw} thrown
 * @param {number} sleeveLength With 0, the hand has only its cuff.
 * @returns {SVGElement}
 */
export function hand(thrown, sleeveLength) {
  const { layers, foldedThumb, lines, shine, eye } = DRAWINGS[thrown];
  const group = svg("g", { class: "hand" });
  for (const layer of layers) {
    // All of a layer's outlines go under all of its colour, so that no line shows where its parts overlap.
    group.append(...layer.map((part) => partPath(part, "outline")));
    group.append(...layer.map((part) => partPath(part, "colour")));
  }
  if (foldedThumb) {
    group.append(svg("path", { d: foldedThumb, class: "thumb" }));
  }
  group.append(svg("path", { d: lines, class: "lines" }));
  group.append(svg("path", { d: shine, class: "shine" }));
  if (eye) {
    group.append(svg("circle", { cx: 90, cy: -62, r: 17, class: "cuff" }));
    group.append(svg("circle", { cx: 95, cy: -61, r: 4.5, class: "pupil" }));
  }
  if (sleeveLength > 0) {
    const halfWidthAtEnd = 38 + sleeveLength / 40;
    const outline = `M-20-38L${-sleeveLength}-${halfWidthAtEnd}V${halfWidthAtEnd}L-20 38Z`;
    group.append(svg("path", { d: outline, class: "sleeve" }));
  }
  group.append(svg("rect", { x: -26, y: -43, width: 26, height: 86, rx: 10, class: "cuff" }));
  return group;
}

/**
 * Draws a finger or a piece of skin, as either its outline or its fill.
 * @param {HandPart} part
 * @param {"outline" | "colour"} coat
 * @returns {SVGElement}
 */
function partPath({ finger, width = FINGER_WIDTH, skin, name = "" }, coat) {
  if (finger) {
    return svg("path", { d: finger, class: `${coat} finger ${name}`, "--width": `${width}px` });
  }
  return svg("path", { d: skin, class: `${coat} skin ${name}`, "--width": "0px" });
}

/** @returns {SVGElement} Rays of light from the origin, as a background for hands. */
export function rays() {
  const group = svg("g", { class: "rays" });
  for (let index = 0; index < RAY_COUNT; index++) {
    group.append(svg("path", { d: "M0 0L1500-190V190z", transform: `rotate(${(index * 360) / RAY_COUNT})` }));
  }
  return group;
}

/**
 * A picture of waving hands that reach up, fanned out side by side.
 * @param {Throw[]} throws
 * @returns {SVGElement}
 */
export function poster(...throws) {
  const picture = svg("svg", { class: "poster", viewBox: "-280 -262 560 290", "aria-hidden": "true" }, rays());
  for (const [index, thrown] of throws.entries()) {
    const stepsFromMiddle = index - (throws.length - 1) / 2;
    // A fist is shorter than an open hand, so it is raised further.
    const lift = thrown === "rock" ? 52 : 28;
    const x = stepsFromMiddle * 138;
    const y = Math.abs(stepsFromMiddle) * 14 - lift;
    const angle = stepsFromMiddle * 15 - 90;
    const waving = svg("g", { class: "waving", "--delay": `${-index * 0.7}s` }, hand(thrown, POSTER_SLEEVE_LENGTH));
    picture.append(svg("g", { class: thrown, transform: `translate(${x} ${y}) rotate(${angle})` }, waving));
  }
  return picture;
}

/**
 * A small hand, for a button or a list.
 * @param {Throw} thrown
 * @param {string} [className] By default the throw's own class, which gives the icon that throw's colour.
 * @returns {SVGElement}
 */
export function handIcon(thrown, className = thrown) {
  return svg(
    "svg",
    { class: `hand-icon ${className}`, viewBox: "-115 -122 230 244", "aria-hidden": "true" },
    svg("g", { transform: ICON_TRANSFORMS[thrown] }, hand(thrown, 0)),
  );
}
