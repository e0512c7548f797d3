"""Whole matches, from the invitation to the rematch."""

import json
import socket
from contextlib import closing
from types import SimpleNamespace

import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from servers import BINARIES
from steps import decode_qr, play_round, scan_screen, start_match
from terminal import Terminal
from waiting import TIMEOUT_SECONDS, eventually

PIXELS_PER_BLOCK = 8


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def next_event(process, kind):
    """Reads the output of `rps --json` up to the next event of one kind."""
    for line in process.stdout:
        event = json.loads(line)
        if event["event"] == kind:
            return event
    raise AssertionError(f"rps ended with no {kind} event")


@pytest.mark.every_engine
def test_two_browsers_play_through_a_reload_and_a_killed_server(ada, bo, server):
    start_match(ada, bo, server)
    assert ada.run("return [isSecureContext, 'subtle' in crypto]") == [False, False]
    ada.sees("Bo (guest)")
    play_round(ada, "Paper", bo, "Rock", "Paper covers rock")

    ada.press("Rock")
    bo.sees("Ready", ".player.theirs")
    ada.driver.refresh()
    ada.is_told("Waiting for Bo")
    bo.press("Rock")
    ada.is_told("Both threw rock")

    server.kill()
    ada.press("Scissors")
    ada.sees("Your throw is saved")
    server.start()
    bo.press("Paper")
    ada.is_told("You win the match! Scissors cut paper. Score 2 to 0.")
    bo.is_told("You lose the match")

    bo.press("Rematch")
    ada.sees("Bo wants a rematch")
    ada.press("Rematch")
    play_round(ada, "Rock", bo, "Paper", "Paper covers rock")
    ada.press("Leave")
    ada.press("Give up")
    bo.is_told("You win the match! Ada gave up.")


@pytest.mark.every_engine
def test_a_browser_joins_rps_host(ada, rps):
    hosting = SimpleNamespace(port=free_port())
    address = f"127.0.0.1:{hosting.port}"
    host = rps(
        "host", "--listen", address, "--name", "Mum", "--throws", "rrs", "--json"
    )
    code = next_event(host, "waiting")["code"]

    # This account belongs to another server that once had the same port. The page
    # must neither use it nor offer a sign-up that would replace it.
    account = {"name": "Ada", "token": "x" * 32}
    ada.store(hosting, {"rps.account": account})
    ada.open(hosting, "/#account").sees("Code or link")
    assert "Play the computer" not in ada.text()
    assert "Leaderboard" not in ada.text()

    ada.type("Code or link", f" {code.lower()} ")
    ada.press("Go")
    ada.sees("Mum (guest) wants to play")
    ada.press("Join")
    ada.press("Paper")
    ada.is_told("Paper covers rock")
    ada.open(hosting, f"/{code}").press("Scissors")
    ada.is_told("Rock crushes scissors")
    ada.press("Rock")
    ada.is_told("You win the match")
    assert next_event(host, "finished")["score"] == {"wins": 1, "losses": 2, "draws": 0}
    assert ada.stored("rps.account") == account


@pytest.mark.every_engine
def test_rps_joins_by_the_pages_qr_code(ada, server, rps, tmp_path):
    ada.open(server).choose("Game", "With lizard and Spock")
    ada.choose("Length", "Wins needed")
    ada.type("How many", "1")
    code = ada.invite()
    link = eventually(lambda: scan_screen(ada, tmp_path), ada.text)
    assert link == f"http://{ada.host}:{server.port}/{code}"
    assert link == ada.find("//input").get_attribute("value")
    ada.press("Copy link")
    ada.sees("Copied!")

    # Only the browser knows the test's host names.
    local_link = link.replace(ada.host, "127.0.0.1")
    friend = rps("join", local_link, "--throws", "lk", "--json")
    ada.press("Lizard")
    ada.is_told("Both threw lizard")
    ada.press("Lizard")
    ada.is_told("You win the match! Lizard poisons Spock.")
    assert friend.wait(TIMEOUT_SECONDS) == 0


def photograph(cells, picture):
    """Saves a terminal's screen in black and white, with each half cell as a square."""
    image = Image.new("L", (len(cells[0]), 2 * len(cells)))
    for y, row in enumerate(cells):
        for x, cell in enumerate(row):
            upper = cell.fg if cell.data in "▀█" else cell.bg
            lower = cell.fg if cell.data in "▄█" else cell.bg
            image.putpixel((x, 2 * y), 255 if upper == "ffffff" else 0)
            image.putpixel((x, 2 * y + 1), 255 if lower == "ffffff" else 0)
    size = (PIXELS_PER_BLOCK * image.width, PIXELS_PER_BLOCK * image.height)
    image.resize(size, Image.NEAREST).save(picture)


def scan_terminal(terminal, folder):
    """Returns the text of the QR code on a terminal, or "" if it shows none yet."""
    terminal.watch(0.2)
    if not terminal.frames:
        return ""
    picture = folder / "terminal.png"
    photograph(terminal.frames[-1].cells, picture)
    return decode_qr(picture)


def test_a_browser_joins_by_the_terminals_qr_code(ada, rps, tmp_path):
    port = free_port()
    address = f"127.0.0.1:{port}"
    serving = rps(
        "serve", "--listen", address, "--public-address", f"{ada.host}:{port}"
    )
    assert "listening" in serving.stdout.readline()

    command = [BINARIES / "rps", "host", "--server", address, "--rounds", "1"]
    with closing(Terminal(command, {"HOME": str(tmp_path)}, 80, 24)) as terminal:
        link = eventually(lambda: scan_terminal(terminal, tmp_path), terminal.text)
        ada.visit(link)
        ada.press("Join")
        ada.press("Paper")
        terminal.wait_for("locked in")
        terminal.press("r")
        ada.is_told("You win the match! Paper covers rock.")


def test_a_link_leads_straight_to_a_bot_that_a_keyboard_can_beat(ada, server):
    ada.open(server, "/?bot=script:rp&rounds=2").control("Rock")
    ActionChains(ada.driver).send_keys("p").perform()
    ada.is_told("Paper covers rock")
    ada.sees("No peeking")
    ada.control("Scissors").send_keys("\n")
    ada.is_told("You win the match")
    eventually(lambda: ada.text(":focus") == "Play again", lambda: "the focus was lost")
    ada.press("Play again")
    ada.sees("Round 1 of 2")


@pytest.mark.parametrize(
    ("key", "code", "told"),
    [
        ("к", "KeyR", "Both threw rock"),
        ("é", "Digit2", "Paper covers rock"),
        ("p", "KeyR", "Paper covers rock"),
    ],
    ids=["Russian", "AZERTY", "Dvorak"],
)
def test_a_key_throws_under_any_layout(ada, server, key, code, told):
    ada.open(server, "/?bot=rock").control("Rock")
    press = {"type": "keyDown", "key": key, "code": code}
    ada.driver.execute_cdp_cmd("Input.dispatchKeyEvent", press)
    ada.is_told(told)


@pytest.mark.every_engine
def test_a_dialog_keeps_the_focus_and_gives_it_back(ada, server):
    ada.open(server, "/?bot=rock").control("Rock")
    assert ada.driver.title == "Round 1 of 3 · Rock Paper Scissors"
    ada.control("Leave").send_keys(Keys.ENTER)
    for focused in ["Keep playing", "Leave now", "Keep playing"]:
        ada.sees(focused, "dialog :focus")
        ActionChains(ada.driver).send_keys(Keys.TAB).perform()
    ActionChains(ada.driver).send_keys("p", Keys.ESCAPE).perform()
    assert ada.run("return document.activeElement.title") == "Leave"
    assert ada.text("dialog") == ""
    assert "mine" not in ada.stored("rps.seats")[0]["open"]


def test_a_challenge_is_played_with_only_one_page_open_at_a_time(ada, bo, server):
    ada.open(server).press("Invite a friend")
    ada.press("Challenge in a chat instead")
    # The S of this name must not throw scissors.
    ada.sees("Throw first!")
    ada.type("Your name", "Sada")
    ada.type("Your name", "Ada")
    ada.press("Rock")
    ada.sees("Now send this link!")
    code = ada.shown_code()
    assert server.call("GetInvitation", code=code)["turnTime"] == "86400s"
    # The challenger's own link must not give them the friend's seat.
    ada.open(server, f"/{code}").sees("Your throw is locked in")
    ada.leave_page()

    bo.open(server, f"/{code}").sees("Ada (guest) challenges you!")
    bo.type("Your name", "Bo")
    bo.press("Join")
    bo.press("Rock")
    bo.is_told("Both threw rock")
    bo.press("Scissors")
    bo.is_told("You can close this page")
    bo.leave_page()

    ada.open(server).sees("Back to your match with Bo It's your turn!")
    ada.press("Back to your match with Bo")
    ada.is_told("Both threw rock")
    ada.press("Paper")
    ada.is_told("You lose the match. Scissors cut paper.")

    bo.open(server).sees("You won against Ada! 1–0")
    bo.driver.refresh()
    bo.sees("Play anyone")
    assert "Ada" not in bo.text()
    bo.open(server, f"/{code}").is_told("You win the match!")


def test_open_challenges_are_told_apart_by_their_codes(ada, server):
    codes = []
    for _ in range(2):
        ada.leave_page()
        ada.open(server, "/#challenge").press("Rock")
        codes.append(ada.shown_code())
    codes.append(ada.open(server).invite())
    ada.open(server)
    for code in codes:
        ada.sees(f"Back to your invitation Code {code}")


def test_a_double_tap_and_a_late_tap_throw_once(ada, server):
    ada.allow_motion()
    ada.open(server).press("Play the computer")
    ada.press("Rock bot")
    assert ada.run("return matchMedia('(prefers-reduced-motion)').matches") is False
    ActionChains(ada.driver, duration=0).double_click(ada.control("Paper")).perform()
    ada.is_told("Score 1 to 0")

    # A finger rests on Scissors while a key plays round 2, and lifts in round 3.
    scissors = ada.control("Scissors")
    ActionChains(ada.driver, duration=0).click_and_hold(scissors).perform()
    ActionChains(ada.driver).send_keys("p").perform()
    ada.is_told("Score 2 to 0")
    ActionChains(ada.driver).release().perform()
    ada.press("Paper")
    ada.is_told("Score 3 to 0")


def test_strangers_are_paired_and_can_be_watched(ada, bo, new_tab, server):
    ada.open(server).type("Your name", "<b>Ada</b>")
    ada.press("Play anyone")
    ada.sees("Looking for a player")
    ada.driver.refresh()
    bo.open(server).press("Play anyone")
    play_round(ada, "Rock", bo, "Scissors", "Rock crushes scissors")
    bo.sees("<b>Ada</b> (guest)")

    bo.press("Help")
    watch_code = bo.text("dialog .code strong")
    watcher = new_tab(bo.host).open(server, f"/{watch_code.lower()}")
    bo.press("Close")
    watcher.is_told("Rock crushes scissors. <b>Ada</b> wins the round.")
    assert not watcher.run("return document.querySelector('.throw')")
    play_round(ada, "Rock", bo, "Rock", "Both threw rock")
    play_round(ada, "Paper", bo, "Rock", "Paper covers rock")
    watcher.is_told("<b>Ada</b> wins the match")


def test_only_join_takes_the_seat_and_a_taken_link_says_what_to_do(
    ada, bo, new_tab, server
):
    server.call("SignUp", name="Cy")
    code = ada.open(server).invite()
    # The host sends the friend their whole address bar, and not the offered link.
    bo.visit(ada.url.replace(ada.host, bo.host))
    bo.control("Join")
    assert server.call("GetInvitation", code=code)["kind"] == "INVITATION_KIND_ROOM"
    bo.type("Your name", "cy")
    bo.press("Join")
    bo.sees("That name is taken")
    bo.type("Your name", "Bo")
    bo.press("Join")
    ada.is_told("You are playing Bo")

    new_tab(ada.host).open(server, f"/{code}").sees("ask your friend for a new link")
    bo.press("Leave")
    bo.press("Leave now")
    ada.is_told("The match is called off")


def test_a_cancelled_room_is_gone(ada, bo, server):
    code = ada.open(server).invite()
    ada.press("Cancel")
    ada.sees("Play anyone")
    assert "Back to" not in ada.text()
    bo.open(server, f"/{code}").sees("doesn't work")


def test_a_room_that_nobody_joins_in_time_says_so(ada, start_server):
    server = start_server("--room-timeout", "1s", "--max-turn-time", "1s")
    ada.open(server).press("Invite a friend")
    ada.sees("Nobody came")


def test_there_is_no_qr_code_for_an_address_that_no_phone_can_reach(new_tab, server):
    tab = new_tab("127.0.0.1").open(server)
    tab.invite()
    tab.sees("--listen 0.0.0.0:PORT --public-address HOST:PORT")
    assert tab.run("return document.images.length") == 0


def test_a_bad_link_names_its_fault(ada, server):
    for query, told in [
        ("bot=nobody", "nobody"),
        ("bot=rock&rounds=many", 'asks for "many" rounds'),
        ("bot=rock&rounds=0", "1 or more"),
        ("bot=rock&rounds=999999", "allows is 100,000"),
    ]:
        ada.open(server, f"/?{query}").sees(told, "[role=alert]")
