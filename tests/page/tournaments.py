"""Steps that the tests of both kinds of tournament share."""

from waiting import eventually

FREE_FOR_ALL = "TOURNAMENT_FORMAT_FREE_FOR_ALL"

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


def join_by_calls(server, code, *names):
    """Enters players who have no browser, and returns their tokens."""
    joined = [server.call("JoinTournament", code=code, playerName=n) for n in names]
    return [each["entrantToken"] for each in joined]


def throw_by_calls(server, tokens, throws):
    """Has each entrant of a free-for-all throw, once the first one's turn has come."""
    wait_for(server, tokens[0], "yourTurn")
    for token, throw in zip(tokens, throws, strict=True):
        throw = f"THROW_{throw.upper()}"
        server.call("SubmitTournamentThrow", entrantToken=token, throw=throw)


def wait_for(server, token, field):
    """Waits until a field of the token's view is set, and returns its value."""
    return eventually(
        lambda: server.call("GetTournament", token=token)["state"].get(field),
        lambda: f"the tournament has no {field}",
    )


def saved_results(tab):
    tab.control("Save the results")
    return tab.run(READ_SAVED_RESULTS).splitlines()


def sees_sign(tab, sign):
    """Waits for the drawing that tells a state without words."""
    script = "return Boolean(document.querySelector(input[0]))"
    eventually(lambda: tab.run(script, f".is-{sign} .sign-{sign}"), tab.text)
