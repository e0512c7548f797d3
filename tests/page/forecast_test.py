"""What a bot that learns expected, after each round and at the end of the match."""

import pytest

# This script returns the class of each drawing in the bot's thought bubble.
READ_THOUGHT = """
    const drawings = [...document.querySelectorAll(".thought > svg")];
    return drawings.map((drawing) => [...drawing.classList].at(-1));
"""


def remember_only_rock(tab, server):
    """Saves so many rounds of rock that the frequency bot is sure of another."""
    progress = {
        "rounds": {"classic": "rp" * 200, "lizard_spock": ""},
        "beaten": [],
        "matches": {"wins": 0, "losses": 0, "draws": 0},
        "throws": {},
        "counted": [],
    }
    tab.store(server, {"rps.progress": progress})


@pytest.mark.every_engine
def test_each_forecast_is_shown_and_counted_through_a_reload(ada, server):
    remember_only_rock(ada, server)
    ada.open(server, "/?bot=frequency&rounds=3").control("Rock")
    assert ada.run(READ_THOUGHT) == []
    ada.press("Rock")
    ada.is_told("wins the round. The robot expected rock. Score 0 to 1.")
    assert ada.run(READ_THOUGHT) == ["rock", "icon-check"]

    ada.press("Scissors")
    ada.is_told("Score 1 to 1")
    ada.driver.refresh()
    ada.is_told("You win the round! The robot expected rock. Score 1 to 1.")
    assert ada.run(READ_THOUGHT) == ["rock", "icon-close"]

    ada.press("Rock")
    ada.is_told("You lose the match. Paper covers rock. The robot expected rock.")
    ada.is_told("It guessed right 2 times out of 3 (67%).")
    ada.is_told("Chance would give 1 in 3 (33%).")


def test_a_bot_that_knows_nothing_yet_throws_at_random(ada, server):
    ada.open(server, "/?bot=markov&rounds=1").press("Rock")
    ada.is_told("The robot threw at random.")
    ada.is_told("It made no guess in this match")
    assert ada.run(READ_THOUGHT) == ["die"]


def test_a_bot_that_does_not_learn_shows_no_thought(ada, server):
    ada.open(server, "/?bot=random&rounds=1").press("Rock")
    ada.sees("Match over")
    assert ada.run(READ_THOUGHT) == []
    assert "at random" not in ada.text()
