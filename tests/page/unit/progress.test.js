// The ladder and the totals.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { LADDER, record, starsAt, starsFor } from "../../../server/web/state/progress.js";
import { load, newSeat, save, signOut, updateSeat } from "../../../server/web/state/saved.js";
import { useEmptyStorage } from "./storage.js";

const AGAINST_A_BOT = { bot: { name: "rock" } };

/** Records one match against an opponent called "rock" in empty storage, and returns the saved progress. */
function progressAfter({ start = AGAINST_A_BOT, outcome = "win", reason = "completed", rounds = 5 }) {
  const storage = useEmptyStorage();
  const score = { wins: 1, losses: 0, draws: rounds - 1 };
  record(newSeat(start), { started: { matchId: "1", opponentName: "rock" }, finished: { outcome, reason, score } });
  return JSON.parse(storage.get("rps.progress") ?? "null");
}

test("a whole match of the rung's length, won against the bot, climbs the ladder", () => {
  assert.deepEqual(progressAfter({}).beaten, ["rock"]);
});

test("no other match climbs the ladder", () => {
  assert.deepEqual(progressAfter({ rounds: 4 }).beaten, []);
  assert.deepEqual(progressAfter({ reason: "resigned" }).beaten, []);
  assert.deepEqual(progressAfter({ outcome: "loss" }).beaten, []);
  assert.deepEqual(progressAfter({ start: { host: {} } }).beaten, []);
});

/** The exact chance that random play wins three stars. Against any bot, it wins and loses a round equally often. */
function chanceOfThreeStars(rung, chanceOfWin, isOver) {
  const steps = { wins: chanceOfWin, losses: chanceOfWin, draws: 1 - 2 * chanceOfWin };
  let chance = 0;
  let open = new Map([["0,0,0", { score: { wins: 0, losses: 0, draws: 0 }, probability: 1 }]]);
  while (open.size > 0) {
    const next = new Map();
    for (const before of open.values()) {
      for (const [outcome, step] of Object.entries(steps)) {
        const score = { ...before.score, [outcome]: before.score[outcome] + 1 };
        const probability = before.probability * step;
        if (isOver(score)) {
          const finished = { outcome: score.wins > score.losses ? "win" : "loss", reason: "completed", score };
          chance += starsFor(finished, rung) === 3 ? probability : 0;
        } else if (score.draws > 100) {
          // Draws can go on for ever. What is cut off counts against the rule.
          chance += probability;
        } else {
          const key = Object.values(score).join();
          next.set(key, { score, probability: probability + (next.get(key)?.probability ?? 0) });
        }
      }
    }
    open = next;
  }
  return chance;
}

test("random play wins three stars at most once in 20 tries, in either game and at any length", () => {
  // The lowest rung counts every match that any other does.
  const [rung] = LADDER;
  for (const chanceOfWin of [1 / 3, 2 / 5]) {
    for (let rounds = rung.rounds; rounds <= 40; rounds++) {
      const chance = chanceOfThreeStars(
        rung,
        chanceOfWin,
        ({ wins, losses, draws }) => wins + losses + draws === rounds,
      );
      assert.ok(chance > 0 && chance <= 1 / 20, `${rounds} rounds: ${chance}`);
    }
    for (let firstTo = 1; firstTo <= 15; firstTo++) {
      const chance = chanceOfThreeStars(rung, chanceOfWin, ({ wins, losses }) => Math.max(wins, losses) === firstTo);
      assert.ok(chance <= 1 / 20, `first to ${firstTo}: ${chance}`);
    }
  }
});

test("two and three stars need the margins that the docs give", () => {
  for (const [rounds, two, three] of [
    [5, 2, 4],
    [10, 3, 6],
    [20, 4, 8],
    [30, 5, 10],
  ]) {
    const stars = [1, two - 1, two, three - 1, three].map((wins) => {
      const score = { wins, losses: 0, draws: rounds - wins };
      return starsFor({ outcome: "win", reason: "completed", score }, { rounds });
    });
    assert.deepEqual(stars, [1, 1, 2, 2, 3], `${rounds} rounds`);
  }
});

/** Records a win over the bot "rock" in five rounds. */
function winBy(wins, matchId) {
  const finished = { outcome: "win", reason: "completed", score: { wins, losses: 0, draws: 5 - wins } };
  record(newSeat(AGAINST_A_BOT), { started: { matchId, opponentName: "rock" }, finished });
}

test("each bot that the release stored as beaten has a star, and only a better win adds to it", () => {
  useEmptyStorage();
  save("progress", JSON.parse(readFileSync(new URL("../stored/1.json", import.meta.url), "utf8"))["rps.progress"]);
  assert.deepEqual(LADDER.map(starsAt), [1, 1, 1, 0, 0, 0, 0, 0]);
  winBy(5, "1");
  winBy(1, "2");
  assert.deepEqual(LADDER.map(starsAt), [3, 1, 1, 0, 0, 0, 0, 0]);
});

test("stars that are won signed in are that account's alone, and a guest's stay on the device", () => {
  useEmptyStorage();
  winBy(1, "1");
  save("account", { name: "Ada", token: "a" });
  winBy(5, "2");
  assert.equal(starsAt(LADDER[0]), 3);
  save("account", { name: "Bo", token: "b" });
  assert.equal(starsAt(LADDER[0]), 1);
  signOut();
  assert.equal(starsAt(LADDER[0]), 1);
});

test("a match that was called off saves nothing", () => {
  assert.equal(progressAfter({ outcome: "draw", reason: "abandoned" }), null);
});

test("a round counts once, however many matches are played before its match is reopened", () => {
  useEmptyStorage();
  const slowSeat = newSeat({ host: {} });
  const slowMatch = {
    started: { matchId: "slow", opponentName: "Bo" },
    rounds: [{ number: 1, yours: "scissors", theirs: "rock" }],
  };
  record(slowSeat, slowMatch);

  for (let count = 0; count < 60; count++) {
    const seat = newSeat(AGAINST_A_BOT);
    record(seat, {
      started: { matchId: String(count), opponentName: "rock" },
      rounds: [{ number: 1, yours: "paper", theirs: "rock" }],
    });
    updateSeat(seat.id, { over: true });
  }

  record(slowSeat, slowMatch);
  assert.deepEqual(load("progress").throws, { scissors: 1, paper: 60 });
  assert.equal(load("progress").counted.length, 51);
});
