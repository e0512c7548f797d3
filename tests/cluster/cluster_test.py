"""Plays while parts of the cluster fail, and then checks the books."""

import datetime
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

SERVER = "127.0.0.1:50051"
RPS = [sys.argv[1], "--server", SERVER]
COMPOSE = os.environ.get("COMPOSE", "").split()
PROJECT = os.environ.get("COMPOSE_PROJECT_NAME")
BACK_NETWORK = f"{PROJECT}_back"
REPLICAS = ["rps1", "rps2", "rps3"]
ROUNDS = 10
LOAD_SECONDS = 180
BRACKET_SIZE = 21
CROWD_SIZE = 30


def run(*command):
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, timeout=120
    ).stdout


def succeeds(*command):
    return (
        subprocess.run(command, capture_output=True, timeout=30, check=False).returncode
        == 0
    )


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.2)


def container(service):
    return run(*COMPOSE, "ps", "-q", service).strip()


def has_storage(replica):
    return succeeds(
        "docker",
        "exec",
        container(replica),
        "rps",
        "health",
        "--storage",
        "--server",
        SERVER,
    )


def await_all_well():
    until(lambda: all(map(has_storage, REPLICAS)) and succeeds(*RPS, "leaderboard"), 60)


def grpcurl(method, request):
    return [
        "grpcurl",
        "-plaintext",
        "-d",
        json.dumps(request),
        SERVER,
        f"rps.v1.GameService/{method}",
    ]


def check_start():
    await_all_well()
    # The replicas start together, and only one of them may make the tables.
    assert run(*COMPOSE, "logs", *REPLICAS).count("created the database") == 1
    dates = [
        run("docker", "exec", container(replica), "date", "+%s")
        for replica in ["rps1", "rps2"]
    ]
    assert datetime.timedelta(
        seconds=int(dates[1]) - int(dates[0])
    ) > datetime.timedelta(hours=23)


@contextmanager
def rps_by_lines(command):
    """Starts `rps --json`. It is killed after two minutes, to end any wait for it."""
    with subprocess.Popen(
        [*RPS, *command.split(), "--json"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        bufsize=1,
    ) as process:
        timer = threading.Timer(120, process.kill)
        timer.start()
        try:
            yield process
        finally:
            timer.cancel()
            process.kill()


def next_event(process, kind, **fields):
    for line in process.stdout:
        event = json.loads(line)
        assert event["event"] != "rejected", event
        if event["event"] == kind and fields.items() <= event.items():
            return event
    raise AssertionError(f"no {kind} event with {fields}")


@contextmanager
def in_the_middle_of_a_round():
    """Half of a free-for-all's entrants throw before the block, and half after it.

    The proxy spreads their streams over the replicas, so each replica has some.
    """
    throws = ["rock"] * 5 + ["paper"] + ["scissors"] * 2 + ["rock"] * 4
    terms = "--format free-for-all --rounds 1 --players 12 --pause 0 --turn-time 100s"
    with ExitStack() as processes:
        host = processes.enter_context(rps_by_lines(f"tournament {terms}"))
        code = next_event(host, "tournament")["code"]
        entrants = [
            processes.enter_context(rps_by_lines(f"join {code} --name Pupil{index}"))
            for index in range(12)
        ]
        for entrant in entrants:
            next_event(entrant, "your_turn")
        for entrant, throw in zip(entrants[:6], throws[:6], strict=True):
            print(throw, file=entrant.stdin)
        next_event(host, "tournament", thrown_count=6)
        yield
        for entrant, throw in zip(entrants[6:], throws[6:], strict=True):
            print(throw, file=entrant.stdin)

        gains = {"rock": 2, "paper": 9, "scissors": 1}
        for entrant, throw in zip(entrants, throws, strict=True):
            own = next_event(entrant, "standing")["you"]
            assert (own["last_throw"], own["points"]) == (throw, gains[throw]), own
        end = next_event(host, "tournament", phase="finished")
        assert [hand["count"] for hand in end["last_round"]["hands"]] == [9, 1, 2], end
        assert end["winner"] == "Pupil5", end


def kill_a_replica():
    with in_the_middle_of_a_round():
        run(*COMPOSE, "kill", "rps1")
        restart_at = time.monotonic() + 5
    time.sleep(max(0, restart_at - time.monotonic()))
    run(*COMPOSE, "start", "rps1")


def stop_a_replica_while_new_calls_come():
    """Unlike `rps`, this caller does not try again, so one refusal fails the test."""
    request = urllib.request.Request(
        f"http://{SERVER}/rps.v1.GameService/ListBots",
        b"{}",
        {"content-type": "application/json"},
    )
    with subprocess.Popen([*COMPOSE, "stop", "rps1"]) as stopping:
        while stopping.poll() is None:
            urllib.request.urlopen(request, timeout=10).close()
            time.sleep(0.02)
    assert stopping.returncode == 0
    run(*COMPOSE, "start", "rps1")


def cut_a_replica_off_from_the_database():
    run("docker", "network", "disconnect", BACK_NETWORK, container("rps3"))
    until(lambda: not has_storage("rps3"), 15)
    time.sleep(5)
    run("docker", "network", "connect", BACK_NETWORK, container("rps3"))


def restart_postgres():
    code = json.loads(run(*grpcurl("CreateMatch", {})))["watchCode"]
    watch = grpcurl("WatchMatch", {"watch_code": code})
    with subprocess.Popen(
        watch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as watcher:
        assert watcher.stdout.readline().strip() == "{"
        run(*COMPOSE, "kill", "postgres")
        assert "Code: Unavailable" in watcher.communicate(timeout=10)[0]
    until(lambda: not any(map(has_storage, REPLICAS)), 15)
    assert "You win" in run(
        *RPS, "play", "--bot", "rock", "--throws", "p", "--name", "Cy"
    )
    assert run(*RPS, "enumerate", "1") == "rock\npaper\nscissors\n"
    assert (
        json.loads(run(*RPS, "self-play", "--games", "1000", "--json"))["games"] == 1000
    )
    run(*COMPOSE, "start", "postgres")


def replace_the_replicas_one_by_one():
    for replica in REPLICAS:
        run(*COMPOSE, "up", "--detach", "--no-deps", "--force-recreate", replica)
        await_all_well()


def both_formats_are_playing():
    listed = run(
        "docker",
        "exec",
        container("rps2"),
        "rps-server",
        "tournaments",
        "list",
        "--json",
    )
    tournaments = json.loads(listed)["tournaments"]
    sizes = {each["entrants"] for each in tournaments if each["phase"] == "playing"}
    return {BRACKET_SIZE, CROWD_SIZE} <= sizes


def history(token):
    return json.loads(
        run(*RPS, "history", "--player-token", token, "--limit", "1e6", "--json")
    )["matches"]


def check_books(report, tokens):
    matches = report["matches"]
    assert report["wrong_answers"] == 0 and report["errors"] == {}
    assert matches["started"] == matches["finished"] > 0 and report["resumes"] > 0
    assert report["rounds"] == ROUNDS * matches["finished"]
    listings = Counter()
    for token in tokens:
        rating = 1500
        played = history(token)
        for match in reversed(played):
            assert (
                match["reason"] == "completed"
                and sum(match["score"].values()) == ROUNDS
            ), match
            assert match["rating_change"]["before"] == rating, match
            rating = match["rating_change"]["after"]
            listings[match["match_id"]] += 1
        final = json.loads(run(*RPS, "stats", "--player-token", token, "--json"))[
            "rating"
        ]
        assert (final["value"], final["matches"]) == (rating, len(played))
    assert Counter(listings.values()) == {2: matches["finished"]}


def check_backup(folder, token):
    """Follows docs/storage.md, with a ban between the backup and the restore."""
    blocks = re.findall(
        r"```sh\n(.*?)```", Path("docs/storage.md").read_text(), re.DOTALL
    )
    backup, restore = (
        next(block for block in blocks if tool in block)
        for tool in ["docker cp", "DROP SCHEMA"]
    )

    def follow(block):
        block = re.sub(r"docker compose( -f \S+)?", " ".join(COMPOSE), block)
        run("bash", "-ec", block.replace(" backup.db", f" {folder}/backup.db"))

    before = history(token)
    follow(re.sub(r"(-T|-q) rps\b", r"\1 rps1", backup))
    run(*COMPOSE, "exec", "-T", "rps2", "rps-server", "accounts", "ban", "Player 0")
    assert not succeeds(*RPS, "history", "--player-token", token)
    follow(restore)
    await_all_well()
    assert history(token) == before


def sign_up(folder):
    tokens = [
        json.loads(run(*grpcurl("SignUp", {"name": f"Player {n}"})))["playerToken"]
        for n in range(8)
    ]
    Path(folder, "tokens").write_text("\n".join(tokens))
    return tokens


def check_a_vanished_caller_leaves_the_queue():
    """The proxy answers the server's pings, so it is the one that must notice."""

    def queued():
        count = "SELECT count(*) FROM matches WHERE queue IS NOT NULL"
        psql = ["psql", "-U", "rps", "-Atc", count]
        return int(run("docker", "exec", container("postgres"), *psql))

    network = f"{PROJECT}_front"
    quick = "rps quick --server proxy:50051 --throws r".split()
    caller = run("docker", "run", "-d", "--network", network, "rps-ci-cache", *quick)
    try:
        until(lambda: queued() == 1)
        run("docker", "network", "disconnect", network, caller.strip())
        until(lambda: queued() == 0, 60)
    finally:
        run("docker", "rm", "--force", "--volumes", caller.strip())


def main(folder):
    os.environ["RPS_CONFIG_DIR"] = folder
    os.environ["RPS_DATA_DIR"] = folder
    check_start()
    run("python", "tests/docker/http_test.py", f"http://{SERVER}")
    check_a_vanished_caller_leaves_the_queue()
    stop_a_replica_while_new_calls_come()
    await_all_well()
    tokens = sign_up(folder)
    load = f"load --workload pairs=60 --rounds {ROUNDS} --think-time 200ms"
    load += f" --duration {LOAD_SECONDS} --drain 2m --json"
    load = subprocess.Popen(
        [*RPS, *load.split(), "--player-tokens", f"{folder}/tokens"],
        stdout=subprocess.PIPE,
    )
    flags = f"load --workload tournament={BRACKET_SIZE},free-for-all={CROWD_SIZE}"
    flags += " --think-time 200ms --drain 2m --json"
    brackets = subprocess.Popen(
        [*RPS, *flags.split(), "--duration", str(LOAD_SECONDS)], stdout=subprocess.PIPE
    )
    try:
        # `rps` gives up on a server that has never answered it.
        until(both_formats_are_playing, 60)
        began = time.monotonic()
        for fault in [
            kill_a_replica,
            cut_a_replica_off_from_the_database,
            restart_postgres,
            replace_the_replicas_one_by_one,
        ]:
            time.sleep(3)
            print(f"{time.monotonic() - began:.0f} s: {fault.__name__}", flush=True)
            fault()
            await_all_well()
        assert load.poll() is None, "the load ended before the faults did"
        report = json.loads(load.communicate(timeout=LOAD_SECONDS + 150)[0])
        tournaments = json.loads(brackets.communicate(timeout=150)[0])
    finally:
        load.kill()
        brackets.kill()
    assert (tournaments["wrong_answers"], tournaments["errors"]) == (0, {}), tournaments
    for workload in tournaments["workloads"]:
        assert workload["started"] == workload["finished"] > 0, workload
    print(
        {
            key: report[key]
            for key in [
                "matches",
                "rounds",
                "resumes",
                "errors",
                "error_examples",
                "latency_ms",
            ]
        }
    )
    check_books(report, tokens)
    check_backup(folder, tokens[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
