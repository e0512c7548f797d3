"""The page behind a proxy, and on a server whose operator has turned things off."""

import re

from steps import play_round, scan_screen
from waiting import eventually

BASIC_AUTHENTICATION = b"\r\nauthorization: Basic YWRhOnNlc2FtZQ==\r\n"
PROXYS_REFUSAL = (
    b"HTTP/1.1 401 Unauthorized\r\nwww-authenticate: Basic\r\ncontent-length: 0\r\n\r\n"
)


def strip_the_path(chunk):
    return re.sub(rb"^(GET|POST) /games/rps/", rb"\1 /", chunk)


def test_the_page_works_under_a_path_that_a_proxy_strips(ada, bo, proxy, tmp_path):
    proxy.rewrite_request = strip_the_path
    ada.open(proxy, "/games/rps/").press("Play the computer")
    ada.sees("Ladder")
    ada.press("Home")
    code = ada.invite()
    link = eventually(lambda: scan_screen(ada, tmp_path), ada.text)
    assert link == f"http://{ada.host}:{proxy.port}/games/rps/{code}"
    assert link == ada.find("//input").get_attribute("value")

    bo.open(proxy, "/games/rps/no/such/page").sees("That code doesn't work")
    assert bo.run("return getComputedStyle(document.body).margin") == "0px"
    bo.press("Type a code")
    bo.type("Code or link", link)
    bo.press("Go")
    bo.press("Join")
    ada.driver.refresh()
    play_round(ada, "Paper", bo, "Rock", "Paper covers rock")
    ada.press("Leave")
    ada.press("Give up")
    ada.press("Home")
    ada.press("Hold a tournament")
    ada.press("Let players in")
    ada.sees("Scan to join")
    assert [line for line in proxy.request_lines if b" /games/rps/" not in line] == []


def test_a_proxys_basic_authentication_beside_a_shared_key_is_named(
    ada, start_server, proxy
):
    proxy.server = start_server("--shared-key", "open-sesame")
    # Most proxies pass their own password on to the server.
    proxy.rewrite_request = lambda chunk: chunk.replace(
        b" HTTP/1.1\r\n", b" HTTP/1.1" + BASIC_AUTHENTICATION
    )
    ada.open(proxy).sees("basic authentication cannot work together with --shared-key")

    # Others remove it, and refuse whatever comes without it.
    proxy.rewrite_request = lambda chunk: chunk
    ada.press("Try again")
    ada.type("Password", "open-sesame")
    proxy.rewrite = lambda line, chunk: PROXYS_REFUSAL
    ada.press("Open")
    ada.sees("basic authentication cannot work together with --shared-key")


def test_what_is_turned_off_is_not_offered(ada, start_server):
    bounds = ["tournaments", "heavy-bots", "self-play-runs", "signups"]
    ada.open(start_server(*[f"--max-{bound}=0" for bound in bounds])).control("Sign in")
    assert "Sign up" not in ada.text()
    assert "Hold a tournament" not in ada.text()
    assert "Settle it" not in ada.text()
    ada.press("Big numbers")
    ada.sees("Every way to play")
    assert "Robot against robot" not in ada.text()
    ada.press("Home")
    ada.press("Play the computer")
    ada.sees("Ladder: 0 of 7 beaten")
    assert "Champion" not in ada.text()

    without_rooms = start_server("--max-rooms=0")
    ada.open(without_rooms).sees("Hold a tournament")
    for choice in ["Play the computer", "Invite a friend", "Play anyone"]:
        assert choice not in ada.text()
    ada.open(without_rooms, "/?bot=rock").sees("That is turned off here")
