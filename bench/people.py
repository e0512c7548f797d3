"""Measures the champion's opening and memory through a real server, with 95% intervals.

FILE holds people's throws, as recordings.py describes. A score is the champion's rounds
won less rounds lost, per 1,000 rounds.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from random import Random
from typing import Any

from environment import without_rps_settings
from recordings import LETTERS, Recording, recording
from rivals import HABITS, ROCK, Player, PlayerFactory, Round, by_hand, payoff
from tables import Estimate, estimate, estimate_ratio, print_heading, print_row

THROW_NAMES = ["THROW_ROCK", "THROW_PAPER", "THROW_SCISSORS"]
OPENING_ROUNDS = 10
LONG_MATCH_ROUNDS = 300


def recorded_player(throws: list[int]) -> Player:
    """Makes the recorded `throws`, whatever the other side does."""
    for throw in throws:
        # `yield from` would pass the other side's throws on to the list, and fail.
        _other = yield throw


@dataclass
class Champion:
    """The champion on a running server. All rounds are from the person's side."""

    server: HTTPConnection
    rng: Random

    def call(self, method: str, **request: object) -> dict[str, Any]:
        """Calls a method of GameService through Connect, with JSON."""
        path = f"/rps.v1.GameService/{method}"
        body = json.dumps(request).encode()
        self.server.request("POST", path, body, {"content-type": "application/json"})
        response = self.server.getresponse()
        if response.status != 200:
            raise SystemExit(f"{method} failed: {response.read().decode()}")
        return dict(json.load(response))

    def play(
        self, person: Player, rounds: int, history: list[Round] | None = None
    ) -> list[Round]:
        """Plays a match between `person` and a champion that remembers `history`."""
        bot = {
            "name": "champion",
            "seed": self.rng.getrandbits(32),
            "history": to_letters(history or []),
        }
        token = self.call("CreateMatch", bot=bot, rounds=rounds)["seatOneToken"]
        played: list[Round] = []
        for _ in range(rounds):
            own = person.send(played[-1].other) if played else next(person)
            response = self.call("SubmitThrow", token=token, throw=THROW_NAMES[own])
            champions_throw = response["state"]["rounds"][0]["theirs"]
            played.append(Round(own, THROW_NAMES.index(champions_throw)))
        return played

    def play_in_short_matches(
        self, make_person: PlayerFactory, rounds: int
    ) -> list[Round]:
        """Plays `rounds` rounds as short matches, each with those before it as history.

        The person starts each match afresh. The champion is not told where they began.
        """
        history: list[Round] = []
        while len(history) < rounds:
            history += self.play(make_person(self.rng), OPENING_ROUNDS, history)
        return history

    def copy_beater(self, _rng: Random) -> Player:
        """A player who asks another champion what it would throw, and beats that."""
        played: list[Round] = []
        while True:
            probe = self.play(recorded_player([ROCK]), 1, played)
            expected = probe[0].other
            own = (expected + 1) % 3
            other = yield own
            played.append(Round(own, other))


def to_letters(history: list[Round]) -> str:
    """Writes rounds as the API takes a history: the person's letter, then the bot's."""
    return "".join(LETTERS[played.own] + LETTERS[played.other] for played in history)


@contextmanager
def serve(program: str) -> Iterator[HTTPConnection]:
    """Runs a server on a free port with a temporary database, and connects to it."""
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "--listen", "127.0.0.1:0", "--log", "warn"]
        command += ["--database", f"{folder}/rps.db"]
        with subprocess.Popen(
            command, env=without_rps_settings(), stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().removeprefix("listening on ")
                yield HTTPConnection(address.strip(), timeout=60)
            finally:
                server.kill()


def score(rounds: list[Round]) -> float:
    """The champion's rounds won less rounds lost, per 1,000 rounds."""
    payoffs = [payoff(played.other, played.own) for played in rounds]
    return 1000 * statistics.fmean(payoffs)


def show_recorded(champion: Champion, people: Recording, repeats: int) -> None:
    """Prints the champion's score against people's recorded throws."""

    def replay(throws: list[int]) -> float:
        return score(champion.play(recorded_player(throws), len(throws)))

    def measure(group: list[list[int]], replays: int) -> Estimate:
        """The score over all of the group's rounds, so longer matches count more."""
        totals = [
            len(throws) * statistics.fmean(replay(throws) for _ in range(replays))
            for throws in group
        ]
        return estimate_ratio(totals, [len(throws) for throws in group])

    opening_column = f"first {OPENING_ROUNDS} rounds"
    print_heading("Recorded throws", "people", opening_column, "all rounds")
    for title, group in [("fitted on", people.fitted), ("held out", people.held_out)]:
        openings = [throws[:OPENING_ROUNDS] for throws in group]
        scores = [measure(openings, repeats), measure(group, repeats)]
        print_row(f"{title} ({len(group)})", *scores)


def show_simulated(champion: Champion, match_count: int) -> None:
    """Prints the champion's score in and after its opening, against made-up players."""
    print_heading(f"{match_count} matches", "player", "rounds 1 to 10", "11 to 20")
    players: dict[str, PlayerFactory] = {
        "by hand": by_hand,
        "beats a copy": champion.copy_beater,
    }
    for title, make_player in players.items():
        opening_scores = []
        later_scores = []
        for _ in range(match_count):
            rounds = champion.play(make_player(champion.rng), 2 * OPENING_ROUNDS)
            opening_scores.append(score(rounds[:OPENING_ROUNDS]))
            later_scores.append(score(rounds[OPENING_ROUNDS:]))
        print_row(title, estimate(opening_scores), estimate(later_scores))


def show_memory(champion: Champion, repeats: int) -> None:
    """Prints how much of one long match's score remembered short matches get."""
    people = list(HABITS.values()) * repeats
    long_scores = [
        score(champion.play(make_person(champion.rng), LONG_MATCH_ROUNDS))
        for make_person in people
    ]
    short_scores = [
        score(champion.play_in_short_matches(make_person, LONG_MATCH_ROUNDS))
        for make_person in people
    ]
    print_heading(f"{len(people)} people with a habit", "matches", "score", "share")
    rows = {"one of 300": long_scores, "thirty of 10, remembered": short_scores}
    for title, scores in rows.items():
        share = sum(scores) / sum(long_scores)
        print_row(title, f"{statistics.fmean(scores):+.0f}", f"{share:.0%}")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=recording, metavar="FILE")
    parser.add_argument("--server", default="target/release/rps-server", help="binary")
    parser.add_argument("--repeats", type=int, default=5, help="of each measurement")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--table", choices=["recorded", "simulated", "memory"])
    return parser


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if not shutil.which(options.server):
        parser.error(f"{options.server} is missing: build it, or name it with --server")
    with serve(options.server) as server:
        champion = Champion(server, Random(options.seed))
        if options.table in (None, "recorded"):
            show_recorded(champion, options.people, options.repeats)
        if options.table in (None, "simulated"):
            show_simulated(champion, 100 * options.repeats)
        if options.table in (None, "memory"):
            show_memory(champion, options.repeats)


if __name__ == "__main__":
    main()
