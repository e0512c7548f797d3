"""A chat backend over plain HTTP, with Python's standard library alone.

CHAT_SECRET=anything python examples/chat_bot.py http://localhost:50051

Each line that you type stands for a command or a click in the chat:

Ada challenge Bo        or: Ada challenge computer
Ada rock 1              a button, which carries its round
Ada leaderboard
"""

import hmac
import json
import os
import sys
import threading
import time
import urllib.error
import urllib.request
import uuid
from typing import Any

SERVER = sys.argv[1].rstrip("/") if len(sys.argv) > 1 else "http://localhost:50051"
TURN_TIME = os.environ.get("CHAT_TURN_TIME", "60s")
ATTEMPTS = 10

Message = dict[str, Any]
accounts: dict[str, str] = {}
seats: dict[str, str] = {}


class Refused(Exception):
    pass


def post(text: str) -> None:
    print(text + "\n", end="", flush=True)


def call(method: str, **request: object) -> Message:
    """Every request here is safe to repeat, so it is while the server is away."""
    url = f"{SERVER}/rps.v1.GameService/{method}"
    body, headers = json.dumps(request).encode(), {"content-type": "application/json"}
    for _ in range(ATTEMPTS):
        try:
            sent = urllib.request.Request(url, body, headers)
            with urllib.request.urlopen(sent, timeout=70) as response:
                return dict(json.load(response))
        except urllib.error.HTTPError as error:
            if error.code not in (502, 503):
                raise Refused(json.load(error)["message"]) from None
        except OSError:
            pass
        time.sleep(1)
    raise Refused(f"{SERVER} does not answer")


def account(user: str) -> str:
    """A token that follows from the user's name need not be stored."""
    if user not in accounts:
        secret = os.environ["CHAT_SECRET"].encode()
        token = hmac.digest(secret, user.encode(), "sha256").hex()
        accounts[user] = call("SignUp", name=user, playerToken=token)["playerToken"]
    return accounts[user]


def challenge(user: str, other: str) -> None:
    opponent: Message = (
        {"bot": {"name": "champion"}}
        if other == "computer"
        else {"playerTwoToken": account(other)}
    )
    made = call(
        "CreateMatch",
        requestId=str(uuid.uuid4()),
        playerOneToken=account(user),
        firstTo=2,
        turnTime=TURN_TIME,
        **opponent,
    )
    seats[user], seats[other] = made["seatOneToken"], made.get("seatTwoToken", "")
    post(f"{user} plays {other}. Throw for round 1.")
    threading.Thread(target=report, args=(seats[user], user, other)).start()


def report(seat: str, user: str, other: str) -> None:
    """Posts each round and the end, even one that no click caused."""
    state: Message = {"version": 0}
    seen = 0
    while "finished" not in state:
        state = call(
            "GetMatch",
            token=seat,
            afterRound=seen,
            afterVersion=state["version"],
            wait="60s",
        )["state"]
        for played in state.get("rounds", []):
            seen = played["number"]
            ours, theirs = (played[side][6:].lower() for side in ("yours", "theirs"))
            post(f"Round {seen}: {user} {ours}, {other} {theirs}.")
    ending = state["finished"]
    winner = {"OUTCOME_WIN": user, "OUTCOME_LOSS": other}.get(ending["outcome"])
    late = "" if ending["reason"] == "FINISH_REASON_COMPLETED" else "Time ran out. "
    post(f"{late}{winner or 'Nobody'} wins the match.")


def leaderboard() -> None:
    ranked = call("GetLeaderboard", names=list(accounts)).get("players", [])
    lines = [f"{p['rank']}. {p['name']} {p['rating']['value']:.0f}" for p in ranked]
    post("\n".join(lines) or "Nobody here is rated yet.")


def handle(line: str) -> None:
    match line.split():
        case [user, "challenge", other] if other != user:
            challenge(user, other)
        case [user, ("rock" | "paper" | "scissors") as throw, number] if (
            user in seats and number.isdecimal()
        ):
            # With its round named, a second click changes nothing.
            name = f"THROW_{throw.upper()}"
            call("SubmitThrow", token=seats[user], throw=name, round=number)
        case [user, "leaderboard"]:
            account(user)
            leaderboard()
        case _:
            post('Type "Ada challenge Bo", "Ada rock 1" or "Ada leaderboard".')


def main() -> None:
    if not os.environ.get("CHAT_SECRET"):
        sys.exit("Set CHAT_SECRET, and keep it: your users' accounts follow from it.")
    for line in sys.stdin:
        try:
            handle(line)
        except Refused as refusal:
            post(f"Sorry: {refusal}")


if __name__ == "__main__":
    main()
