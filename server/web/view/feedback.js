// Sound and vibration, and the switches that turn them off. The sounds are synthesised, so none is downloaded.

import { load, save } from "../state/saved.js";
import { icon, iconButton, setChildren } from "./dom.js";
import { t } from "./language.js";

/** @import { IconName } from "./dom.js" */

/**
 * What each cue sounds and feels like. `pitches` are in hertz, `step` is the seconds from one note to the next,
 * and `vibration` is milliseconds of buzzing and of rest, in turn.
 */
const CUES = {
  throw: { pitches: [520], step: 0.07, vibration: [12] },
  start: { pitches: [392, 523, 659], step: 0.09, vibration: [60, 50, 60] },
  shake: { pitches: [165, 165, 196], step: 0.2, vibration: [15, 185, 15, 185, 15] },
  win: { pitches: [659, 880], step: 0.1, vibration: [40, 40, 40] },
  loss: { pitches: [247, 185], step: 0.14, vibration: [130] },
  draw: { pitches: [349, 349], step: 0.1, vibration: [25] },
  champion: { pitches: [523, 659, 784, 1047, 784, 1047, 1319], step: 0.12, vibration: [60, 50, 60, 50, 200] },
  alarm: { pitches: [880, 440, 880, 440, 880, 440], step: 0.2, vibration: [300, 100, 300, 100, 300] },
};
const NOTE_SECONDS = 0.25;
const NOTE_START_VOLUME = 0.25;
const NOTE_END_VOLUME = 0.001;

/** @type {AudioContext | undefined} */
let audio;

// A browser lets sound begin only from a tap or a key, so each of them is taken as a chance to start it.
addEventListener("click", startAudio, { capture: true });
addEventListener("keydown", startAudio, { capture: true });

function startAudio() {
  if (!load("sound") || !window.AudioContext) {
    return;
  }
  audio ??= new AudioContext();
  if (audio.state !== "running") {
    audio.resume().catch(() => {});
  }
}

/** @param {keyof typeof CUES} cue */
export function playCue(cue) {
  const { pitches, step, vibration } = CUES[cue];
  const isVibrationAllowed = navigator.userActivation?.hasBeenActive ?? true;
  if (load("vibration") && isVibrationAllowed) {
    navigator.vibrate?.(vibration);
  }
  if (load("sound") && audio?.state === "running") {
    for (const [index, frequency] of pitches.entries()) {
      playNote(audio, frequency, audio.currentTime + index * step);
    }
  }
}

/**
 * @param {AudioContext} context
 * @param {number} frequency
 * @param {number} startTime In seconds, on the context's clock.
 */
function playNote(context, frequency, startTime) {
  const endTime = startTime + NOTE_SECONDS;
  const volume = new GainNode(context);
  volume.gain.setValueAtTime(NOTE_START_VOLUME, startTime);
  volume.gain.exponentialRampToValueAtTime(NOTE_END_VOLUME, endTime);
  const tone = new OscillatorNode(context, { type: "triangle", frequency });
  tone.connect(volume).connect(context.destination);
  tone.start(startTime);
  tone.stop(endTime);
}

/** @returns {HTMLElement[]} The switch for sound and, on a touch screen that can vibrate, the one for vibration. */
export function feedbackSwitches() {
  const switches = [settingSwitch("sound", t("button.sound"), { on: "sound", off: "muted" })];
  if ("vibrate" in navigator && navigator.maxTouchPoints > 0) {
    switches.push(settingSwitch("vibration", t("button.vibration"), { on: "vibration", off: "still" }));
  }
  return switches;
}

/**
 * @param {"sound" | "vibration"} setting
 * @param {string} label
 * @param {{on: IconName, off: IconName}} icons
 * @returns {HTMLElement}
 */
function settingSwitch(setting, label, icons) {
  const element = iconButton(label, icons.on, () => {
    save(setting, !load(setting));
    startAudio();
    draw();
  });
  function draw() {
    const isOn = load(setting);
    element.setAttribute("aria-pressed", String(isOn));
    setChildren(element, icon(isOn ? icons.on : icons.off));
  }
  draw();
  return element;
}
