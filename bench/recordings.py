"""Reads recordings of people's throws, and splits them for fitting and for testing.

A file has a line for each person, which starts with their throws as the letters r, p
and s. Blank lines and those that start with # are skipped.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

LETTERS = "rps"
# Every third person is held out, and an interval for those needs at least two of them.
MIN_PEOPLE = 6


@dataclass
class Recording:
    """Each person's throws. Every third person is held out of the champion's fit."""

    fitted: list[list[int]]
    held_out: list[list[int]]


def read_people(path: Path) -> list[list[int]]:
    people = []
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        words = line.lower().split()
        if not words or words[0].startswith("#"):
            continue
        letters = words[0]
        if any(letter not in LETTERS for letter in letters):
            raise ValueError(f"line {number} does not start with r, p and s alone")
        people.append([LETTERS.index(letter) for letter in letters])
    if len(people) < MIN_PEOPLE:
        raise ValueError(
            f"an interval for every third person needs at least {MIN_PEOPLE} people"
        )
    return people


def recording(path: str) -> Recording:
    """Reads the file that a command-line argument names."""
    try:
        people = read_people(Path(path))
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"{path}: {error}") from error
    fitted = [throws for index, throws in enumerate(people) if index % 3 != 2]
    return Recording(fitted, held_out=people[2::3])
