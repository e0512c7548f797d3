"""Throws what beats the opponent's favourite. Try `rps arena counter.py`."""

import sys

BEATEN_BY = {"rock": "paper", "paper": "scissors", "scissors": "rock"}
seen = dict.fromkeys(BEATEN_BY, 0)
print("rock", flush=True)
for line in sys.stdin:
    seen[line.strip()] += 1
    print(BEATEN_BY[max(seen, key=seen.__getitem__)], flush=True)
