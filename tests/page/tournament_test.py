"""Knock-outs, and what both formats share, on the big screen and on phones."""

import pytest
from accessibility import LAYOUT_SCRIPT, LAYOUTS, layout_faults, use_layout
from browsers import HOSTS
from steps import scan_screen
from tournaments import (
    enter,
    join_by_calls,
    open_as_host,
    saved_results,
    sees_sign,
    wait_for,
)
from waiting import TIMEOUT_SECONDS, eventually

# The tests' host names are no secure contexts, so this script stands in for the lock.
GRANT_WAKE_LOCK = """
    navigator.wakeLock = {
        request: async (type) => (window.lock = {
            type,
            released: false,
            release() { this.released = true; },
        }),
    };
"""
# This script keeps the join form from learning by itself that the tournament began.
LOSE_INVITATIONS = """
    const realFetch = fetch;
    window.fetch = (url, options) => url.endsWith("GetInvitation")
        ? Promise.reject(new TypeError())
        : realFetch(url, options);
"""
# This script counts the names that are wholly on the screen, and in their list.
COUNT_NAMES_IN_SIGHT = """
    const list = document.querySelector(".names").getBoundingClientRect();
    const bottom = Math.min(list.bottom, innerHeight);
    return [...document.querySelectorAll(".names li")].filter((name) =>
        name.checkVisibility({ visibilityProperty: true })
        && name.getBoundingClientRect().bottom <= bottom).length;
"""


def throw_if_asked(tab, throw, against_bo=None):
    """Throws if a round is open, and does not wait for one.

    One script reads the opponent and throws, so that no other match can begin between.
    """
    script = """
        const [usualThrow, throwAgainstBo] = input;
        const opponent = document.querySelector(".theirs bdi")?.innerText;
        const thrown = opponent?.startsWith("Bo") ? throwAgainstBo : usualThrow;
        document.querySelector(`.throw.${thrown}[aria-disabled=false]`)?.click();
    """
    tab.run(script, throw, against_bo or throw)


@pytest.mark.every_engine
def test_five_play_with_a_terminal_a_leaver_and_a_reload(ada, bo, new_tab, server, rps):
    screen = new_tab(HOSTS[2])
    code = open_as_host(screen, server, firstTo=1, turnTime="60s", pause="1s")
    enter(ada, server, code, "Ada")
    enter(bo, server, code, "Bo")
    address = f"127.0.0.1:{server.port}/{code}"
    terminals = [
        rps("join", address, "--name", name, "--throws", "r" * 60)
        for name in ["Cy", "Di"]
    ]
    leaver = server.call("JoinTournament", code=code, playerName="Ed")
    screen.sees("5 players")
    screen.press("Start")
    screen.sees("free pass")
    server.call("LeaveTournament", entrantToken=leaver["entrantToken"])

    ada.driver.refresh()

    def play_until_ada_wins():
        # Bo loses to the terminals' rock, and to Ada's when they meet.
        throw_if_asked(ada, "paper", against_bo="rock")
        throw_if_asked(bo, "scissors")
        return "Ada is the champion!" in screen.text()

    eventually(play_until_ada_wins, screen.text, timeout=4 * TIMEOUT_SECONDS)
    ada.sees("You are the champion!")
    sees_sign(ada, "champion")
    bo.is_told("Ada is the champion!")
    bo.is_told("You finish in place")
    sees_sign(bo, "out")
    for terminal in terminals:
        assert "Ada" in terminal.communicate(timeout=TIMEOUT_SECONDS)[0]

    bo.press("Home")
    ada.press("See everyone")
    ada.control("Back")
    screen.press("Play again")
    bo.press("Back to the tournament")
    screen.sees("2 players")
    ada.sees("You are in, Ada!")
    bo.sees("You are in, Bo!")


def test_every_screen_says_that_time_ran_out(ada, bo, new_tab, server):
    screen = new_tab(HOSTS[2])
    code = open_as_host(screen, server, players=2, turnTime="5s", pause="0s")
    enter(bo, server, code, "Bo")
    sees_sign(bo, "waiting")
    bo.sees("Keep your screen on")
    bo.leave_page()
    # Ada's throw goes by a call, since a busy browser could miss so short a turn.
    [token] = join_by_calls(server, code, "Ada")
    seat_token = wait_for(server, token, "seatToken")
    server.call("SubmitThrow", token=seat_token, throw="THROW_ROCK")
    wait_for(server, token, "winner")

    ada.store(server, {"rps.tournaments": [{"code": code, "entrantToken": token}]})
    ada.open(server, f"/{code}").is_told("The other player ran out of time.")
    bo.open(server, f"/{code}").is_told("Time ran out before you threw.")
    sees_sign(bo, "timedOut")
    screen.is_told("Time ran out in the final.")


def test_the_screen_is_kept_awake_until_the_end_where_it_can_be(ada, server):
    created = server.call("CreateTournament")
    ada.run_before_each_page(GRANT_WAKE_LOCK)
    enter(ada, server, created["code"], "Ada")
    assert ada.run("return [lock.type, lock.released]") == ["screen", False]
    assert "Keep your screen on" not in ada.text()
    server.call("EndTournament", hostToken=created["hostToken"])
    sees_sign(ada, "ended")
    assert ada.run("return lock.released")


def test_the_host_sets_it_up_and_looks_after_the_names(ada, bo, server, tmp_path):
    ada.resize(1280, 720)
    ada.open(server).press("Hold a tournament")
    ada.tick("Knock-out")
    ada.type("Wins needed", "3")
    ada.tick("Count it for the leaderboard")
    ada.press("Let players in")
    code = ada.shown_code()
    state = server.call("GetTournament", code=code)["state"]
    assert [state["firstTo"], state["turnTime"], state["unrated"]] == [3, "30s", True]
    link = eventually(lambda: scan_screen(ada, tmp_path), ada.text)
    assert link == f"http://{ada.host}:{server.port}/{code}"
    ada.press("Start")
    ada.sees("at least two players")

    enter(bo, server, code, "<b>Rude")
    join_by_calls(server, code, "=Cy")
    ada.sees("2 players")
    assert "at least two players" not in ada.text()
    ada.driver.refresh()
    ada.press("<b>Rude")
    ada.press("Remove")
    bo.sees("You can join again")
    bo.press("Join")
    bo.sees("The host removed that name")
    bo.type("Your name", "Bo")
    bo.press("Join")
    ada.press("Bo")
    ada.press("Make up a name")
    eventually(lambda: "in, Bo!" not in bo.text("h1"), bo.text)
    made_up = bo.text("h1").removeprefix("You are in, ").removesuffix("!")
    ada.sees(made_up, ".names")
    ada.press("Make up all names")
    ada.press("Make them up")
    eventually(lambda: "=Cy" not in ada.text(), ada.text)

    ada.press("Start")
    bo.sees("First to 3 wins")
    ada.sees("Here we go!")
    for tab in [ada, bo]:
        tab.sees("Final", "h1")
        assert "(guest)" not in tab.text()

    ada.press("Leave")
    ada.press("End it")
    ada.press("End it now")
    header, *rows = saved_results(ada)
    assert header == "place,name,withdrawn,typed_name"
    assert {row.split(",")[-1] for row in rows} == {'"\'=Cy"', '"Bo"'}


def test_whoever_is_still_typing_at_the_start_is_told_and_may_join_the_next(
    ada, server
):
    created = server.call("CreateTournament", players=2, pause="600s")
    code = created["code"]
    ada.open(server, f"/{code}").type("Your name", "Ada")
    _, leaver = join_by_calls(server, code, "=1+1", 'Bo, "B"')
    ada.sees("It has started already")
    ada.press("Just watch")
    ada.sees("=1+1", ".bracket")
    server.call("LeaveTournament", entrantToken=leaver)
    ada.sees("=1+1 is the champion!")
    assert saved_results(ada) == [
        "place,name,withdrawn",
        '1,"\'=1+1",false',
        '2,"Bo, ""B""",true',
    ]

    server.call("CreateTournament", previousHostToken=created["hostToken"])
    ada.press("Join")
    ada.sees("Join the tournament!")
    ada.press("Join")
    ada.sees("You are in, Ada!")


def test_a_join_that_comes_just_after_the_start_is_told_so(ada, server):
    code = server.call("CreateTournament", players=2, pause="600s")["code"]
    ada.open(server, f"/{code}").control("Join")
    ada.run(LOSE_INVITATIONS)
    join_by_calls(server, code, "Bo", "Cy")
    ada.press("Join")
    ada.sees("It has started already")


def test_whoever_plays_the_computer_is_counted_down_to_their_match(ada, server):
    code = server.call("CreateTournament", players=2, pause="600s")["code"]
    enter(ada, server, code, "Ada")
    ada.press("Play the computer")
    ada.sees("Markov bot")
    join_by_calls(server, code, "Bo")
    ada.sees("Starts in")
    sees_sign(ada, "countdown")


def test_a_projector_shows_each_name_or_counts_it_and_covers_none(ada, server):
    ada.resize(1024, 768)
    code = open_as_host(ada, server, pause="600s")
    tokens = join_by_calls(server, code, *[f"Alexandra {n}" for n in range(2, 32)])
    ada.sees("30 players")
    assert ada.run(COUNT_NAMES_IN_SIGHT) == 30

    others = join_by_calls(server, code, *[""] * 70)
    ada.sees("100 players")
    ada.sees(f"and {100 - ada.run(COUNT_NAMES_IN_SIGHT)} more")
    ada.press("Players")
    ada.type("Find a name", "dra 31")
    ada.find("//dialog//button[.='Alexandra 31']").click()
    ada.press("Remove")
    ada.sees("99 players")

    for token in tokens[4:-1] + others:
        server.call("LeaveTournament", entrantToken=token)
    ada.press("Start")
    ada.sees("Semi-final")
    server.call("LeaveTournament", entrantToken=tokens[0])
    label = ada.find("//*[@class='how']").rect
    lower_name = ada.find("//*[@class='how']/preceding-sibling::p[1]").rect
    assert label["y"] >= lower_name["y"] + lower_name["height"] - 1


def test_a_projector_shows_a_bracket_of_32_with_every_name_whole(ada, server):
    projector = LAYOUTS[0]
    ada.run_before_each_page(LAYOUT_SCRIPT)
    use_layout(ada, projector)
    code = open_as_host(ada, server, players=32, pause="600s")
    join_by_calls(server, code, *[f"Maximiliane Hohenberg {n}" for n in range(2, 34)])
    ada.sees("Last 32", ".bracket")
    assert layout_faults(ada, projector, ["ltr"], must_fit=True) == []
