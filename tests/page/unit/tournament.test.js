// What a tournament's state is made to say: its ending, an entrant's news, the next one's terms, and its CSV.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { sameTerms } from "../../../server/web/state/free-for-all.js";
import { resultsCsv } from "../../../server/web/state/standings.js";
import { useTexts } from "../../../server/web/view/language.js";
import { newsOfEnding, newsOfRound, newsWhileWaiting } from "../../../server/web/view/news.js";
import { describeEnding } from "../../../server/web/view/tournament-words.js";

useTexts(JSON.parse(readFileSync(new URL("../../../server/web/locales/en.json", import.meta.url), "utf8")), "en");

const FINISHED = { format: "free_for_all", phase: "finished", rounds: 1, winner: "Ada", loser: "Bo" };
const ADA = { name: "Ada", place: 1 };
const BO = { name: "Bo", place: 3 };

test("the answer names the place that was decided, to a watcher and to each player", () => {
  for (const [title, decide, ...told] of [
    ["Who pays?", "last", "Bo pays!", "Bo pays!", "spared", "You pay!", "pays"],
    ["Who goes first?", "first", "Ada goes first!", "You go first!", "champion", "Ada goes first!", "placed"],
    [
      "An order for everyone",
      "all",
      "Here is the order!",
      "You are number 1!",
      "champion",
      "You are number 3!",
      "placed",
    ],
    ["Who washes up?", "last", "It's Bo!", "It's Bo!", "spared", "It's you!", "picked"],
    ["Who pays?", "first", "It's Ada!", "It's you!", "champion", "It's Ada!", "placed"],
    [undefined, "last", "Bo comes last.", "Bo comes last.", "spared", "You come last this time.", "picked"],
  ]) {
    const state = { ...FINISHED, title, decide };
    const news = [ADA, BO].map((me) => newsOfEnding(state, me)).flatMap(({ headline, sign }) => [headline, sign]);
    assert.deepEqual([describeEnding(state), ...news], told);
  }
});

test("a question that was ended early has no answer", () => {
  const state = { ...FINISHED, title: "Who pays?", decide: "last", winner: undefined, loser: undefined };
  assert.deepEqual(newsOfEnding(state, BO), { sign: "ended", headline: "The tournament was ended", detail: "" });
});

test("each state of a knock-out has its own sign and words", () => {
  const lost = (decision) => ({ pairings: [{ stage: 1, decision }] });
  const next = { stage: 2, playerOne: "Ada" };
  const called = { pairings: [{ ...next, playerTwo: "Bo" }] };
  for (const [facts, standing, sign, words] of [
    [{ phase: "open" }, {}, "waiting", /You are in/],
    [{ pairings: [{ stage: 1, decision: "timed_out" }, next] }, {}, "through", /other player ran out of time/],
    [called, {}, "countdown", /you play Bo.*Final/],
    [{ ...called, paused: true }, {}, "paused", /has paused/],
    [lost("played"), { place: 3 }, "out", /Well played/],
    [lost("timed_out"), { place: 3 }, "timedOut", /^Time ran out/],
    [lost("lot"), { place: 3 }, "out", /^You are out.*coin/],
    [lost("walkover"), { place: 3, withdrawn: true, removed: true }, "out", /host took you off/],
    [{ phase: "finished" }, { place: 1 }, "champion", /You are the champion/],
  ]) {
    const state = { format: "knockout", phase: "playing", stages: 2, ...facts };
    const news = newsWhileWaiting(state, { name: "Ada", ...standing });
    assert.equal(news.sign, sign);
    assert.match(`${news.headline} ${news.detail}`, words);
  }
});

test("a round's news tells a miss from a loss, and a tie of one's own from others'", () => {
  const closed = { lastRound: { number: 1 } };
  for (const [state, me, words] of [
    [closed, { lastGain: 0 }, "Time ran out before you threw."],
    [closed, { lastGain: 0, lastThrow: "rock" }, "You beat nobody this time."],
    [closed, {}, "Get ready! You play from the next round."],
    [{ ...closed, round: 2, playOffCount: 3 }, { lastGain: 2 }, "Play-off 3 players are tied, so they throw again."],
    [{ ...closed, round: 2, yourTurn: true }, { inPlayOff: true }, "Pick your throw! It's a tie, so you throw again."],
  ]) {
    const { headline, detail } = newsOfRound(state, me, false);
    assert.equal(`${headline} ${detail}`.trim(), words);
  }
});

test("another tournament has the same terms, and does not start by itself", () => {
  assert.equal(sameTerms({ ...FINISHED, title: "Who pays?", entrants: [ADA, BO] }).players, undefined);
  assert.equal(sameTerms({ format: "knockout", unrated: true }).unrated, true);
});

test("no name, shown or typed, is a formula in the CSV", () => {
  for (const name of ["=1", "+1", "-1", "@a", " =1", "\t=1"]) {
    const entrants = [{ name, typedName: name, place: 1, points: 4 }];
    const csv = resultsCsv({ ...FINISHED, entrants }, (shown) => shown);
    assert.equal(csv, `\ufeffplace,name,withdrawn,points,typed_name\r\n1,"'${name}",false,4,"'${name}"\r\n`);
  }
});
