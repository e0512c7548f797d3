"""A server that is restored from a backup, and may have run empty meanwhile."""

import sqlite3
from contextlib import closing

from steps import play_round, sign_up, start_match
from waiting import eventually


def back_up(folder):
    with (
        closing(sqlite3.connect(folder / "rps.db")) as database,
        closing(sqlite3.connect(folder / "backup.db")) as backup,
    ):
        database.backup(backup)


def restart(server, folder, from_backup):
    """Starts the server again, with the backup or with no database."""
    server.kill()
    for file in folder.glob("rps.db*"):
        file.unlink()
    if from_backup:
        (folder / "backup.db").rename(folder / "rps.db")
    server.start()


def test_a_match_goes_on_from_the_rounds_that_the_backup_has(ada, bo, server, tmp_path):
    start_match(ada, bo, server)
    play_round(ada, "Paper", bo, "Rock", "Paper covers rock")
    back_up(tmp_path)
    play_round(ada, "Rock", bo, "Scissors", "Rock crushes scissors")
    bo.leave_page()
    restart(server, tmp_path, from_backup=True)

    ada.sees("The server may have been restored from a backup.")
    ada.press("Home")
    ada.press("Back to your match with Bo")
    bo.open(server).press("Back to your match with Ada")
    for tab in [ada, bo]:
        tab.press("Go on from there")
        tab.sees("Round 2 of 3")
    play_round(ada, "Paper", bo, "Scissors", "Scissors cut paper")
    ada.is_told("Score 1 to 1")


def test_a_seat_outlasts_a_server_that_starts_empty(ada, bo, server, tmp_path):
    start_match(ada, bo, server)
    back_up(tmp_path)
    bo.leave_page()
    restart(server, tmp_path, from_backup=False)
    ada.sees("That match is gone")
    bo.open(server)
    eventually(lambda: bo.stored("rps.seats")[0].get("unknownSince"), bo.text)
    assert "Back to your match" not in bo.text()

    restart(server, tmp_path, from_backup=True)
    ada.open(server).press("Back to your match with Bo")
    bo.open(server).press("Back to your match with Ada")
    play_round(ada, "Paper", bo, "Rock", "Paper covers rock")


def test_a_secret_code_is_shown_before_it_is_erased(ada, server, tmp_path):
    sign_up(ada, server, "Ada")
    account = ada.stored("rps.account")
    restart(server, tmp_path, from_backup=False)
    ada.open(server, "/?bot=rock").press("Sign out and go on")
    ada.sees(account["token"], "dialog")
    ada.press("Stay")
    assert ada.stored("rps.account") == account
    ada.press("Sign out and go on")
    ada.press("Sign out now")
    ada.is_told("You are playing Rock bot")
