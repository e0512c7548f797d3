"""The page agrees with the Rust code that it repeats. These tests need no browser."""

import json
import random
import re
import subprocess
from pathlib import Path

from languages import texts_of
from waiting import TIMEOUT_SECONDS

ROOT = Path(__file__).parents[2]
LETTERS = {"rock": "r", "paper": "p", "scissors": "s", "lizard": "l", "spock": "k"}


def evaluate_in_node(module, expression, argument=None):
    """Evaluates JavaScript that may use a `module` of state/, `words` and `input`."""
    web = (ROOT / "server/web").as_uri()
    script = f"""
        import * as module from "{web}/state/{module}";
        import * as words from "{web}/view/words.js";
        import {{ useTexts }} from "{web}/view/language.js";
        useTexts({json.dumps(texts_of("en"))}, "en");
        const input = {json.dumps(argument)};
        console.log(JSON.stringify({expression}));
    """
    command = ["node", "--input-type=module"]
    output = subprocess.check_output(command, input=script, text=True)
    return json.loads(output)


def test_the_ladder_has_the_servers_bots(server):
    ladder = evaluate_in_node("progress.js", "module.LADDER")
    on_the_page = [(rung["name"], rung.get("learns")) for rung in ladder]
    on_the_server = [
        (bot["name"], bot.get("learns"))
        for bot in server.call("ListBots")["bots"]
        if bot["difficulty"] != "DIFFICULTY_LUCK" and ":" not in bot["name"]
    ]
    assert on_the_page == on_the_server


def test_the_page_has_texts_for_the_servers_bots(server):
    texts = texts_of("en")
    for bot in server.call("ListBots")["bots"]:
        name, _, argument = bot["name"].partition(":")
        for kind in ["name"] if argument else ["name", "about", "hint"]:
            assert f"bot.{name}.{kind}" in texts


def test_the_page_has_the_words_of_the_servers_made_up_names():
    source = (ROOT / "server/src/tournaments/made_up.rs").read_text()
    for constant, kind in [("ADJECTIVES", "adjective"), ("ANIMALS", "animal")]:
        listed = re.search(rf"const {constant}:.*?= &?\[(.*?)\];", source, re.DOTALL)
        keys = {f"madeUp.{kind}.{word}" for word in re.findall(r'"(.+?)"', listed[1])}
        assert keys == {key for key in texts_of("en") if f"madeUp.{kind}." in key}


def test_the_ladder_has_the_terminals_lengths():
    ladder = evaluate_in_node("progress.js", "module.LADDER")
    on_the_page = [(rung["name"], str(rung["rounds"])) for rung in ladder]
    source = (ROOT / "client/src/cli/progress/ladder.rs").read_text()
    assert on_the_page == re.findall(r'bot: "(.+)",\s+rounds: (\d+)', source)


def throws_with_a_habit(chance, letters):
    """Returns throws of which about half follow a rule about an earlier throw."""
    throws = chance.choices(letters, k=6)
    rounds_back = chance.choice([1, 1, 1, 2, 5])
    rule = {letter: chance.choice(letters) for letter in letters}
    for _ in range(chance.choice([5, 30, 300])):
        if chance.random() < 0.5:
            throws.append(rule[throws[-rounds_back]])
        else:
            throws.append(chance.choice(letters))
    return "".join(throws)


def play_in_terminal(rps, seed, variant, throws):
    """Returns a match's rounds as `Bot.history`, and the habit that `rps` told."""
    command = ["play", "--bot", "markov", "--seed", str(seed)]
    command += ["--variant", variant.replace("_", "-"), "--throws", throws]
    # The seed makes both runs the same match.
    in_json = rps(*command, "--json")
    in_words = rps(*command)

    history = ""
    for line in in_json.communicate(timeout=TIMEOUT_SECONDS)[0].splitlines():
        event = json.loads(line)
        if event["event"] == "round":
            history += LETTERS[event["yours"]] + LETTERS[event["theirs"]]
    last_line = in_words.communicate(timeout=TIMEOUT_SECONDS)[0].splitlines()[-1]
    # Only the page writes Spock with a capital in the middle of a sentence.
    habit = last_line.replace("spock", "Spock")
    return history, habit if "chance would give" in habit else None


def test_the_page_names_the_habit_that_the_terminal_does(rps):
    chance = random.Random(17)
    games = [("classic", "rps"), ("lizard_spock", "rpslk")] * 12
    matches = []
    told_by_terminal = []
    for seed, (variant, letters) in enumerate(games):
        throws = throws_with_a_habit(chance, letters)
        history, habit = play_in_terminal(rps, seed, variant, throws)
        matches.append({"history": history, "variant": variant})
        told_by_terminal.append(habit)

    each_habit = """input
        .map((match) => module.habitIn(match.history, match.variant))
        .map((habit) => habit && words.describeHabit(habit))"""
    assert evaluate_in_node("habit.js", each_habit, matches) == told_by_terminal
    # The comparison means little unless the matches have many habits, and some none.
    assert None in told_by_terminal
    assert len(set(told_by_terminal)) > 8
