"""`rps` and Connect through real proxies."""

import json
import os
import resource
import sqlite3
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hosting import (
    NAME,
    URL,
    bare_caddy,
    bare_nginx,
    caddy_under_a_path,
    event,
    nginx_under_a_path,
)
from services import BINARIES, ROOT, until

PROXIES = ["nginx", "caddy", "haproxy"]
SCHOOL = 1024
HIDDEN_CALLERS = "forwards no public address"


@pytest.fixture(params=PROXIES)
def hosted(request, site):
    site.serve_as_the_unit_does(RPS_MAX_WRONG_CODES="2")
    site.start_proxy(request.param)
    return site


def guess_a_code(site, source, claimed):
    return site.call("GetInvitation", {"code": "AAAAAA"}, source, claimed)["code"]


def assert_callers_are_told_apart(site):
    """One caller uses up two wrong codes, and claims a new address each time."""
    answers = [guess_a_code(site, "192.0.2.2", f"192.0.2.{n}") for n in (3, 4, 5)]
    assert answers == ["not_found", "not_found", "resource_exhausted"]
    assert guess_a_code(site, "192.0.2.3", claimed="192.0.2.2") == "not_found"


def count_queued(database):
    with closing(sqlite3.connect(database)) as connection:
        query = "SELECT count(*) FROM matches WHERE queue IS NOT NULL"
        return connection.execute(query).fetchone()[0]


def new_match(site):
    """Makes a match, and returns its state from seat one."""
    players = {"playerOneName": "Ada", "playerTwoName": "Bo"}
    token = site.call("CreateMatch", players)["seatOneToken"]
    return site.call("GetMatch", {"token": token})["state"]


# The cluster's suite plays tournaments through HAProxy.
@pytest.mark.parametrize("hosted", ["nginx", "caddy"], indirect=True)
def test_rps_plays_a_friend_and_a_tournament(hosted):
    host = hosted.rps("host", "tournament --players 2")
    link = f"{URL}/{event(host, 'tournament')['code']}"
    hosted.rps("Cy", f"join {link} --name Cy --throws pp")
    hosted.rps("Di", f"join {link} --name Di --throws rr")

    ada = hosted.rps("Ada", "host --rounds 1 --throws p")
    room = event(ada, "waiting")
    assert room["address"] == URL
    bo = hosted.rps("Bo", f"join {URL}/{room['code']} --throws r")
    assert event(ada, "finished")["outcome"] == "win"
    assert event(bo, "finished")["outcome"] == "loss"

    assert json.loads(host.await_line('"phase":"finished"'))["winner"] == "Cy"


def test_the_check_in_the_docs_works_as_typed(hosted):
    script = "source tests/support/commands; follow docs/hosting.md 'rps play'"
    environment = {
        "PATH": f"{BINARIES}:{os.environ['PATH']}",
        "HOME": hosted.folder,
        "DOMAIN": NAME,
        "CURL_CA_BUNDLE": hosted.certificate,
        "RPS_TLS_CA": hosted.certificate,
    }
    output = subprocess.check_output(
        ["bash", "-c", script], cwd=ROOT, env=environment, text=True, timeout=60
    )
    assert output.startswith("serving\n")


def test_callers_are_told_apart_whatever_they_claim(hosted):
    assert_callers_are_told_apart(hosted)


def test_a_closed_tab_leaves_the_quick_queue_at_once(hosted):
    with closing(hosted.open_stream("TakeSeat", {"start": {"quick": {}}})):
        assert count_queued(hosted.database) == 1

    # Without `option abortonclose`, HAProxy notices only when a heartbeat fails.
    until(lambda: count_queued(hosted.database) == 0, seconds=10)


# Only nginx has limits that are near a school's size.
@pytest.mark.parametrize("hosted", ["nginx"], indirect=True)
def test_a_school_behind_one_address_keeps_its_streams_open(hosted):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    request = {"watchCode": new_match(hosted)["started"]["watchCode"]}

    def watch(_pupil):
        return hosted.open_stream("WatchMatch", request)

    with ThreadPoolExecutor(8) as pool:
        school = list(pool.map(watch, range(SCHOOL)))

    assert hosted.call("ListBots", {})["bots"]
    for connection in school:
        connection.close()


def test_a_long_poll_and_a_silent_player_outlast_the_minute_that_nginx_allows(site):
    site.serve_as_the_unit_does()
    site.start_proxy("nginx", speed=7)
    state = new_match(site)
    # An unrecorded match against a bot cannot be resumed, so a cut would show.
    ada = site.rps("Ada", "play --rounds 2")
    ada.type("rock")
    event(ada, "round")

    # For nginx, this is 70 s. Its limit of two minutes leaves a slow machine 7 s more.
    poll = {
        "watchCode": state["started"]["watchCode"],
        "afterVersion": state["version"],
        "wait": "10s",
    }
    assert site.call("GetMatch", poll)["state"]["version"] == state["version"]

    ada.type("rock")
    assert event(ada, "finished")["reason"] == "completed"


@pytest.mark.parametrize(
    ("proxy", "config"),
    [("nginx", nginx_under_a_path), ("caddy", caddy_under_a_path)],
)
def test_a_path_gets_the_final_slash_that_the_page_needs(site, proxy, config):
    site.serve(RPS_PUBLIC_ADDRESS=f"{URL}/rps")
    site.start_proxy(proxy, config())
    with urllib.request.urlopen(f"{URL}/rps", context=site.tls, timeout=30) as page:
        assert page.url == f"{URL}/rps/"


def test_bare_caddy_needs_no_flag_to_tell_callers_apart(site):
    site.serve(RPS_MAX_WRONG_CODES="2")
    site.start_proxy("caddy", bare_caddy())
    assert_callers_are_told_apart(site)


def test_rps_plays_through_a_bare_grpc_pass(site):
    site.serve(RPS_PUBLIC_ADDRESS=URL)
    site.start_proxy("nginx", bare_nginx("grpc_pass 127.0.0.1:50051"))
    ada = site.rps("Ada", "play --throws rps")
    assert event(ada, "finished")["reason"] == "completed"


def test_rps_says_where_to_look_if_the_proxy_does_not_pass_grpc(site):
    site.serve()
    site.start_proxy("caddy", bare_caddy())
    site.rps("Ada", "play --throws rps").await_line("docs/hosting.md")


def test_a_proxy_that_forwards_no_address_is_logged_once(site):
    site.serve(RPS_PUBLIC_ADDRESS=URL)
    site.start_proxy("nginx", bare_nginx("proxy_pass http://127.0.0.1:50051"))
    for _ in range(3):
        site.post("ListBots", "{}", {"content-type": "application/json"}).getresponse()

    until(lambda: site.log.read_text().count("ended") == 3)
    assert site.log.read_text().count(HIDDEN_CALLERS) == 1
