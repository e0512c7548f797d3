"""Walks every screen in a pseudo-language, or in the language that --language names.

To add a screen, get to it in one of these tests and call `check`. Players have names
with no Latin letters, so that none is taken for English that was left.
"""

import json
from pathlib import Path

import pytest
from accessibility import LAYOUTS, layout_faults, use_layout
from languages import PSEUDO_CODE, pseudo
from servers import turn_rock_into_scissors
from tournaments import FREE_FOR_ALL, join_by_calls, throw_by_calls
from walk import Walker

ADA = "Ада"
BO = "نور"
LONG_NAME = "Александра Мария Анна Петрова 石"
STORED = json.loads((Path(__file__).parent / "stored/1.json").read_text())
PROGRESS = STORED["rps.progress"] | {"stars": {"rock": 3, "cycle": 2}}


@pytest.fixture
def walk(ada, server, request):
    """The walker. After the test, any fault that it found is an error."""
    language = request.config.getoption("--language") or PSEUDO_CODE
    folder = request.config.getoption("--screenshots")
    if folder:
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
    walker = Walker(ada, server, language, folder)
    yield walker
    assert not walker.faults, "\n".join(walker.faults)


def throw(server, token, name):
    server.call("SubmitThrow", token=token, throw=f"THROW_{name.upper()}")


def test_the_screens_around_the_game(walk, start_server):
    walk.server = start_server("--max-self-play-time", "1s")
    walk.store(progress=PROGRESS, terms={"variant": "lizard_spock", "firstTo": 4})
    walk.open()
    walk.check("home", "home.playComputer")
    walk.press("home.playComputer")
    walk.check("ladder", "ladder.title")
    walk.go("progress")
    walk.check("progress", "progress.memory.title")
    walk.press("progress.forget.button")
    walk.check("forget-rounds", "progress.forget.title")
    walk.go("rules")
    walk.check("rules", "rules.basics")
    walk.go("language")
    walk.check("languages", "language.modelTranslated")
    walk.go("code")
    walk.type("code.field", "CCCCCC")
    walk.press("code.submit")
    walk.check("type-a-code", "error.UNKNOWN_CODE.advice")

    walk.go("numbers")
    walk.press("button.start")
    walk.press("sequences.submit")
    walk.sees("sequences.total")
    walk.check("big-numbers", "selfPlay.done")


def test_a_match_with_a_bot(walk):
    walk.store(progress=PROGRESS)
    walk.open("/?bot=champion&rounds=9")
    walk.check("match-start", "bot.remembers", must_fit=True)
    walk.press("throw.rock")
    walk.sees("match.noPeeking")
    walk.press("button.leave")
    walk.check("leave-match", "match.leave.title")
    walk.press("match.leave.giveUp")
    walk.check("match-lost", "bot.champion.hint")

    walk.open("/?bot=rock&rounds=5")
    walk.press("throw.paper")
    walk.check("round-won", "round.youWin", must_fit=True)
    for _ in range(4):
        walk.press("throw.paper")
    walk.check("match-won", "ladder.youBeat", must_fit=True)


def test_a_bot_that_shows_its_mind(walk):
    # After so many rounds of rock, the bot is sure to expect another.
    rounds = {"classic": "", "lizard_spock": "rp" * 200}
    start = {"bot": {"name": "frequency"}, "variant": "lizard_spock", "rounds": 2}
    seat = {"id": "seat", "token": "f" * 32, "start": start}
    walk.store(progress=PROGRESS | {"rounds": rounds}, seats=[seat])
    walk.open("/#match/seat")
    walk.check("five-throws-start", "bot.remembers", must_fit=True)
    walk.press("throw.rock")
    walk.check("forecast", "forecast.expected", must_fit=True)
    walk.press("throw.scissors")
    walk.check("forecasts-at-the-end", "forecast.timesRight")


def test_a_match_with_a_friend_and_its_records(walk, server):
    walk.store(terms={"variant": "lizard_spock", "firstTo": 1})
    walk.open("/#account")
    walk.type("name.field", ADA)
    walk.check("sign-up", "account.signUp.title")
    walk.press("account.signUp")
    walk.check("secret-code", "account.secret.warning")
    walk.press("account.signOut")
    walk.check("sign-out", "account.signOut.advice")
    walk.go("")
    walk.press("home.playAnyone")
    walk.check("looking-for-a-player", "lobby.lookingAdvice")
    walk.press("button.cancel")
    walk.press("home.inviteFriend")
    walk.check("invitation", "lobby.waitingForFriend")
    walk.press("challenge.offerButton")
    walk.check("challenge-throw", "challenge.pickAdvice")
    walk.press("throw.spock")
    walk.check("challenge-link", "challenge.sendAdvice")

    friend = server.call("SignUp", name=LONG_NAME)["playerToken"]
    seat = "f" * 32
    start = {"join": {"code": walk.tab.shown_code()}, "resumeToken": seat}
    server.take_seat(start, friend)
    walk.check("match-waiting", "challenge.comeBackAdvice")
    walk.press("button.help")
    walk.check("help", "match.help.watchers")
    walk.go("rules")
    throw(server, seat, "rock")
    walk.go("")
    walk.check("home-with-a-result", "home.missed.win")

    walk.press("leaderboard.title")
    walk.check("leaderboard", "name.markedAsYou")
    walk.go("stats")
    walk.check("habits", "stats.repeatsTitle")
    walk.go("history")
    walk.check("my-matches", "history.win")
    walk.click(".opponent")
    walk.check("replay", "replay.roundTitle", must_fit=True)
    walk.go(f"signin/{friend}")
    walk.check("secret-link", "account.link.signsOtherOut")


def test_an_invitation_and_what_can_go_wrong(walk, server, proxy, start_server):
    server.call("SignUp", name=ADA)
    room = server.take_seat({"host": {}, "playerName": BO})["waiting"]
    walk.open(f"/{room['code']}")
    walk.check("invited", "invited.title")
    walk.type("name.field", ADA)
    walk.press("button.join")
    walk.check("name-taken", "account.signIn.offer")

    walk.server = proxy
    walk.store(terms={"variant": "lizard_spock"})
    walk.open()
    walk.press("home.playComputer")
    walk.click(".staircase + button")
    walk.check("five-throws", "match.player.ready", must_fit=True)
    proxy.rewrite = turn_rock_into_scissors
    walk.press("throw.spock")
    walk.check("unfair", "unfair.theirThrowChanged")

    walk.server = server
    seat = {"id": "seat", "token": "f" * 32, "start": {}}
    walk.store(seats=[seat | {"fault": "unfair.roundsMissing"}])
    walk.open("/#match/seat")
    walk.check("lost-rounds", "restored.advice")

    walk.store(name="")
    walk.open("/?bot=rock")
    walk.sees("match.player.ready")
    server.kill()
    walk.press("throw.rock")
    walk.check("offline", "match.throwSaved", must_fit=True)

    walk.server = start_server("--shared-key", "open-sesame")
    walk.open()
    walk.type("password.field", "sesame")
    walk.press("password.submit")
    walk.check("password", "error.WRONG_SHARED_KEY.title")


def test_a_knock_out_on_the_big_screen(walk, server):
    created = server.call("CreateTournament", pause="600s")
    code = created["code"]
    entrants = join_by_calls(server, code, LONG_NAME, BO, "", "", "")
    walk.store(tournaments=[created])
    walk.open(f"/{code}")
    walk.check("big-screen-lobby", "bigScreen.list.advice")
    walk.press("bigScreen.list.title")
    walk.check("big-screen-players", "bigScreen.list.findField")
    walk.click("dialog .names button")
    walk.check("big-screen-player", "bigScreen.player.advice")
    walk.press("button.cancel")
    walk.press("button.start")
    walk.check("big-screen-bracket", "bigScreen.pairing.bye")
    for token in entrants[1:]:
        server.call("LeaveTournament", entrantToken=token)
    walk.check("big-screen-podium", "tournament.champion")
    walk.go("tournament")
    walk.click("[value=knockout]")
    walk.check("set-up", "setUp.ratedField")


def test_a_knock_out_on_a_phone(walk, server):
    code = server.call("CreateTournament", players=2, pause="600s")["code"]
    walk.open(f"/{code}")
    walk.check("tournament-join", "tournament.join.title")
    walk.press("button.join")
    walk.check("entrant-waiting", "entrant.joinedTitle")
    [other] = join_by_calls(server, code, BO)
    walk.check("entrant-next-match", "entrant.startsIn")
    server.call("LeaveTournament", entrantToken=other)
    walk.check("entrant-champion", "entrant.championTitle")


def test_settling_a_question(walk, server):
    walk.open("/#settle")
    walk.check("settle", "settle.advice")
    question = {"title": "Who pays?", "decide": "DECIDE_LAST", "rounds": 1}
    terms = {"format": FREE_FOR_ALL, "players": 6, "pause": "0s"}
    created = server.call("CreateTournament", **question, **terms)
    code = created["code"]
    mine, *friends = join_by_calls(server, code, ADA, LONG_NAME, BO, "", "")
    walk.store(tournaments=[created | {"entrantToken": mine}])
    walk.open(f"/{code}")
    walk.check("settle-lobby", "settle.question.pays")
    friends += join_by_calls(server, code, "")
    throw_by_calls(server, friends, ["paper"] * 5)
    walk.press("throw.rock")
    walk.check("settle-answer", "settle.againButton")


def test_a_free_for_all_on_a_phone_and_the_big_screen(walk, server):
    terms = {"variant": "VARIANT_LIZARD_SPOCK", "turnTime": "300s", "pause": "0s"}
    created = server.call("CreateTournament", format=FREE_FOR_ALL, rounds=2, **terms)
    code = created["code"]
    host = created["hostToken"]
    mine, *others = join_by_calls(server, code, ADA, LONG_NAME, BO, *[""] * 17)
    server.call("StartTournament", hostToken=host)
    throw_by_calls(server, others, ["rock", "paper", "spock"] * 6 + ["lizard"])
    server.call("PauseTournament", hostToken=host, paused=True)
    walk.store(tournaments=[created | {"entrantToken": mine}])
    walk.open(f"/{code}")
    walk.check("free-for-all-throw", "freeForAll.thrown")
    walk.press("throw.scissors")
    walk.check("free-for-all-result", "freeForAll.youBeat")

    walk.store(tournaments=[created])
    walk.open(f"/{code}")
    walk.check("big-screen-counts", "freeForAll.pointsGainedByEach")
    walk.press("bigScreen.resumeButton")
    throw_by_calls(server, [mine, *others], ["paper"] + ["rock"] * 19)
    walk.check("big-screen-leaders", "tournament.champion")


def test_the_walk_finds_what_it_looks_for(ada, server):
    walker = Walker(ada, server, PSEUDO_CODE)
    walker.open("/?bot=rock")
    walker.sees("match.pickThrow")
    ada.run("""
        document.querySelector(".round").ariaLabel = "Forgotten";
        document.querySelector("h1").style = "flex: none; width: 1em";
        document.querySelector(".told").style = "overflow: hidden; white-space: nowrap";
        document.querySelector(".throws").style = "position: static; margin-top: 99em";
    """)
    large_text = next(layout for layout in LAYOUTS if layout.name == "large-text")
    use_layout(ada, large_text)
    faults = " ".join(layout_faults(ada, large_text, ["rtl"], must_fit=False))
    for fault in ["a word is broken", "text is cut", "the throw is off the screen"]:
        assert fault in faults
    assert ada.run("return englishLeft()") == ["English is left: Forgotten"]
    assert len(pseudo("Pick a throw, {name}")) == len("{name}") + round(14 * 1.4)
