// What the browser keeps, and for how long.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { canGoBackTo, findSeat, load, markSeatUnknown, newSeat, updateSeat } from "../../../server/web/state/saved.js";
import { useEmptyStorage } from "./storage.js";

const SAMPLES = new URL("../stored/", import.meta.url);
const AGAINST_A_BOT = { bot: { name: "rock" } };

for (const name of readdirSync(SAMPLES)) {
  test(`every value of the released sample ${name} loads unchanged`, () => {
    const sample = JSON.parse(readFileSync(new URL(name, SAMPLES), "utf8"));
    const storage = useEmptyStorage();
    for (const [key, value] of Object.entries(sample)) {
      storage.set(key, JSON.stringify(value));
      assert.deepEqual(load(key.replace("rps.", "")), value);
    }
  });
}

test("matches against bots do not push out an unfinished match with a person", () => {
  useEmptyStorage();
  const invitation = newSeat({ host: {} });
  const joined = newSeat({ join: { code: "K7QM2X" } }, { opponent: "Bo" });
  for (let count = 0; count < 200; count++) {
    newSeat(AGAINST_A_BOT, { opponent: "rock" });
  }
  const seats = load("seats");
  assert.deepEqual(seats.slice(20), [joined, invitation]);
});

test("the number of saved seats is bounded", () => {
  useEmptyStorage();
  for (let count = 0; count < 120; count++) {
    newSeat({ host: {} });
  }
  assert.equal(load("seats").length, 100);

  for (const seat of load("seats")) {
    updateSeat(seat.id, { over: true });
  }
  newSeat(AGAINST_A_BOT);
  assert.equal(load("seats").length, 10);
});

test("a seat that the server does not know is given up only a day after the first refusal", (context) => {
  const hour = 60 * 60 * 1000;
  context.mock.timers.enable({ apis: ["Date"], now: hour });
  useEmptyStorage();
  const { id } = newSeat({ host: {} });
  const keptAfter = [0, 23, 2].map((hours) => {
    context.mock.timers.tick(hours * hour);
    markSeatUnknown(id);
    return canGoBackTo(findSeat(id));
  });
  assert.deepEqual(keptAfter, [true, true, false]);
});
