"""Runs an agent from Kaggle's rock-paper-scissors competition, unchanged.

rps arena agents/*.py --run 'python3 examples/bots/kaggle.py'
"""

import inspect
import operator
import os
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import SupportsIndex, TextIO

# Kaggle's numbering, in which Spock comes before lizard.
SIGNS = ["rock", "paper", "scissors", "spock", "lizard"]

Agent = Callable[..., SupportsIndex]


class Fields(dict[str, int]):
    """Agents read these both as `observation.step` and as `observation["step"]`."""

    def __getattr__(self, name: str) -> int:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def take_standard_output() -> TextIO:
    """Keeps it for throws. Whatever the agent prints goes to standard error."""
    throws = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return throws


def load(path: Path, seed: int) -> Agent:
    """The last function in the file."""
    source = path.read_bytes()
    random.seed(seed)
    if b"numpy" in source:
        __import__("numpy").random.seed(seed)
    sys.path[0] = str(path.parent)
    names: dict[str, object] = {"__name__": "agent", "__file__": str(path)}
    exec(compile(source, path, "exec"), names)
    functions: list[Agent] = [value for value in names.values() if callable(value)]
    if not functions:
        sys.exit(f"{path} has no function")
    return functions[-1]


def score(own: int, other: int) -> int:
    if own == other:
        return 0
    # Of two signs, the higher wins if one is odd and one even, and else the lower.
    return 1 if (own > other) == (own % 2 != other % 2) else -1


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    throws = take_standard_output()
    agent = load(Path(sys.argv[1]), int(os.environ.get("RPS_BOT_SEED", "0")))
    rounds = int(os.environ.get("RPS_ROUNDS", "1000"))
    signs = 5 if os.environ.get("RPS_VARIANT") == "lizard-spock" else 3
    # Kaggle counts the state before the first round as a step.
    configuration = Fields(
        signs=signs, episodeSteps=rounds + 1, actTimeout=1, tieRewardThreshold=20
    )
    observation = Fields(step=0, reward=0, remainingOverageTime=60)
    wanted = agent.__code__.co_argcount if inspect.isfunction(agent) else 2
    for step in range(1, rounds + 1):
        answer = agent(*[Fields(observation), configuration][:wanted])
        if not isinstance(answer, SupportsIndex) or answer not in range(signs):
            sys.exit(f"the agent returned {answer!r}, not one of 0 to {signs - 1}")
        own = operator.index(answer)
        print(SIGNS[own], file=throws, flush=True)
        line = sys.stdin.readline()
        if not line:
            return
        other = SIGNS.index(line.strip())
        reward = observation.reward + score(own, other)
        observation.update(step=step, reward=reward, lastOpponentAction=other)


if __name__ == "__main__":
    main()
