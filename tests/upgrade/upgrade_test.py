"""Stops the released server in the middle of play, and finishes it all on today's.

The released `rps` is the client throughout. tests/upgrade/run sets the variables.
"""

import json
import os
import subprocess
import urllib.error
import uuid
from pathlib import Path

import pytest
from services import Conversation, call, free_port

RELEASED = Path(os.environ["RELEASED_BINARIES"])


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path / "rps.db"
    url = os.environ["POSTGRES_URL"]
    name = f"upgrade_{uuid.uuid4().hex}"
    subprocess.run(["psql", "-q", url, "-c", f"CREATE DATABASE {name}"], check=True)
    return f"{url.rpartition('/')[0]}/{name}"


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def released_rps(processes, tmp_path, port):
    def start(*arguments):
        home = tmp_path / f"user-{len(processes.started)}"
        home.mkdir()
        return Conversation(
            processes,
            home / "output",
            RELEASED / "rps",
            f"--server=127.0.0.1:{port}",
            *arguments,
            "--json",
            env={"RPS_DATA_DIR": home, "RPS_CONFIG_DIR": home},
        )

    return start


def await_event(client, name):
    return json.loads(client.await_line(f'"event":"{name}"'))


def sign_up(port, name):
    return call(port, "SignUp", {"name": name})["playerToken"]


def test_play_goes_on_across_an_upgrade(processes, database, port, released_rps):
    old_server = processes.serve(
        port, database, "--shutdown-grace=0s", binaries=RELEASED
    )
    clock = "--turn-time=5m"

    # A match between two accounts, in which Ada's throw is still hidden.
    ada_token = sign_up(port, "Ada")
    bo_token = sign_up(port, "Bo")
    ada = released_rps("host", "--rounds=1", clock, f"--player-token={ada_token}")
    code = await_event(ada, "waiting")["code"]
    bo = released_rps("join", code, f"--player-token={bo_token}")
    await_event(ada, "started")
    ada.type("paper")
    await_event(ada, "accepted")

    # A stored match against a bot, after its first round.
    terms = {"rounds": 3, "bot": {"name": "rock"}}
    cy = released_rps("resume", call(port, "CreateMatch", terms)["seatOneToken"])
    cy.type("paper")
    await_event(cy, "round")

    # Today's champion throws otherwise, but must keep the throws it committed to.
    challengers = []
    for seed in range(6):
        terms = {"rounds": 2, "bot": {"name": "champion", "seed": seed}}
        seat = call(port, "CreateMatch", terms)["seatOneToken"]
        challengers.append(released_rps("resume", seat))
        await_event(challengers[-1], "locked")

    # A tournament of three, in its first match, with one throw hidden.
    host = released_rps("tournament", "--players=3", "--first-to=1", "--pause=0", clock)
    code = await_event(host, "tournament")["code"]
    hands = {"Di": "rock", "Ed": "paper", "Flo": "scissors"}
    entrants = {name: released_rps("join", code, f"--name={name}") for name in hands}
    pairings = json.loads(host.await_line('"watch_code":"'))["pairings"]
    first_match = next(pairing for pairing in pairings if pairing["watch_code"])
    early = first_match["player_one"]
    await_event(entrants[early], "started")
    entrants[early].type(hands[early])
    await_event(entrants[early], "accepted")

    old_server.terminate()
    assert old_server.wait(timeout=30) == 0
    processes.serve(port, database)

    bo.type("rock")
    played = await_event(bo, "round")
    assert (played["yours"], played["theirs"]) == ("rock", "paper")
    assert await_event(ada, "finished")["outcome"] == "win"
    ranked = call(port, "GetLeaderboard", {"names": ["Ada", "Bo"]})["players"]
    ratings = {player["name"]: round(player["rating"]["value"]) for player in ranked}
    assert ratings == {"Ada": 1662, "Bo": 1338}

    cy.type("scissors\nrock")
    assert await_event(cy, "finished")["score"] == {"wins": 1, "losses": 1, "draws": 1}

    for challenger in challengers:
        challenger.type("rock\nrock")
        assert await_event(challenger, "finished")["reason"] == "completed"

    # Of three different hands, the one that beat the second always loses to the third.
    for name, entrant in entrants.items():
        entrant.type(f"{hands[name]}\n{hands[name]}")
    (with_bye,) = hands.keys() - {early, first_match["player_two"]}
    assert json.loads(host.await_line('"phase":"finished"'))["winner"] == with_bye

    # `rps` audits every match, and would exit with 1 if the upgrade had changed one.
    for client in [ada, bo, cy, *challengers, host, *entrants.values()]:
        client.process.stdin.close()
        assert client.process.wait(timeout=30) == 0


def test_an_old_server_left_running_changes_nothing(processes, database, port):
    old_port = free_port()
    processes.serve(old_port, database, binaries=RELEASED)
    seat = call(old_port, "CreateMatch", {})["seatOneToken"]
    throw = {"token": seat, "round": 1, "throw": "THROW_ROCK"}

    processes.serve(port, database)

    for method, request in [
        ("SubmitThrow", throw),
        ("SignUp", {"name": "Ada"}),
        ("CreateMatch", {}),
    ]:
        with pytest.raises(urllib.error.HTTPError) as refusal:
            call(old_port, method, request)
        assert refusal.value.code == 503
    assert "accepted" not in call(port, "GetMatch", {"token": seat})["state"]
    assert "accepted" in call(port, "SubmitThrow", throw)["state"]
    assert sign_up(port, "Ada")
