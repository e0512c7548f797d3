"""Opponents that are not among the 43 competition bots: adaptive bots, and people.

A player is a generator. It yields a throw (0 rock, 1 paper, 2 scissors), and is sent
the other side's. Adding 1 to a throw, modulo 3, gives the throw that beats it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Generator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

ROCK = 0
PAPER = 1
SCISSORS = 2
THROWS = (ROCK, PAPER, SCISSORS)


class Round(NamedTuple):
    """A finished round, from one player's side."""

    own: int
    other: int


Player = Generator[int, int, None]
PlayerFactory = Callable[[Random], Player]


def payoff(mine: int, theirs: int) -> int:
    """Returns 1 if `mine` wins, -1 if it loses, and 0 for a draw."""
    return (mine - theirs + 1) % 3 - 1


def rotations(throws: list[int]) -> list[int]:
    """Each throw, followed by the throw that beats it and the one that beats that."""
    return [(throw + steps) % 3 for throw in throws for steps in range(3)]


def index_of_max(values: list[float]) -> int:
    return values.index(max(values))


def best_response(probabilities: list[float], rng: Random) -> int:
    """The throw with the best expected payoff. A tie is broken at random."""

    def rank(throw: int) -> tuple[float, float]:
        chance_to_win = probabilities[(throw - 1) % 3]
        chance_to_lose = probabilities[(throw + 1) % 3]
        return chance_to_win - chance_to_lose, rng.random()

    return max(THROWS, key=rank)


# The recent past can be seen as a player's own throws, the other side's, or both.
VIEWS = ("own", "other", "both")
# A context is a view, with the throws that it sees in the latest rounds.
Context = tuple[str, tuple[int, ...]]


def contexts(past: list[Round], max_length: int) -> list[Context]:
    """The latest rounds in each view, at each length from 1 to `max_length`."""
    found: list[Context] = []
    for length in range(1, min(max_length, len(past)) + 1):
        own = tuple(played.own for played in past[-length:])
        other = tuple(played.other for played in past[-length:])
        found += [("own", own), ("other", other), ("both", own + other)]
    return found


class HistoryMatcher:
    """Suggests throws from what both sides did the last time that a context arose."""

    MAX_CONTEXT_LENGTH = 6
    # The last round and nine matched rounds each give two throws, in three rotations.
    SUGGESTIONS = 60

    def __init__(self) -> None:
        self.past: list[Round] = []
        self.current_contexts: list[Context] = []
        self.round_after: dict[Context, Round] = {}

    def observe(self, own: int, other: int) -> None:
        played = Round(own, other)
        for context in self.current_contexts:
            self.round_after[context] = played
        self.past.append(played)
        self.current_contexts = contexts(self.past, self.MAX_CONTEXT_LENGTH)

    def suggestions(self, rng: Random) -> list[int]:
        throws = list(self.past[-1]) if self.past else [ROCK, ROCK]
        for view in VIEWS:
            matches = self.matched_rounds(view)
            # These use the longest match of at most one round, two rounds, or any.
            for candidates in (matches[:1], matches[:2], matches):
                if candidates:
                    throws += candidates[-1]
                else:
                    throws += rng.choices(THROWS, k=2)
        return rotations(throws)

    def matched_rounds(self, view: str) -> list[Round]:
        """The round that last followed each context of `view`, shortest first."""
        return [
            self.round_after[context]
            for context in self.current_contexts
            if context[0] == view and context in self.round_after
        ]


def update_scores(
    scores: list[float], decay: float, throws: list[int], other: int
) -> None:
    """Decays each score, and adds what the throw at its index won against `other`."""
    for index, throw in enumerate(throws):
        scores[index] = decay * scores[index] + payoff(throw, other)


def second_guesser(rng: Random) -> Player:
    """Follows its best suggestions, and second-guesses those choices in turn."""
    option_decay = 0.94
    min_score_to_follow = 2
    matcher = HistoryMatcher()
    scores_by_decay = {
        decay: [0.0] * matcher.SUGGESTIONS for decay in (0.8, 0.95, 0.995)
    }
    option_scores = [0.0] * (3 * len(scores_by_decay))
    while True:
        suggestions = matcher.suggestions(rng)
        leaders = [
            suggestions[index_of_max(scores)] for scores in scores_by_decay.values()
        ]
        options = rotations(leaders)
        if max(option_scores) > min_score_to_follow:
            own = options[index_of_max(option_scores)]
        else:
            own = rng.randrange(3)

        other = yield own
        for decay, scores in scores_by_decay.items():
            update_scores(scores, decay, suggestions, other)
        update_scores(option_scores, option_decay, options, other)
        matcher.observe(own, other)


@dataclass
class Selector:
    """Picks the suggestion with the best decaying score."""

    decay: float
    # Whether a loss wipes a suggestion's score, which is known as drop-switching.
    drops_losers: bool
    scores: list[float]

    def pick(self, suggestions: list[int]) -> int:
        return suggestions[index_of_max(self.scores)]

    def observe(self, suggestions: list[int], against: int) -> None:
        update_scores(self.scores, self.decay, suggestions, against)
        if self.drops_losers:
            for index, throw in enumerate(suggestions):
                if payoff(throw, against) < 0:
                    self.scores[index] = 0.0


def selectors(suggestion_count: int) -> list[Selector]:
    """A selector for each way of scoring."""
    ways = [(0.7, False), (0.88, False), (0.97, False), (0.9, True)]
    return [Selector(decay, drops, [0.0] * suggestion_count) for decay, drops in ways]


def meta_switcher(rng: Random) -> Player:
    """Picks suggestions as it would and as its opponent would, and picks among those.

    Each of its three levels picks among the rotations of what the level below picked.
    """
    matcher = HistoryMatcher()
    own_view = selectors(matcher.SUGGESTIONS)
    other_view = selectors(matcher.SUGGESTIONS)
    middle = selectors(3 * (len(own_view) + len(other_view)))
    top = Selector(0.96, False, [0.0] * (3 * len(middle)))
    while True:
        suggestions = matcher.suggestions(rng)
        options = rotations([one.pick(suggestions) for one in own_view + other_view])
        finalists = rotations([one.pick(options) for one in middle])
        own = top.pick(finalists)

        other = yield own
        for selector in own_view:
            selector.observe(suggestions, other)
        for selector in other_view:
            selector.observe(suggestions, own)
        for selector in middle:
            selector.observe(options, other)
        top.observe(finalists, other)
        matcher.observe(own, other)


def streak_voter(rng: Random) -> Player:
    """Lets its suggestions vote by their winning streaks, which one loss ends."""
    matcher = HistoryMatcher()
    streaks = [0] * matcher.SUGGESTIONS
    while True:
        suggestions = matcher.suggestions(rng)
        # Each throw starts with a random fraction of a vote, which breaks ties.
        votes = [rng.random() for _ in THROWS]
        for throw, streak in zip(suggestions, streaks, strict=True):
            votes[throw] += streak**2
        own = index_of_max(votes)

        other = yield own
        for index, throw in enumerate(suggestions):
            result = payoff(throw, other)
            streaks[index] = 0 if result < 0 else streaks[index] + result
        matcher.observe(own, other)


@dataclass
class Record:
    """A suggestion's decaying results. A draw counts half as much toward each."""

    successes: float = 0.0
    failures: float = 0.0


def bandit(rng: Random) -> Player:
    """Picks among its suggestions by Thompson sampling."""
    decay = 0.95
    matcher = HistoryMatcher()
    records = [Record() for _ in range(matcher.SUGGESTIONS)]
    while True:
        suggestions = matcher.suggestions(rng)
        samples = [
            rng.betavariate(1 + record.successes, 1 + record.failures)
            for record in records
        ]
        own = suggestions[index_of_max(samples)]

        other = yield own
        for record, throw in zip(records, suggestions, strict=True):
            result = payoff(throw, other)
            record.successes = decay * record.successes + 1 + result
            record.failures = decay * record.failures + 1 - result
        matcher.observe(own, other)


def regression(rng: Random) -> Player:
    """Predicts the other side by softmax regression on the last three rounds."""
    learning_rate = 0.1
    share_not_random = 0.85
    past: list[Round] = []
    bias = [0.0] * 3
    weights_by_context: dict[Context, list[float]] = defaultdict(lambda: [0.0] * 3)
    while True:
        active = [bias]
        active += [weights_by_context[context] for context in contexts(past, 3)]
        logits = [sum(weights[throw] for weights in active) for throw in THROWS]
        exponentials = [math.exp(logit) for logit in logits]
        probabilities = [value / sum(exponentials) for value in exponentials]
        if rng.random() < share_not_random:
            own = best_response(probabilities, rng)
        else:
            own = rng.randrange(3)

        other = yield own
        for throw in THROWS:
            error = (throw == other) - probabilities[throw]
            for weights in active:
                weights[throw] += learning_rate * error
        past.append(Round(own, other))


def turncoat(rng: Random) -> Player:
    """Follows a simple rule, and takes up another whenever that one starts to lose.

    A rule is a number of steps on from its own last throw, the other side's, or rock.
    """
    decay = 0.8
    score_to_give_up = -2
    last = Round(ROCK, ROCK)
    while True:
        origin = rng.randrange(3)
        steps = rng.randrange(3)
        score = 0.0
        while score > score_to_give_up:
            origins = [last.own, last.other, ROCK]
            own = (origins[origin] + steps) % 3
            other = yield own
            last = Round(own, other)
            score = decay * score + payoff(own, other)


def person(habit: Callable[[Round, Random], int]) -> PlayerFactory:
    """Makes a player who follows `habit` seven times in ten, and is otherwise random.

    A habit is given the last round, and its result is taken modulo 3.
    """

    def play(rng: Random) -> Player:
        last = None
        while True:
            if last is not None and rng.random() < 0.7:
                own = habit(last, rng) % 3
            else:
                own = rng.randrange(3)
            other = yield own
            last = Round(own, other)

    return play


def by_outcome(win: list[int], draw: list[int], loss: list[int]) -> PlayerFactory:
    """Makes a person who moves on by one of the steps given for the last outcome."""
    steps_by_payoff = {1: win, 0: draw, -1: loss}

    def habit(last: Round, rng: Random) -> int:
        steps = steps_by_payoff[payoff(last.own, last.other)]
        return last.own + rng.choice(steps)

    return person(habit)


def by_hand(rng: Random) -> Player:
    """Has two published habits of people who play by hand, and no other.

    51% open with rock (Gradient Metrics), and 22.8% of throws are repeats (Mitsuo
    Yoshizawa).
    """
    own = ROCK if rng.random() < 0.51 else rng.choice([PAPER, SCISSORS])
    while True:
        yield own
        repeats = rng.random() < 0.228
        if not repeats:
            own = (own + rng.choice([1, 2])) % 3


ADAPTIVE: dict[str, PlayerFactory] = {
    "second-guesser": second_guesser,
    "meta-switcher": meta_switcher,
    "streak-voter": streak_voter,
    "bandit": bandit,
    "regression": regression,
    "turncoat": turncoat,
}

HABITS: dict[str, PlayerFactory] = {
    "repeats a win": by_outcome(win=[0], draw=[1, 2], loss=[1, 2]),
    "rotates after a loss": by_outcome(win=[0], draw=[0], loss=[1]),
    "a step for each outcome": by_outcome(win=[0], draw=[1], loss=[2]),
    "never repeats": by_outcome(win=[1, 2], draw=[1, 2], loss=[1, 2]),
    "cycles": person(lambda last, _rng: last.own + 1),
    "beats the last throw": person(lambda last, _rng: last.other + 1),
    "favours rock": person(lambda _last, _rng: ROCK),
}
