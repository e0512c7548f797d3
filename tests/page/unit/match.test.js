// A match's state, and the audit of what a server says.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { apply, initialState, mergeSavedSeat } from "../../../server/web/state/match.js";

const ENGLISH = JSON.parse(readFileSync(new URL("../../../server/web/locales/en.json", import.meta.url), "utf8"));
const SALTS = { rock: "a".repeat(32), paper: "b".repeat(32) };
const WRONG_SALT = "c".repeat(32);
const ONE_WIN = { wins: 1, losses: 0, draws: 0 };
const NO_SCORE = { wins: 0, losses: 0, draws: 0 };

function commitmentTo(thrown, round) {
  return { round, commitment: createHash("sha256").update(`${SALTS[thrown]}:${thrown}`).digest("hex") };
}

/** The server commits to the opponent's throw. */
function locked(thrown, round = 1) {
  return { locked: commitmentTo(thrown, round) };
}

/** The server commits to the player's throw. */
function accepted(thrown, round = 1) {
  return { accepted: commitmentTo(thrown, round) };
}

/** A match of one round begins, apart from any changes. */
function started(changes) {
  return { started: { matchId: "1", variant: "classic", rounds: 1, roundLimit: 1000, ...changes } };
}

/** The player's paper wins round 1 against rock, apart from any changes. */
function played(changes) {
  const throws = { yours: "paper", theirs: "rock", salt: SALTS.rock, yourSalt: SALTS.paper };
  return { round: { number: 1, outcome: "win", score: ONE_WIN, ...throws, ...changes } };
}

function ended(outcome, reason, changes) {
  return { finished: { outcome, reason, score: ONE_WIN, ...changes } };
}

function stateAfter(events) {
  return events.reduce(apply, initialState());
}

const THREW_PAPER = { threw: "paper" };
const WON = ended("win", "completed");
/** Both sides have thrown in a match of one round. */
const BOTH_THROWN = [started(), locked("rock"), THREW_PAPER, accepted("paper")];
/** The player has won the first round of three. */
const LEADING = [started({ rounds: 3 }), locked("rock"), THREW_PAPER, played()];

const HONEST_MATCHES = {
  "a whole match": [...BOTH_THROWN, played(), WON],
  "a match told twice": [...BOTH_THROWN, played(), WON, started(), locked("rock"), accepted("paper"), played(), WON],
  "a round from before the page connected": [started({ roundsPlayed: 1 }), played(), locked("rock"), WON],
  "a match that reaches the round limit": [started({ rounds: 9, roundLimit: 1 }), locked("rock"), played(), WON],
  "a loss on time": [started(), locked("rock"), ended("loss", "timed_out", { score: NO_SCORE })],
  "a match called off in round 1": [started(), locked("rock"), ended("draw", "abandoned", { score: NO_SCORE })],
  "a resignation by the leader": [...LEADING, ended("loss", "resigned")],
  "a match that the operator ends": [
    ...LEADING,
    accepted("paper", 2),
    ended("draw", "abandoned", { byOperator: true }),
  ],
};

/** The events of each lie, under words of the fault that it must raise. */
const LIES = {
  "other player's throw was changed": {
    "another throw is revealed": [...BOTH_THROWN, played({ theirs: "scissors", outcome: "loss" })],
    "another salt is revealed": [...BOTH_THROWN, played({ salt: WRONG_SALT })],
    "the commitment is replaced": [...BOTH_THROWN, locked("paper")],
    "no commitment comes": [started(), THREW_PAPER, played()],
    "a late commitment does not fit": [started({ roundsPlayed: 1 }), played(), locked("paper")],
  },
  "Your throw was changed": {
    "another throw is revealed": [started(), locked("rock"), { threw: "rock" }, played()],
    "another salt is revealed": [...BOTH_THROWN, played({ yourSalt: WRONG_SALT })],
  },
  "not in this game": {
    "Spock is thrown in the classic game": [...BOTH_THROWN, played({ theirs: "spock" })],
    "Spock is forecast in the classic game": [...BOTH_THROWN, played({ forecast: "spock" })],
  },
  "wrong player": {
    "a round goes to its loser": [...BOTH_THROWN, played({ outcome: "loss" })],
    "the match goes to its loser": [...BOTH_THROWN, played(), ended("loss", "completed")],
    "a resignation is a draw": [...LEADING, ended("draw", "resigned")],
    "a win on time is called off": [...LEADING, accepted("paper", 2), ended("draw", "abandoned")],
    "a player who threw loses on time": [started(), accepted("paper"), ended("loss", "timed_out", { score: NO_SCORE })],
  },
  "does not add up": {
    "a round adds too much": [...BOTH_THROWN, played({ score: { ...ONE_WIN, losses: 1 } })],
    "a round is skipped": [...BOTH_THROWN, played({ number: 2 })],
    "the final score differs": [...BOTH_THROWN, played(), ended("win", "completed", { score: NO_SCORE })],
  },
  "two different ways": {
    "a round is retold with another throw": [...BOTH_THROWN, played(), played({ yours: "rock", outcome: "draw" })],
  },
  "outside the match": {
    "a round follows the last": [...BOTH_THROWN, played(), locked("rock", 2), played({ number: 2 })],
  },
  "wrong round": {
    "a later round is committed to": [started(), locked("rock", 2)],
  },
  "gone missing": {
    "a resumed match has lost a round": [...LEADING, { ...started({ rounds: 3 }), roundsSeen: 1 }],
  },
  "rules changed": {
    "a resumed match is longer": [...LEADING, started({ rounds: 5 })],
  },
  "wrong time": {
    "a complete match is resigned": [...BOTH_THROWN, played(), ended("loss", "resigned")],
    "an incomplete match is called complete": [...LEADING, WON],
  },
};

for (const [name, events] of Object.entries(HONEST_MATCHES)) {
  test(`the audit passes ${name}`, () => {
    assert.equal(stateAfter(events).fault, undefined);
  });
}

for (const [words, lies] of Object.entries(LIES)) {
  for (const [name, events] of Object.entries(lies)) {
    test(`the audit says "${words}" when ${name}`, () => {
      assert.match(ENGLISH[stateAfter(events).fault], new RegExp(words));
    });
  }
}

test("a commitment rules out peeking only if it came before the player's throw", () => {
  assert.equal(stateAfter([started(), locked("rock"), THREW_PAPER, played()]).rounds[0].proven, true);
  assert.equal(stateAfter([started(), THREW_PAPER, locked("rock"), played()]).rounds[0].proven, false);
});

test("each forecast counts once, in rounds that are resent or too old to keep, and a random throw does not", () => {
  const forecasts = ["paper", "rock", undefined, "scissors", "paper"];
  const rounds = Array.from({ length: 150 }, (_, index) =>
    played({ number: index + 1, score: { ...NO_SCORE, wins: index + 1 }, forecast: forecasts[index % 5] }),
  );
  const state = stateAfter([started({ rounds: 200, roundsPlayed: 150 }), ...rounds, ...rounds]);
  assert.equal(state.fault, undefined);
  assert.deepEqual(state.forecasts, { made: 120, right: 60 });
});

test("a throw that another tab saved joins what this tab knows of the round", () => {
  const state = stateAfter([started(), locked("rock")]);
  const merged = mergeSavedSeat(state, { open: { round: 1, mine: "paper" } });
  assert.deepEqual(merged.open, { round: 1, mine: "paper", locked: state.open.locked });
});

test("of two tabs, the one in the later round is believed", () => {
  const state = stateAfter(LEADING);
  assert.deepEqual(mergeSavedSeat(state, { open: { round: 1, mine: "paper" } }).open, { round: 2 });
  assert.deepEqual(mergeSavedSeat(state, { open: { round: 3, mine: "rock" } }).open, { round: 3, mine: "rock" });
});

test("a fault that another tab found stops this tab too", () => {
  assert.equal(mergeSavedSeat(stateAfter(LEADING), { fault: "A lie." }).fault, "A lie.");
});
