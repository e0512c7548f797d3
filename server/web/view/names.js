// Draws entrants' names for the whole room. However many there are, each list is short, and counts the rest.

import { standings } from "../state/standings.js";
import { html, icon, setChildren } from "./dom.js";
import { formatNumber, t } from "./language.js";
import { emblem } from "./pictures.js";
import { shownName } from "./words.js";

/** @import { Child } from "./dom.js" */

const MAX_NAMES = 80;
/** A list's text size in em, by the most names that it may have at that size. */
const TEXT_SIZES = [
  { maxNames: 12, size: 1.9 },
  { maxNames: 36, size: 1.3 },
  { maxNames: Infinity, size: 0.85 },
];
const PODIUM_PLACES = [1, 2, 3];
const MAX_NAMES_ON_A_STEP = 4;

/**
 * A name that the host may tap. Its style may cut it short, so its title has all of it, or may shrink it by its length.
 * @param {string} name
 * @returns {HTMLElement}
 */
export function nameTag(name) {
  const shown = shownName(name);
  const longestWord = Math.max(...shown.split(/[\s-]/).map((word) => word.length));
  const lengths = { "--letters": shown.length, "--longest-word": longestWord };
  return html("bdi", { "data-name": name, title: shown, ...lengths }, shown);
}

/**
 * @param {Entrant} entrant
 * @returns {Child}
 */
export function awayMark({ away }) {
  return (
    away && html("span", { class: "asleep", role: "img", "aria-label": t("tournament.playerAway") }, icon("asleep"))
  );
}

/**
 * @param {number} count How many a list leaves out.
 * @returns {Child}
 */
export function morePlayers(count) {
  return count > 0 && html("p", { class: "more-players" }, t("tournament.morePlayers", { count }));
}

/** As many names as fit, and a count of the others. */
export class NameList {
  /** @param {(name: string) => void} [onPick] With it, each name is a button. */
  constructor(onPick) {
    this.onPick = onPick;
    /** @type {Map<string, HTMLElement>} */
    this.items = new Map();
    this.total = 0;
    this.list = html("ul", { class: "names" });
    this.rest = html("div");
    this.element = html("div", { class: "name-list" }, this.list, this.rest);
  }

  /**
   * A name that stays keeps its element, so that only new names are animated.
   * @param {Entrant[]} entrants The first are shown if there is no room for all.
   */
  update(entrants) {
    const earlier = this.items;
    this.items = new Map();
    for (const entrant of entrants.slice(0, MAX_NAMES)) {
      const key = `${entrant.away} ${entrant.name}`;
      this.items.set(key, earlier.get(key) ?? this.item(entrant));
      earlier.delete(key);
    }
    for (const gone of earlier.values()) {
      gone.remove();
    }
    for (const [index, item] of [...this.items.values()].entries()) {
      if (this.list.children[index] !== item) {
        this.list.insertBefore(item, this.list.children[index] ?? null);
      }
    }
    this.total = entrants.length;
    const size = TEXT_SIZES.find(({ maxNames }) => this.total <= maxNames)?.size;
    this.list.style.setProperty("--size", `${size}em`);
    this.fit();
  }

  /** Hides the names that the list's height would cut off, and counts them. */
  fit() {
    const items = [...this.items.values()];
    const height = this.list.clientHeight;
    const isCut = items.map((item) => item.offsetTop + item.offsetHeight > height);
    for (const [index, item] of items.entries()) {
      item.classList.toggle("cut-off", isCut[index]);
    }
    setChildren(this.rest, morePlayers(this.total - isCut.filter((each) => !each).length));
  }

  /**
   * @private
   * @param {Entrant} entrant
   * @returns {HTMLElement}
   */
  item(entrant) {
    const { onPick } = this;
    const contents = [awayMark(entrant), nameTag(entrant.name)];
    const chip = onPick
      ? html("button", { type: "button", onclick: () => onPick(entrant.name) }, ...contents)
      : html("span", {}, ...contents);
    return html("li", { class: entrant.away ? "is-away" : undefined }, chip);
  }
}

/**
 * @param {Tournament} tournament
 * @returns {HTMLElement}
 */
export function podium(tournament) {
  const entrants = standings(tournament);
  const steps = html("ol", { class: "podium" });
  for (const place of PODIUM_PLACES) {
    const holders = entrants.filter((entrant) => entrant.place === place);
    if (holders.length > 0) {
      const names = holders.slice(0, MAX_NAMES_ON_A_STEP).map(({ name }) => nameTag(name));
      const others = morePlayers(holders.length - names.length);
      const number = html("b", {}, formatNumber(place));
      steps.append(html("li", { class: `rank-${place}` }, place === 1 && emblem("champion"), ...names, others, number));
    }
  }
  return steps;
}
