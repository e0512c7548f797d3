"""The ways in which phones and networks fail, and a server that lies."""

import pytest
from servers import pass_unchanged, turn_rock_into_scissors
from steps import play_round, start_match
from waiting import eventually

# This script makes the next GetTournament fail as it would with no connection.
LOSE_ONE_GET_TOURNAMENT = """
    const realFetch = fetch;
    window.fetch = (url, options) => {
        if (!url.endsWith("GetTournament")) {
            return realFetch(url, options);
        }
        window.fetch = realFetch;
        return Promise.reject(new TypeError());
    };
"""
WAIT_FOR_GET_TOURNAMENT = """
    const realFetch = fetch;
    await new Promise((resolve) => {
        window.fetch = (url, options) => {
            if (url.endsWith("GetTournament")) {
                resolve();
            }
            return realFetch(url, options);
        };
    });
"""
# A phone that wakes up fires two events, and the page connects after each. This
# script holds the first TakeSeat back, and delivers it after the second is answered.
DELIVER_TAKE_SEAT_LATE = """
    const realFetch = fetch;
    let sendLateRequest;
    await new Promise((onSecondAnswered) => {
        window.fetch = async (url, options) => {
            if (!url.endsWith("TakeSeat")) {
                return realFetch(url, options);
            }
            if (!sendLateRequest) {
                sendLateRequest = () => realFetch(url, { ...options, signal: null });
                dispatchEvent(new Event("online"));
                throw new TypeError();
            }
            const response = await realFetch(url, options);
            onSecondAnswered();
            return response;
        };
        dispatchEvent(new Event("pageshow"));
    });
    // The late request's stream ends only when the page has taken its seat back.
    const lateResponse = await sendLateRequest();
    await lateResponse.text();
"""


def set_hidden(tab, is_hidden):
    """Tells the page that its tab was hidden or shown, as locking a phone does."""
    script = """
        const property = { value: input[0], configurable: true };
        Object.defineProperty(document, "hidden", property);
        document.dispatchEvent(new Event("visibilitychange"));
    """
    tab.run(script, is_hidden)


def wait_for_open_match_requests(proxy, count):
    def count_open():
        streams = proxy.count_open_requests("TakeSeat")
        return streams + proxy.count_open_requests("GetMatch")

    eventually(lambda: count_open() == count, lambda: proxy.open_requests)


def drop_everything(request_line, chunk):
    return b""


def hold_the_stream_back(request_line, chunk):
    return b"" if b"TakeSeat" in request_line else chunk


def test_a_hidden_tab_closes_its_streams_and_catches_up(ada, bo, server, proxy):
    start_match(ada, bo, proxy, server)
    ada.press("Paper")
    bo.sees("Ready", ".player.theirs")
    wait_for_open_match_requests(proxy, 2)
    set_hidden(ada, True)
    wait_for_open_match_requests(proxy, 0)
    bo.sees("Ada is away")
    bo.press("Rock")
    bo.is_told("Paper covers rock")
    ada.is_told("Waiting for Bo")
    set_hidden(ada, False)
    ada.is_told("Paper covers rock. You win the round! Score 1 to 0.")


def test_a_match_goes_on_behind_a_proxy_that_holds_the_stream_back(
    ada, bo, server, proxy
):
    proxy.rewrite = hold_the_stream_back
    start_match(ada, bo, proxy, server)
    play_round(ada, "Paper", bo, "Rock", "Paper covers rock")
    assert proxy.count_requests("TakeSeat") == 1


def test_a_throw_whose_answer_is_lost_in_silence_counts_once(ada, proxy):
    ada.open(proxy, "/?bot=rock&rounds=2").control("Paper")
    proxy.rewrite = drop_everything
    ada.press("Paper")
    ada.sees("No connection")
    proxy.rewrite = pass_unchanged
    ada.run("dispatchEvent(new Event('online'))")
    ada.is_told("Score 1 to 0")
    ada.sees("Round 2 of 2")


def test_a_throw_made_offline_outlives_the_tab(ada, new_tab, server):
    ada.open(server, "/?bot=rock&rounds=2").control("Paper")
    server.kill()
    ada.press("Paper")
    ada.sees("Your throw is saved")
    ada.leave_page()
    server.start()
    again = new_tab(ada.host).open(server)
    again.press("Back to your match with Rock bot")
    again.is_told("Score 1 to 0")
    again.sees("No peeking")


@pytest.mark.every_engine
def test_the_back_button_leads_back(ada, server):
    ada.open(server).press("Play the computer")
    ada.press("Rock bot")
    ada.press("Paper")
    ada.is_told("Score 1 to 0")
    ada.driver.back()
    ada.press("Back to your match with Rock bot")
    ada.press("Paper")
    ada.is_told("Score 2 to 0")
    ada.open(server, "/web/icon.svg").driver.back()
    ada.press("Paper")
    ada.is_told("Score 3 to 0")


def test_a_second_tab_takes_the_seat_without_a_fight(ada, new_tab, server):
    ada.open(server, "/?bot=rock").control("Paper")
    second = new_tab(ada.host).visit(ada.url)
    second.press("Paper")
    second.is_told("Score 1 to 0")
    ada.press("Play here")
    ada.is_told("Score 1 to 0")
    second.sees("open somewhere else")


@pytest.mark.every_engine
def test_a_changed_throw_stops_the_match(ada, proxy):
    ada.open(proxy).choose("Game", "With lizard and Spock")
    ada.press("Play the computer")
    ada.press("Rock bot")
    ada.control("Spock")
    # Spock beats both throws, so only the commitment gives the change away.
    proxy.rewrite = turn_rock_into_scissors
    ada.press("Spock")
    ada.sees("throw was changed after it was locked in", "[role=alert]")
    proxy.rewrite = pass_unchanged
    ada.driver.refresh()
    ada.sees("Stop! This match is not fair")


def test_a_request_that_arrives_late_does_not_take_the_pages_own_seat(ada, server):
    ada.open(server, "/?bot=rock").control("Paper")
    ada.run(DELIVER_TAKE_SEAT_LATE)
    ada.press("Paper")
    ada.is_told("Score 1 to 0")


def test_a_recorded_match_with_a_bot_resumes_when_a_proxy_cuts_its_requests(
    ada, server, proxy
):
    token = server.call("SignUp", name="Ada")["playerToken"]
    ada.store(proxy, {"rps.account": {"name": "Ada", "token": token}})
    ada.open(proxy, "/?bot=rock&rounds=8")
    for _ in range(7):
        ada.press("Paper")
    ada.is_told("Score 7 to 0")

    streams_before = proxy.count_requests("TakeSeat")
    proxy.cut()
    eventually(lambda: proxy.count_requests("TakeSeat") > streams_before, ada.text)
    ada.press("Paper")
    ada.is_told("You win the match! Paper covers rock. Score 8 to 0.")
    ada.press("Home")
    ada.press("My matches")
    ada.sees("Won against Rock bot")
    ada.sees("8–0")


def test_a_tab_that_wakes_up_keeps_the_throw_that_another_tab_saved(
    ada, new_tab, server
):
    ada.open(server, "/?bot=rock&rounds=2").control("Paper")
    set_hidden(ada, True)
    second = new_tab(ada.host).visit(ada.url)
    second.control("Paper")
    server.kill()
    second.press("Paper")
    second.sees("Your throw is saved")
    second.leave_page()

    server.start()
    set_hidden(ada, False)
    ada.is_told("Paper covers rock. You win the round! Score 1 to 0.")


def test_an_invitation_is_kept_if_the_server_did_not_hear_it_cancelled(ada, server):
    code = ada.open(server).invite()
    server.kill()
    ada.press("Cancel")
    ada.sees("Play anyone")
    server.start()
    ada.press("Back to your invitation")
    ada.sees(code)


def test_a_tournament_says_once_that_the_connection_is_lost(ada, server):
    code = server.call("CreateTournament")["code"]
    ada.open(server, f"/{code}").press("Join")
    ada.press("Play the computer")
    ada.control("Rock")
    server.kill()
    ada.sees("No connection", ".arena")
    # Both of the page's calls have failed once the tournament's has been tried again.
    ada.run(WAIT_FOR_GET_TOURNAMENT)
    assert ada.text().count("No connection") == 1


def test_an_entrant_whose_answers_are_lost_is_not_taken_for_a_stranger(ada, server):
    code = server.call("CreateTournament")["code"]
    joined = server.call("JoinTournament", code=code, playerName="Ada")
    unanswered = [{"code": code, "entrantToken": joined["entrantToken"]}]
    ada.store(server, {"rps.tournaments": unanswered})
    ada.run_before_each_page(LOSE_ONE_GET_TOURNAMENT)
    ada.open(server, f"/{code}").press("Try again")
    ada.sees("You are in, Ada!")
