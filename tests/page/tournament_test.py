"""Tournaments, on the big screen and on phones."""

import pytest
from browsers import HOSTS
from steps import scan_screen
from waiting import TIMEOUT_SECONDS, eventually

# This script presses "Save the results", and returns the file without downloading it.
READ_SAVED_RESULTS = """
    let file;
    URL.createObjectURL = (blob) => {
        file = blob;
        return "#";
    };
    HTMLAnchorElement.prototype.click = () => {};
    const buttons = [...document.querySelectorAll("button")];
    buttons.find((button) => button.innerText === "Save the results").click();
    return file.text();
"""


def open_as_host(tab, server, **terms):
    """Hosts a tournament on terms that the page does not offer. Returns its code."""
    created = server.call("CreateTournament", **terms)
    tab.store(server, {"rps.tournaments": [created]})
    tab.open(server, f"/{created['code']}")
    return created["code"]


def enter(tab, server, code, name):
    tab.open(server, f"/{code}").type("Your name", name)
    tab.press("Join")
    tab.sees(f"You are in, {name}!")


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


def wait_for_seat(server, entrant_token):
    """Waits for an entrant's match to begin, and returns the token of their seat."""

    def seat_token():
        state = server.call("GetTournament", token=entrant_token)["state"]
        return state.get("seatToken")

    return eventually(seat_token, lambda: "the entrant's match did not begin")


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
    bo.sees("Ada is the champion! You finish in place")
    for terminal in terminals:
        assert "Ada" in terminal.communicate(timeout=TIMEOUT_SECONDS)[0]

    bo.press("Home")
    screen.press("Play again")
    bo.press("Back to the tournament")
    screen.sees("2 players")
    bo.sees("You are in, Bo!")


def test_an_entrant_whose_opponent_never_comes_wins_on_time(ada, server):
    code = server.call("CreateTournament", players=2, turnTime="3s", pause="1s")["code"]
    enter(ada, server, code, "Ada")
    entrant_token = ada.stored("rps.tournaments")[0]["entrantToken"]
    server.call("JoinTournament", code=code, playerName="No-show")
    # Ada's throw goes by a call, since a busy browser could miss so short a turn.
    seat_token = wait_for_seat(server, entrant_token)
    server.call("SubmitThrow", token=seat_token, throw="THROW_ROCK")

    ada.sees("You are the champion!")
    [final] = server.call("GetTournament", code=code)["state"]["pairings"]
    assert final["decision"] == "DECISION_TIMED_OUT"


def test_one_button_opens_it_and_the_host_looks_after_the_names(
    ada, bo, server, tmp_path
):
    ada.resize(1280, 720)
    ada.open(server).press("Hold a tournament")
    code = ada.shown_code()
    link = eventually(lambda: scan_screen(ada, tmp_path), ada.text)
    assert link == f"http://{ada.host}:{server.port}/{code}"
    ada.press("Start")
    ada.sees("at least two players")

    enter(bo, server, code, "<b>Rude")
    ada.driver.refresh()
    ada.sees("<b>Rude", ".names")
    ada.press("Remove someone")
    ada.press("Remove")
    bo.sees("You can join again")
    bo.type("Your name", "Bo")
    bo.press("Join")
    ada.sees("Bo", ".names")
    ada.press("Make up all names")
    # A made-up name has two words.
    eventually(lambda: " " in ada.text(".names"), ada.text)
    bo.sees(f"You are in, {ada.text('.names')}!")

    # Whoever plays the computer meanwhile is still called to their match.
    bo.press("Play the computer")
    bo.sees("Markov bot")
    server.call("JoinTournament", code=code)
    ada.press("Start")
    ada.sees("Final")
    bo.sees("First to 2 wins")
    ada.sees("Here we go!")


def test_a_latecomer_watches_and_names_stay_text_in_the_results(ada, server):
    code = server.call("CreateTournament", players=2, pause="600s")["code"]
    server.call("JoinTournament", code=code, playerName="=1+1")
    leaver = server.call("JoinTournament", code=code, playerName='Bo, "B"')
    ada.open(server, f"/{code}").sees("=1+1", ".bracket")
    server.call("LeaveTournament", entrantToken=leaver["entrantToken"])
    ada.sees("=1+1 is the champion!")
    assert ada.run(READ_SAVED_RESULTS).splitlines() == [
        "place,name,withdrawn",
        '1,"\'=1+1",false',
        '2,"Bo, ""B""",true',
    ]
