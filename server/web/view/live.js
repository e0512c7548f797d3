// The pieces of a tournament's screens that change while they are shown: clocks, drawings and complaints.

import { setChildren, setText } from "./dom.js";
import { problemInOneLine } from "./words.js";

/** @import { Child } from "./dom.js" */

const TICK_MS = 200;

/** @type {WeakMap<Element, string>} */
const drawnFacts = new WeakMap();

/**
 * Fills an element afresh only if the facts that it shows have changed. A new state comes several times a second,
 * and each drawing restarts its animations, and loses a tap that has begun on it.
 * @param {Element} element
 * @param {unknown} facts
 * @param {() => Child[]} draw
 */
export function redraw(element, facts, draw) {
  const json = JSON.stringify(facts);
  if (drawnFacts.get(element) !== json) {
    drawnFacts.set(element, json);
    setChildren(element, ...draw());
  }
}

/** Counts down to a time that a tournament's state gives. */
export class Countdown {
  /**
   * @param {AbortSignal} signal
   * @param {(milliseconds: number | undefined) => void} draw Is given the time left, if a time is set.
   */
  constructor(signal, draw) {
    this.draw = draw;
    /** @type {number | undefined} */
    this.deadline = undefined;
    const ticker = setInterval(() => this.tick(), TICK_MS);
    signal.addEventListener("abort", () => clearInterval(ticker));
  }

  /**
   * @param {Tournament} tournament
   * @param {number | undefined} milliseconds One of that state's times, or nothing to stop the count.
   */
  set({ receivedAt }, milliseconds) {
    this.deadline = milliseconds === undefined ? undefined : receivedAt + milliseconds;
    this.tick();
  }

  /** @private */
  tick() {
    this.draw(this.deadline && Math.max(0, this.deadline - Date.now()));
  }
}

/**
 * Makes a button's handler from an action that calls the server. It ignores taps while the action runs.
 * @param {Element} complaint Where it says why the action failed.
 * @param {() => Promise<unknown>} action
 * @returns {() => Promise<void>}
 */
export function reportingTo(complaint, action) {
  let isRunning = false;
  return async () => {
    if (isRunning) {
      return;
    }
    isRunning = true;
    setText(complaint, "");
    try {
      await action();
    } catch (error) {
      setText(complaint, problemInOneLine(error));
    }
    isRunning = false;
  };
}
