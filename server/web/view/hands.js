// The five hands. Each points right, with its wrist at the origin, and is about 200 long.

import { svg } from "./dom.js";

/**
 * A hand is painted from back to front. A `finger` is a thick line, and `skin` a filled shape. The
 * parts of one layer share an outline, and `name` lets the style sheet move a part.
 * @typedef {{finger?: string, width?: number, skin?: string, name?: string}} Part
 * @typedef {{layers: Part[][], foldedThumb?: string, lines: string, shine: string, eye?: boolean}} Drawing
 */

/** @type {Part} */
const PALM = { skin: "M-8-31C14-31 18-50 50-50H92Q112-50 112-28V30Q112 50 90 50H50C18 50 14 31-8 31Z" };
/** @type {Part[]} */
const CURLED = [
  { finger: "M84 38.5H110", width: 23 },
  { finger: "M80 14H119" },
  { finger: "M80-12H123" },
  { finger: "M84-37.5H118" },
];
/** @type {Part} */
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

/** @type {(part: Part, coat: string) => SVGElement} */
const paint = ({ finger, width = 25, skin, name = "" }, coat) =>
  svg("path", {
    d: finger ?? skin,
    class: `${coat} ${finger ? "finger" : "skin"} ${name}`,
    "--width": `${finger ? width : 0}px`,
  });

/**
 * A hand with its cuff, and a sleeve of the given length.
 * @type {(thrown: Throw, sleeve: number) => SVGElement}
 */
export function hand(thrown, sleeve) {
  const { layers, foldedThumb, lines, shine, eye } = DRAWINGS[thrown];
  return svg(
    "g",
    { class: "hand", "data-throw": thrown },
    ...layers.flatMap((layer) => ["outline", "colour"].flatMap((coat) => layer.map((part) => paint(part, coat)))),
    foldedThumb && svg("path", { d: foldedThumb, class: "thumb" }),
    svg("path", { d: lines, class: "lines" }),
    svg("path", { d: shine, class: "shine" }),
    eye && svg("circle", { cx: 90, cy: -62, r: 17, class: "cuff" }),
    eye && svg("circle", { cx: 95, cy: -61, r: 4.5, class: "pupil" }),
    sleeve > 0 &&
      svg("path", { d: `M-20-38L${-sleeve}-${38 + sleeve / 40}V${38 + sleeve / 40}L-20 38Z`, class: "sleeve" }),
    svg("rect", { x: -26, y: -43, width: 26, height: 86, rx: 10, class: "cuff" }),
  );
}

/** Rays from the origin, behind the hands. */
export const rays = () =>
  svg(
    "g",
    { class: "rays" },
    ...Array.from({ length: 12 }, (_, index) =>
      svg("path", { d: "M0 0L1500-190V190z", transform: `rotate(${index * 30})` }),
    ),
  );

/** Hands that reach up into a picture, fanned out. @type {(...throws: Throw[]) => SVGElement} */
export function poster(...throws) {
  const hands = throws.map((thrown, index) => {
    const place = index - (throws.length - 1) / 2;
    const transform = `translate(${place * 138} ${Math.abs(place) * 14 + (thrown === "rock" ? -52 : -28)}) rotate(${place * 15 - 90})`;
    return svg(
      "g",
      { class: thrown, transform },
      svg("g", { class: "waving", "--delay": `${-index * 0.7}s` }, hand(thrown, 300)),
    );
  });
  return svg("svg", { class: "poster", viewBox: "-280 -262 560 290", "aria-hidden": "true" }, rays(), ...hands);
}

/** A small upright hand, for a button or a list. @type {(thrown: Throw, style?: string) => SVGElement} */
export function handIcon(thrown, style = "") {
  const transform = {
    rock: "translate(0 62) rotate(-90) scale(1.15)",
    lizard: "translate(-78 26) rotate(-12) scale(.95)",
  }[String(thrown)];
  return svg(
    "svg",
    { class: `hand-icon ${style}`, viewBox: "-115 -122 230 244", "aria-hidden": "true" },
    svg("g", { transform: transform ?? "translate(8 89) rotate(-90)" }, hand(thrown, 0)),
  );
}
