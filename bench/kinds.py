"""Fits the kinds of player in core/src/bots/champion/population.rs to recorded throws.

The model is a mixture: each person is of one kind, and each kind has a weight for each
habit. A throw's probability is in proportion to the product of the weights of the
habits that pick it. Each file is fitted by expectation-maximisation, without every
third person. recordings.py describes the files.
"""

import argparse
import math
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from recordings import recording
from rivals import PAPER, ROCK, THROWS
from tables import print_heading, print_row

# Only the opening is fitted, since the champion later relies on a person's own play.
FITTED_ROUNDS = 12
ITERATIONS = 100
FOLDS = 5
# This pseudocount draws every weight toward 1, which is no habit.
SMOOTHING = 2.0
# These are the shares of the champion's population model that go to each file. The rest
# goes to people who play by hand, who are in neither.
ONLINE_SHARE = 0.45
STUDY_SHARE = 0.4


class Habit(Enum):
    """A reason to make a throw. Its value is its field in population.rs."""

    OPENS_WITH_ROCK = "opens_with_rock"
    OPENS_WITH_PAPER = "opens_with_paper"
    ROCK_LATER = "rock_later"
    REPEATS = "repeats"
    REPEATS_AGAIN = "repeats_again"
    CYCLES = "cycles"


# The fit starts from a kind with each of these weights, and 1 for the other habits.
ONLINE_STARTS: list[dict[Habit, float]] = [{}]
STUDY_STARTS: list[dict[Habit, float]] = [
    {},
    {Habit.CYCLES: 4, Habit.REPEATS: 0.4},
    {Habit.REPEATS_AGAIN: 10},
    {Habit.ROCK_LATER: 0.3},
]


class Choice(NamedTuple):
    """A person's throw, with their last two before it, or as many as there were."""

    before: tuple[int, ...]
    throw: int

    def habits(self) -> list[Habit]:
        """The habits that pick this throw."""
        if not self.before:
            openings = {ROCK: [Habit.OPENS_WITH_ROCK], PAPER: [Habit.OPENS_WITH_PAPER]}
            return openings.get(self.throw, [])
        habits = [Habit.ROCK_LATER] if self.throw == ROCK else []
        step = (self.throw - self.before[-1]) % 3
        is_same_step = (
            len(self.before) == 2 and step == (self.before[1] - self.before[0]) % 3
        )
        if step == 0:
            habits.append(Habit.REPEATS_AGAIN if is_same_step else Habit.REPEATS)
        elif is_same_step:
            habits.append(Habit.CYCLES)
        return habits

    def alternatives(self) -> list["Choice"]:
        """Every choice that the person had, including this one."""
        return [Choice(self.before, throw) for throw in THROWS]


@dataclass
class Kind:
    """A kind of player: its share of a file's people, and each habit's weight."""

    share: float
    weights: dict[Habit, float]

    def weight(self, choice: Choice) -> float:
        return math.prod(self.weights[habit] for habit in choice.habits())

    def probability(self, choice: Choice) -> float:
        total = sum(self.weight(other) for other in choice.alternatives())
        return self.weight(choice) / total

    def refit(self, counts: dict[Choice, float]) -> None:
        """Moves each weight toward the one that explains how often choices were made.

        This is one pass of iterative scaling.
        """
        for habit in Habit:
            observed = SMOOTHING
            expected = SMOOTHING * self.weights[habit]
            for choice, count in counts.items():
                if habit in choice.habits():
                    observed += count
                for other in choice.alternatives():
                    if habit in other.habits():
                        expected += count * self.probability(other)
            self.weights[habit] *= observed / expected


def opening_choices(throws: list[int]) -> list[Choice]:
    return [
        Choice(tuple(throws[:index][-2:]), throw)
        for index, throw in enumerate(throws[:FITTED_ROUNDS])
    ]


def joint_probabilities(kind: Kind, people: list[list[Choice]]) -> list[float]:
    """For each person, the probability of being of `kind` and making their choices."""
    distinct = {choice for choices in people for choice in choices}
    probabilities = {choice: kind.probability(choice) for choice in distinct}
    return [
        kind.share * math.prod(probabilities[choice] for choice in choices)
        for choices in people
    ]


def likelihoods(kinds: list[Kind], people: list[list[Choice]]) -> list[float]:
    """For each person, the probability that the mixture gives to their choices."""
    by_kind = [joint_probabilities(kind, people) for kind in kinds]
    return [sum(joint) for joint in zip(*by_kind, strict=True)]


def fit(people: list[list[Choice]], starts: list[dict[Habit, float]]) -> list[Kind]:
    """Fits a kind for each of `starts`."""
    no_habits = dict.fromkeys(Habit, 1.0)
    kinds = [Kind(1 / len(starts), no_habits | start) for start in starts]
    for _ in range(ITERATIONS):
        totals = likelihoods(kinds, people)
        for kind in kinds:
            joints = zip(joint_probabilities(kind, people), totals, strict=True)
            memberships = [joint / total for joint, total in joints]
            counts: dict[Choice, float] = defaultdict(float)
            for choices, membership in zip(people, memberships, strict=True):
                for choice in choices:
                    counts[choice] += membership
            kind.share = sum(memberships) / len(people)
            kind.refit(counts)
    return kinds


def cross_validate(
    people: list[list[Choice]], starts: list[dict[Habit, float]]
) -> float:
    """The bits per 1,000 throws that the model saves on people outside its fit."""
    bits = 0.0
    for fold in range(FOLDS):
        others = [one for index, one in enumerate(people) if index % FOLDS != fold]
        kinds = fit(others, starts)
        bits += sum(map(math.log2, likelihoods(kinds, people[fold::FOLDS])))
    throw_count = sum(len(choices) for choices in people)
    return 1000 * (bits / throw_count + math.log2(3))


def show_fit(
    title: str, throws: list[list[int]], starts: list[dict[Habit, float]], share: float
) -> None:
    people = [opening_choices(one) for one in throws]
    saved = cross_validate(people, starts)
    caption = f"{title}, {saved:.1f} bits saved per 1,000 throws in cross-validation"
    print_heading(caption, "share", *(habit.value for habit in Habit))
    for kind in fit(people, starts):
        weights = [f"{kind.weights[habit]:.2f}" for habit in Habit]
        print_row(f"{kind.share * share:.3f}", *weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("online", type=recording, help="short matches between people")
    parser.add_argument("study", type=recording, help="people's matches against bots")
    options = parser.parse_args()
    show_fit("Online", options.online.fitted, ONLINE_STARTS, ONLINE_SHARE)
    show_fit("Study", options.study.fitted, STUDY_STARTS, STUDY_SHARE)


if __name__ == "__main__":
    main()
