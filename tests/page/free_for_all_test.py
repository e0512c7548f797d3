"""Free-for-alls: "Settle it" among friends, and a class with a big screen."""

from languages import add_languages, texts_of
from steps import scan_screen
from tournaments import (
    FREE_FOR_ALL,
    enter,
    join_by_calls,
    open_as_host,
    saved_results,
    sees_sign,
    throw_by_calls,
    wait_for,
)
from waiting import eventually

# This script reads each player's name and hand, as a screen reader would.
READ_HANDS = """
    const tiles = [...document.querySelectorAll(".hands li")];
    return Object.fromEntries(tiles.map((tile) =>
        [tile.querySelector("bdi").innerText, tile.firstChild.ariaLabel]));
"""
# This script notes the most entrants that any one answer has listed.
COUNT_ENTRANTS_FETCHED = """
    const realParse = JSON.parse;
    window.mostEntrants = 0;
    JSON.parse = (...input) => {
        const value = realParse(...input);
        mostEntrants = Math.max(mostEntrants, value?.state?.entrants?.length ?? 0);
        return value;
    };
"""
# This script loses every throw, until the page is loaded again.
LOSE_THROWS = """
    const realFetch = fetch;
    window.fetch = (url, options) => url.endsWith("SubmitTournamentThrow")
        ? Promise.reject(new TypeError())
        : realFetch(url, options);
"""


def test_six_friends_settle_who_pays_each_in_their_language(ada, bo, server, tmp_path):
    ada.resize(390, 700)
    ada.open(server).type("Your name", "Ada")
    ada.press("Settle it")
    ada.press("Who pays?")
    link = eventually(lambda: scan_screen(ada, tmp_path), ada.text)
    code = ada.shown_code()
    assert link.endswith(f"/{code}")
    assert server.call("GetInvitation", code=code)["inviterName"] == "Who pays?"

    in_dutch = {
        "settle.question.pays": "Wie betaalt?",
        "settle.yourAnswer.pays": "Jij betaalt!",
    }
    add_languages(bo, {"nl": texts_of("en") | in_dutch})
    bo.open(server, f"/{code}?lang=nl").sees("Wie betaalt?")
    bo.type("Your name", "Bo")
    bo.press("Join")
    others = ["Cy", "Di", "Ed", "Flo"]
    tokens = join_by_calls(server, code, *others)
    ada.sees("6 players")
    bo.is_told("Whoever beats the fewest players pays. If you don't throw in time")
    ada.press("Start")
    throw_by_calls(server, tokens, ["paper"] * 4)
    bo.press("Rock")
    ada.sees("5 of 6 have thrown")
    assert set(ada.run(READ_HANDS).values()) == {None}
    ada.press("Rock")

    ada.is_told("It's a tie, so you throw again.")
    ada.press("Scissors")
    bo.press("Paper")
    ada.is_told("Bo pays! There was a tie, so it went to a play-off.")
    bo.is_told("Jij betaalt!")
    hands = {"Ada": "Scissors", "Bo": "Paper"} | dict.fromkeys(others, None)
    for tab, sign in [(ada, "spared"), (bo, "pays")]:
        sees_sign(tab, sign)
        eventually(lambda tab=tab: tab.run(READ_HANDS) == hands, tab.text)

    bo.press("See everyone")
    bo.is_told("There was a tie, so it went to a play-off.")

    # The same six come back, and the lobby still lets in one who missed the first.
    ada.press("Go again")
    next_code = wait_for(server, tokens[0], "nextCode")
    join_by_calls(server, next_code, *others)
    ada.sees("6 players")
    join_by_calls(server, next_code, "Gus")
    ada.sees("7 players")
    ada.press("Start")
    for tab in [ada, bo]:
        tab.sees("Whoever beats the fewest players pays.", ".told")


def test_a_host_who_plays_reaches_the_controls_before_throwing(ada, server):
    terms = {"format": FREE_FOR_ALL, "players": 2, "turnTime": "90s", "pause": "0s"}
    created = server.call("CreateTournament", **terms)
    mine, _ = join_by_calls(server, created["code"], "Ada", "Bo")
    ada.store(server, {"rps.tournaments": [created | {"entrantToken": mine}]})
    ada.open(server, f"/{created['code']}").control("Rock")
    ada.press("Pause or end it")
    ada.press("Pause")
    ada.sees("Paused", "h1")
    ada.press("Back")
    ada.control("Rock")
    ada.press("Leave")
    ada.find("//dialog/button[.='Pause or end it']").click()
    ada.press("End it")
    ada.press("End it now")
    ada.sees("The tournament was ended")


def test_a_typed_question_asks_for_the_first_or_the_last(ada, server):
    server.call("SignUp", name="Ada")
    ada.open(server, "/#settle").type("Your name", "Ada")
    ada.type("Or type your own question", "<b>Who washes up?")
    ada.choose("Who is picked", "Whoever comes last")
    ada.press("Ask it")
    ada.sees("That name is taken")
    ada.type("Your name", "Ada B")
    ada.press("Ask it")
    ada.sees("<b>Who washes up?", "h1")
    state = server.call("GetTournament", code=ada.shown_code())["state"]
    assert [state["rounds"], state["decide"]] == [1, "DECIDE_LAST"]
    assert state["entrants"] == [{"name": "Ada B"}]


def test_one_screen_sets_up_a_class(ada, server):
    ada.open(server).press("Hold a tournament")
    ada.type("Rounds to play", "7")
    ada.type("Seconds for each throw", "9")
    ada.press("Let players in")
    state = server.call("GetTournament", code=ada.shown_code())["state"]
    terms = [state["format"], state["rounds"], state["turnTime"]]
    assert terms == [FREE_FOR_ALL, 7, "9s"]


def test_a_class_plays_with_a_pause_a_latecomer_and_a_sleeper(ada, bo, server):
    ada.resize(1024, 768)
    terms = {"format": FREE_FOR_ALL, "rounds": 2, "turnTime": "90s", "pause": "0s"}
    code = open_as_host(ada, server, **terms)
    join_by_calls(server, code, "Sleepy")
    pupils = join_by_calls(server, code, *[f"Pupil {n}" for n in range(2, 21)])
    ada.press("Start")
    throw_by_calls(server, pupils, ["paper"] + ["rock"] * 18)
    ada.sees("19 of 20 have thrown")

    bo.run_before_each_page(COUNT_ENTRANTS_FETCHED)
    bo.open(server, f"/{code}").type("Your name", "@Bo")
    bo.press("Join")
    bo.is_told("You play from the next round.")
    ada.press("Pause")
    ada.sees("Paused", "h1")
    ada.find("//li[@class='is-away']/button[.='Sleepy']").click()
    ada.press("Remove")
    ada.is_told("Rock: 18, Paper: 1, Scissors: 0")
    ada.sees("1 +18 each Pupil 2", ".tally .paper")
    assert ada.text(".leaders li").startswith("1 Pupil 2")
    bo.is_told("The host has paused the game.")

    ada.press("Go on")
    throw_by_calls(server, pupils, ["rock"] + ["scissors"] * 18)
    bo.press("Rock")
    bo.is_told("Pupil 2 is the champion! You finish in place 2.")
    bo.sees("Place 2 of 20 18 points", ".scores")
    assert bo.run("return mostEntrants") == 1
    bo.press("See everyone")
    bo.sees("Pupil 20", ".leaders")
    assert saved_results(bo)[:3] == [
        "place,name,withdrawn,points",
        '1,"Pupil 2",false,36',
        '2,"\'@Bo",false,18',
    ]


def test_a_throw_outlives_a_lost_connection_and_a_reload(ada, server):
    terms = {"format": FREE_FOR_ALL, "players": 2, "turnTime": "90s", "pause": "0s"}
    code = server.call("CreateTournament", **terms)["code"]
    enter(ada, server, code, "Ada")
    tokens = join_by_calls(server, code, "Bo")
    throw_by_calls(server, tokens, ["rock"])
    ada.run(LOSE_THROWS)
    ada.press("Paper")
    ada.is_told("You are ready!")
    ada.driver.refresh()
    ada.is_told("You beat 1 player!")

    ada.control("Rock")
    server.kill()
    ada.press("Rock")
    ada.sees("No connection. Trying again… Your throw is saved.")
    assert ada.text().count("No connection") == 1
    server.start()
    throw_by_calls(server, tokens, ["scissors"])
    ada.sees("2 points")


def test_a_late_throw_says_why_and_costs_only_its_round(ada, server):
    terms = {"format": FREE_FOR_ALL, "players": 2, "turnTime": "1s", "pause": "0s"}
    code = server.call("CreateTournament", rounds=100, **terms)["code"]
    token, _ = join_by_calls(server, code, "Ada", "Bo")
    wait_for(server, token, "lastRound")
    unsent = {"round": 1, "throw": "rock"}
    saved = {"code": code, "entrantToken": token, "unsent": unsent}
    ada.store(server, {"rps.tournaments": [saved]}).open(server, f"/{code}")
    ada.is_told("Time ran out before you threw. Your throw came too late.")
    assert "unsent" not in ada.stored("rps.tournaments")[0]
    ada.control("Rock")


def test_the_countdown_between_rounds_is_to_the_next_round(ada, server):
    # The rounds time out one after another, so a slow browser cannot miss every pause.
    terms = {"format": FREE_FOR_ALL, "players": 2, "turnTime": "1s", "pause": "2s"}
    code = open_as_host(ada, server, rounds=100, **terms)
    join_by_calls(server, code, "Ada", "Bo")
    ada.sees("Next round in", ".clock")
