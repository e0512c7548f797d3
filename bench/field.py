"""The 43 bots of the International RoShamBo Programming Competitions."""

import ctypes
from functools import partial
from random import Random

import pyspiel
from rivals import Maker, Player

ROUNDS = 1000
GAME = pyspiel.load_game(
    f"repeated_game(stage_game=matrix_rps(),num_repetitions={ROUNDS})"
)


def competitor(name: str, dice: Random) -> Player:
    # They draw from the C library's generator.
    ctypes.CDLL(None).srandom(dice.getrandbits(31))
    bot, state = pyspiel.make_roshambo_bot(0, name), GAME.new_initial_state()
    while True:
        own = bot.step(state)
        state.apply_actions([own, (yield own)])


FIELD: dict[str, Maker] = {
    name: partial(competitor, name) for name in sorted(pyspiel.roshambo_bot_names())
}

HELD_OUT = list(FIELD)[2::3]
"""Leave these out when tuning the champion."""
