"""Steps that the tests of several files share."""

import subprocess


def start_match(host, friend, server, friend_server=None):
    """Has Ada, in the tab `host`, invite Bo, and waits until both may throw.

    `friend_server` lets Bo come by another way, such as around a proxy.
    """
    host.open(server).type("Your name", "Ada")
    code = host.invite()
    friend.open(friend_server or server, f"/{code}").type("Your name", "Bo")
    friend.press("Join")
    host.is_told("Pick your throw")
    friend.is_told("Pick your throw")


def play_round(tab, throw, other_tab, other_throw, both_are_told):
    tab.press(throw)
    other_tab.press(other_throw)
    tab.is_told(both_are_told)
    other_tab.is_told(both_are_told)


def sign_up(tab, server, name):
    tab.open(server).press("Sign up")
    # The home screen has a field of the same name, and stays until this one has loaded.
    tab.sees("Pick a name")
    tab.type("Your name", name)
    tab.press("Sign up")
    tab.sees(f"Hello, {name}!")


def decode_qr(picture):
    """Returns the text of the QR code in a picture's file, or "" if there is none."""
    command = ["zbarimg", "--quiet", "--raw", "--nodbus", picture]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def scan_screen(tab, folder):
    """Reads the QR code on a tab's screen as a phone's camera would."""
    picture = folder / "screen.png"
    tab.driver.save_screenshot(picture)
    return decode_qr(picture)
