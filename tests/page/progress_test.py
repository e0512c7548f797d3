"""What the page remembers: settings, the ladder, totals, and rounds for the bots."""

import json
from pathlib import Path

import pytest
from languages import texts_of
from steps import play_round, start_match
from waiting import eventually

# This sample is what a released page stored, so it is never edited.
STORED = json.loads((Path(__file__).parent / "stored/1.json").read_text())
PROGRESS = STORED["rps.progress"]
PROGRESS_LOST = "Your saved progress could not be read, so the game starts afresh."
# This script lists in `botsAskedFor` the bot of each TakeSeat that asks for one.
SPY_ON_BOTS = """
    const realFetch = fetch;
    const headerBytes = 5;
    window.botsAskedFor = [];
    window.fetch = (url, options) => {
        if (url.endsWith("TakeSeat")) {
            const json = new TextDecoder().decode(options.body.subarray(headerBytes));
            const { start } = JSON.parse(json);
            if (start.bot) {
                botsAskedFor.push(start.bot);
            }
        }
        return realFetch(url, options);
    };
"""


def progress(tab):
    return tab.stored("rps.progress")


def remembered_throws(tab):
    """The player's own letters in the classic rounds that are saved for the bots."""
    return progress(tab)["rounds"]["classic"][::2]


def history_sent(tab):
    """The history in the latest request for a bot. It needs SPY_ON_BOTS to have run."""
    return tab.run("return botsAskedFor.at(-1).history")


def play_bot(tab, name):
    tab.press("Play the computer")
    tab.press(name)
    tab.is_told(f"You are playing {name}.")


def give_up_and_go_home(tab):
    tab.press("Leave")
    tab.press("Give up")
    tab.press("Home")


@pytest.mark.every_engine
def test_each_round_counts_once_through_a_reload_a_second_tab_and_a_rematch(
    ada, new_tab, server
):
    ada.open(server, "/?bot=champion&rounds=3").press("Rock")
    ada.sees("Round 2 of 3")
    ada.driver.refresh()
    ada.press("Paper")
    ada.sees("Round 3 of 3")
    second = new_tab(ada.host).visit(ada.url)
    second.press("Scissors")
    second.sees("Match over")
    ada.press("Play here")
    ada.sees("Match over")
    saved = progress(ada)
    assert remembered_throws(ada) == "rps"
    assert saved["throws"] == {"rock": 1, "paper": 1, "scissors": 1}
    assert sum(saved["matches"].values()) == 1
    assert not ada.text(".habit")

    ada.run(SPY_ON_BOTS)
    ada.press("Play again")
    ada.is_told("It remembers your last 3 rounds.")
    assert history_sent(ada) == saved["rounds"]["classic"]


def test_two_matches_in_two_tabs_both_count(ada, new_tab, server):
    second = new_tab(ada.host).open(server, "/?bot=markov")
    ada.open(server, "/?bot=frequency")
    for number in [2, 3]:
        for tab, throw in [(ada, "Rock"), (second, "Paper")]:
            tab.press(throw)
            tab.sees(f"Round {number} of 3")
    assert remembered_throws(second) == "rprp"


def test_a_match_that_ended_after_its_tab_closed_still_counts(ada, server):
    ada.open(server, "/?bot=markov&rounds=1").control("Paper")
    token = ada.stored("rps.seats")[0]["token"]
    ada.leave_page()
    server.call("SubmitThrow", token=token, throw="THROW_PAPER")
    ada.open(server)
    eventually(lambda: progress(ada), ada.text)
    assert remembered_throws(ada) == "p"
    assert sum(progress(ada)["matches"].values()) == 1


def test_a_bot_is_sent_the_last_1000_rounds_of_its_variant_until_they_are_forgotten(
    ada, server
):
    rounds = {"classic": "sp" + "rp" * 999, "lizard_spock": "klpk"}
    # The field "later" stands for one that a later version of the page has added.
    saved = PROGRESS | {"rounds": rounds, "later": 1}
    ada.store(server, {"rps.progress": saved})
    ada.open(server).run(SPY_ON_BOTS)

    play_bot(ada, "Champion bot")
    assert history_sent(ada) == rounds["classic"]
    ada.is_told("It remembers your last 1,000 rounds.")
    ada.press("Paper")
    ada.sees("Round 2 of 30")
    assert remembered_throws(ada) == "r" * 999 + "p"
    give_up_and_go_home(ada)

    play_bot(ada, "Copy bot")
    assert history_sent(ada) == ""
    assert "remembers" not in ada.text()
    ada.press("Scissors")
    ada.sees("Round 2 of 10")
    assert remembered_throws(ada) == "r" * 999 + "p"
    give_up_and_go_home(ada)

    ada.choose("Game", "With lizard and Spock")
    play_bot(ada, "Markov bot")
    assert history_sent(ada) == "klpk"
    ada.press("Leave")
    ada.press("Leave now")

    ada.press("My progress")
    ada.press("Forget my rounds")
    ada.press("Forget them")
    ada.sees("They remember nothing about you")
    ada.sees("Ladder: 3 of 8 beaten")
    ada.sees("Won 7 Lost 6 Drawn 1")
    ada.press("Home")
    play_bot(ada, "Markov bot")
    assert history_sent(ada) == ""
    assert progress(ada)["later"] == 1


def test_the_ladder_is_climbed_by_a_win_that_is_long_enough(ada, server):
    ada.open(server, "/?bot=rock&rounds=1").press("Paper")
    ada.is_told("To climb the ladder, win a match of 5 rounds.")
    assert progress(ada)["beaten"] == []
    ada.press("Play 5 rounds")
    for _ in range(5):
        ada.press("Paper")
    ada.is_told("You beat Rock bot!")
    ada.find("//*[@class='arena']/*[@aria-label='3 stars']")
    ada.press("Next: Cycle bot")
    ada.is_told("You are playing Cycle bot.")
    ada.sees("Round 1 of 10")

    ada.open(server).press("Play the computer")
    ada.sees("Ladder: 1 of 8 beaten Next: Cycle bot Win a match of 10 rounds")
    assert ada.text(".opponent:has([aria-label='3 stars'])").startswith("Rock bot")
    assert ada.text(".opponent:has(.next)").startswith("Cycle bot")


def test_a_bot_reacts_to_each_round_and_gives_a_hint_after_a_loss(ada, server):
    ada.open(server, "/?bot=rock&rounds=4")
    for throw, mood in [("Paper", "sad"), ("Rock", "surprised"), ("Scissors", "happy")]:
        ada.press(throw)
        ada.find(f"//*[@class='portrait']/*[@class='face {mood}']")
    # The bot won that round, so its hand wears the crown, and lies on top.
    assert ada.run("return document.querySelector('.bot:last-child .crown') !== null")
    ada.press("Scissors")
    ada.is_told("You lose the match.")
    ada.is_told("It loves rock. What beats rock?")


def test_the_ladder_follows_the_account(bo, server):
    token = server.call("SignUp", name="Ada")["playerToken"]
    # The win is too old to be on the first page of the account's matches.
    for throws in [["PAPER"] * 3 + ["ROCK"] * 2] + [["ROCK"]] * 21:
        terms = {"bot": {"name": "rock"}, "rounds": len(throws)}
        seat = server.call("CreateMatch", playerOneToken=token, **terms)["seatOneToken"]
        for throw in throws:
            server.call("SubmitThrow", token=seat, throw=f"THROW_{throw}")

    bo.open(server, f"/#signin/{token}").press("Yes, sign in")
    bo.press("Play the computer")
    bo.sees("Ladder: 1 of 8 beaten Next: Cycle bot")
    assert bo.text(".opponent:has([aria-label='2 stars'])").startswith("Rock bot")

    # The next child on this device does not get them.
    bo.open(server, "/#account").press("Sign out")
    bo.press("Sign out now")
    bo.press("Play the computer")
    bo.sees("Ladder: 0 of 8 beaten")


def test_a_match_with_a_person_is_in_the_totals_but_no_bot_hears_of_it(ada, bo, server):
    ada.store(server, {"rps.terms": {"rounds": 1}})
    start_match(ada, bo, server)
    play_round(ada, "Paper", bo, "Rock", "Paper covers rock")
    bo.press("Home")
    bo.press("My progress")
    bo.sees("Won 0 Lost 1 Drawn 0 Favourite throws Rock 1 of 1")
    bo.sees("They remember nothing about you")


def test_the_habit_at_the_end_draws_on_remembered_rounds(ada, server):
    ada.store(server, {"rps.progress": PROGRESS})
    ada.open(server, "/?bot=champion&rounds=1").press("Rock")
    ada.is_told("You threw rock 13 times out of 13; chance would give about 4.")
    ada.is_told("That counts your earlier matches too.")


def test_the_name_length_and_variant_outlast_the_page(ada, server):
    ada.open(server).type("Your name", "Ada")
    ada.choose("Game", "With lizard and Spock")
    ada.choose("Length", "Rounds to play")
    ada.type("How many", "7")
    ada.open(server).press("Play the computer")
    ada.press("Copy bot")
    ada.sees("Round 1 of 7 Ada")
    ada.control("Spock")
    ada.open(server).choose("Length", "Automatic")
    ada.open(server).press("Play the computer")
    ada.press("Copy bot")
    ada.sees("Round 1 of 10")


def test_what_the_page_stored_before_opens_whole(ada, start_server):
    server = start_server("--shared-key", STORED["rps.key"])
    ada.store(server, STORED).open(server)
    labels = ["Your name", "Game", "Length", "How many"]
    shown = [ada.field(label).get_attribute("value") for label in labels]
    assert shown == ["Ada", "lizard_spock", "firstTo", "4"]
    ada.press("My progress")
    for text in [
        "Ladder: 3 of 8 beaten Next: Beat-last bot",
        "Won 7 Lost 4 Drawn 1",
        "Rock 40 of 80 Paper 31 of 80 Scissors 8 of 80 Spock 1 of 80",
        "your last 12 rounds. You threw rock 12 times out of 12",
        "your last 2 rounds with lizard and Spock",
    ]:
        ada.sees(text)


def test_what_the_page_of_0_2_stored_opens_whole(ada, start_server):
    stored = json.loads((Path(__file__).parent / "stored/2.json").read_text())
    server = start_server("--shared-key", stored["rps.key"])
    german = texts_of("de")
    ada.store(server, stored).open(server, "/#progress").sees(german["progress.title"])
    ada.leave_page()

    ada.open(server, "/?lang=en#match/CDFH-2347").sees("The score does not add up")
    ada.press("Home")
    ada.press("Play the computer")
    ada.sees("Ladder: 3 of 8 beaten")
    assert ada.text(".opponent:has([aria-label='3 stars'])").startswith("Rock bot")
    assert ada.text(".opponent:has([aria-label='2 stars'])").startswith("Copy bot")
    assert ada.stored("rps.progress") == stored["rps.progress"]
    assert ada.stored("rps.tournaments") == stored["rps.tournaments"]


def test_damaged_progress_is_set_aside_with_a_word(ada, server):
    wrong_fields = [
        {"rounds": {"classic": "rpr", "lizard_spock": ""}},
        {"rounds": {"classic": "lk", "lizard_spock": ""}},
        {"rounds": {"classic": "rp"}},
        {"beaten": "rock"},
        {"matches": {"wins": -1, "losses": 0, "draws": 0}},
        {"throws": {"rock": 1.5}},
        {"stars": {"rock": "many"}},
        {"counted": [None]},
    ]
    texts = ["", "null", "[]", "{}", json.dumps(PROGRESS)[:-9]]
    texts += [json.dumps(PROGRESS | fields) for fields in wrong_fields]
    ada.open(server).sees("My progress")
    for damaged in texts:
        # Drawing the home screen again is much faster than reloading the page.
        ada.run(
            "localStorage['rps.progress'] = input[0];"
            "document.querySelector('[role=alert]')?.remove();"
            "(await import('/web/screens/navigation.js')).refresh()",
            damaged,
        )
        ada.sees(PROGRESS_LOST, "[role=alert]")
        assert ada.run("return localStorage['rps.progress.damaged']") == damaged
    ada.press("My progress")
    ada.sees("Ladder: 0 of 8 beaten")
    assert PROGRESS_LOST not in ada.text()


def test_no_damaged_value_stops_the_game(ada, server):
    wrong_inside = {
        "rps.terms": '{"variant": "chess", "rounds": "many"}',
        "rps.key": '"\u77f3"',
        "rps.account": '{"name": 1}',
        "rps.seats": "[null]",
        "rps.tournaments": "[null]",
    }
    not_json = dict.fromkeys(STORED, "[nul")
    for damaged in [not_json, wrong_inside]:
        ada.store_texts(server, damaged)
        ada.open(server).press("Play the computer")
        ada.press("Rock bot")
        ada.press("Paper")
        ada.is_told("Paper covers rock")


@pytest.mark.parametrize(
    "obstacle",
    [
        "Storage.prototype.setItem = () => { throw new Error('full') }",
        "Object.defineProperty(window, 'localStorage', { get() { throw Error() } })",
    ],
    ids=["full", "blocked"],
)
def test_without_storage_progress_lasts_as_long_as_the_page(ada, server, obstacle):
    ada.run_before_each_page(obstacle)
    ada.open(server, "/?bot=markov&rounds=1").press("Paper")
    ada.press("Play again")
    ada.is_told("It remembers your last round.")
    ada.press("Paper")
    ada.press("Home")
    ada.sees("This browser cannot save your progress", "[role=alert]")
