// Positions in the list of all sequences of throws.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readPosition, sequenceAt } from "../../../server/web/state/sequences.js";

test("a position is read from a number or from letters", () => {
  for (const typed of ["1000", "1,000", "1.000", "١٬٠٠٠", " 1 000 ", "１０００", "pprprrr", "P P R P R R R"]) {
    assert.equal(readPosition(typed, 7, "rps"), 999n, typed);
  }
});

test("a position that is not in the list is refused", () => {
  for (const typed of ["0", "2188", "1.5", "1,00", "rps"]) {
    assert.equal(readPosition(typed, 7, "rps"), undefined, typed);
  }
});

test("a position is spelled with as many letters as there are rounds", () => {
  assert.equal(sequenceAt(999n, 7, "rps"), "pprprrr");
  assert.equal(sequenceAt(4n, 3, "rpslk"), "rrk");
});
