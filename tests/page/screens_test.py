"""Records, self-play, sequences, sound, and the size of the first load."""

import gzip
import re

import pytest
from languages import LANGUAGES_FETCHED, LOCALES
from steps import play_round, sign_up
from waiting import eventually

LONG_NAME = "Wolfeschlegelsteinhausenberger 石"
# This script lists in `felt` whether the page has made a sound or a vibration.
SPY_ON_FEEDBACK = """
    window.felt = new Set();
    navigator.vibrate = () => felt.add("vibration");
    OscillatorNode.prototype.start = () => felt.add("sound");
    OscillatorNode.prototype.stop = () => {};
"""


def test_a_match_between_accounts_is_in_the_records(ada, bo, server):
    ada.store(server, {"rps.terms": {"variant": "lizard_spock"}})
    sign_up(ada, server, "Ada")
    sign_up(bo, server, LONG_NAME)
    code = ada.open(server).invite()
    bo.open(server, f"/{code}").press("Join")
    play_round(ada, "Spock", bo, "Rock", "Spock vaporizes rock")
    play_round(ada, "Spock", bo, "Scissors", "Spock smashes scissors")
    play_round(ada, "Rock", bo, "Paper", "Paper covers rock")

    ada.press("Home")
    ada.press("Leaderboard")
    ada.sees(f"1 Ada (you) 1,662 1 2 {LONG_NAME} 1,338 0")
    ada.press("Ada (you)")
    ada.sees("Rock 1 of 3 Paper 0 of 3 Scissors 0 of 3 Spock 2 of 3")
    ada.sees("After a win 1 of 2")
    ada.press("Home")
    ada.press("My matches")
    ada.sees("+162 points 2–1")
    ada.press("Won against")
    ada.is_told("Spock vaporizes rock")
    ada.press("Next")
    ada.press("Next")
    ada.is_told("You win the match! Paper covers rock.")


def percentages(tab, selector):
    return [float(number) for number in re.findall(r"([\d.]+)%", tab.text(selector))]


def test_self_play_and_sequences(ada, start_server):
    ada.open(start_server("--max-self-play-threads", "1")).press("Big numbers")
    ada.press("Start")
    ada.is_told("They played")
    # The slowest machine plays a million games, for which 0.3 is six standard errors.
    assert percentages(ada, ".legend") == pytest.approx([100 / 3] * 3, abs=0.3)
    assert percentages(ada, ".pairs") == pytest.approx([100 / 9] * 9, abs=0.3)
    # The short opening runs give at most 13 points, so the timed run gave the rest.
    assert ada.run("return document.querySelector('.plot polyline').points.length") > 13

    ada.press("Show them")
    ada.sees("There are 27 ways. 1 rrr 2 rrp 3 rrs")
    ada.press("Later")
    ada.sees("13 ppr")
    ada.type("Rounds", "50")
    ada.type("Start at", f"{3**50:,}")
    ada.press("Show them")
    ada.sees(f"There are {3**50:,} ways. {3**50:,} {'s' * 50} Earlier")


def felt_by(tab):
    return sorted(tab.run("return [...felt]"))


def test_sound_and_vibration_can_be_turned_off(ada, server):
    ada.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    ada.open(server, "/?bot=rock").run(SPY_ON_FEEDBACK)
    ada.press("Paper")
    eventually(lambda: felt_by(ada) == ["sound", "vibration"], lambda: felt_by(ada))
    ada.press("Sound")
    ada.press("Vibration")
    ada.driver.refresh()
    ada.run(SPY_ON_FEEDBACK)
    ada.press("Paper")
    ada.is_told("Score 2 to 0")
    assert felt_by(ada) == []


def test_the_first_throw_is_under_100_kb_in_any_language_with_every_module_preloaded(
    ada, proxy
):
    ada.open(proxy, "/?bot=rock").press("Paper")
    ada.is_told("Paper covers rock")
    assert ada.run(LANGUAGES_FETCHED) == ["en"]
    sizes = {file.stem: len(gzip.compress(file.read_bytes())) for file in LOCALES}
    assert proxy.bytes_to_browser - sizes["en"] + max(sizes.values()) < 100_000

    fetched = ada.run(
        "return performance.getEntriesByType('resource').map(({ name }) => name)"
    )
    in_head = ada.run(
        "return [...document.head.children].map((tag) => tag.href ?? tag.src ?? '')"
    )
    modules_fetched = {url for url in fetched if url.endswith(".js")}
    modules_in_head = {url for url in in_head if url.endswith(".js")}
    assert modules_fetched == modules_in_head
    assert all(url.startswith(f"http://{ada.host}:{proxy.port}/") for url in fetched)
