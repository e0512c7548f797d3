// Sound and vibration, and the switches that turn them off. The sounds are made here, not downloaded.

import { load, save } from "../state/saved.js";
import { fill, html, icon } from "./dom.js";

/**
 * Pitches in hertz, the seconds from each to the next, and a vibration pattern.
 * @satisfies {Record<string, [number[], number, number[]]>}
 */
const CUES = {
  throw: [[520], 0.07, [12]],
  start: [[392, 523, 659], 0.09, [60, 50, 60]],
  shake: [[165, 165, 196], 0.2, [15, 185, 15, 185, 15]],
  win: [[659, 880], 0.1, [40, 40, 40]],
  loss: [[247, 185], 0.14, [130]],
  draw: [[349, 349], 0.1, [25]],
  champion: [[523, 659, 784, 1047, 784, 1047, 1319], 0.12, [60, 50, 60, 50, 200]],
  alarm: [[880, 440, 880, 440, 880, 440], 0.2, [300, 100, 300, 100, 300]],
};

/** @type {AudioContext | undefined} */
let audio;

/** A browser lets sound begin only from a tap or a key. */
function wake() {
  if (!load("sound") || !window.AudioContext) return;
  audio ??= new AudioContext();
  if (audio.state !== "running") audio.resume().catch(() => {});
}
for (const type of ["click", "keydown"]) addEventListener(type, wake, { capture: true });

/** @param {keyof typeof CUES} cue */
export function play(cue) {
  const [pitches, step, pattern] = CUES[cue];
  if (load("vibration") && navigator.userActivation?.hasBeenActive !== false) navigator.vibrate?.(pattern);
  if (!load("sound") || audio?.state !== "running") return;
  for (const [index, frequency] of pitches.entries()) {
    const start = audio.currentTime + index * step;
    const [tone, volume] = [new OscillatorNode(audio, { type: "triangle", frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.25, start);
    volume.gain.exponentialRampToValueAtTime(0.001, start + 0.25);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.25);
  }
}

/** @typedef {import("./dom.js").IconName} IconName */

/** @type {(setting: "sound" | "vibration", label: string, on: IconName, off: IconName) => HTMLElement} */
function toggle(setting, label, on, off) {
  const element = html("button", { type: "button", class: "round", "aria-label": label, title: label });
  const show = () => {
    element.setAttribute("aria-pressed", String(load(setting)));
    fill(element, icon(load(setting) ? on : off));
  };
  element.addEventListener("click", () => {
    save(setting, !load(setting));
    wake();
    show();
  });
  show();
  return element;
}

export const switches = () => [
  toggle("sound", "Sound", "sound", "muted"),
  "vibrate" in navigator && navigator.maxTouchPoints > 0 && toggle("vibration", "Vibration", "vibration", "still"),
];
