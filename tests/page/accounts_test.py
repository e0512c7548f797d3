"""Accounts and a private server's key: the secrets that the page holds."""

from steps import scan_screen, sign_up
from waiting import eventually


def test_an_account_moves_by_its_link_or_its_code_and_no_token_is_sent_in_a_url(
    ada, bo, proxy, tmp_path
):
    sign_up(ada, proxy, "Ada")
    token = ada.text(".secret")
    link = ada.find("//input[@aria-label='Secret link']").get_attribute("value")
    ada.resize(800, 1000)
    assert eventually(lambda: scan_screen(ada, tmp_path), ada.text) == link
    for purpose, value in [("username", "Ada"), ("new-password", token)]:
        field = ada.find(f"//form/input[@autocomplete='{purpose}']")
        assert field.get_attribute("value") == value
    ada.press("Save it with my passwords")
    ada.sees("If your browser did not offer")
    bo.visit(link.replace(ada.host, bo.host))
    bo.sees("Are you Ada?")
    assert token not in bo.url
    bo.press("Yes, sign in")
    bo.press("My account")
    bo.press("Sign out")
    bo.press("Sign out now")

    bo.press("Sign up")
    bo.sees("Pick a name")
    bo.type("Your name", "ADA")
    bo.press("Sign up")
    bo.sees("That name is taken")
    bo.type("Secret code", "C" * 32)
    bo.press("Sign in")
    bo.sees("Nobody here has that secret code")
    bo.type("Secret code", token.lower())
    bo.press("Sign in")
    bo.sees("Hello, Ada!")
    assert not any(token.encode() in line for line in proxy.request_lines)


def test_a_child_whose_own_name_is_refused_signs_in_and_goes_on(ada, bo, server):
    token = server.call("SignUp", name="Bo")["playerToken"]
    code = ada.open(server).invite()
    bo.open(server, f"/{code}").type("Your name", "Bo")
    bo.press("Join")
    bo.press("Is that you? Sign in")
    bo.type("Secret code", token)
    bo.press("Sign in")
    bo.press("Join")
    ada.is_told("You are playing Bo")

    bo.open(server, "/#leaderboard").sees("Beat a friend")
    assert "Sign up" not in bo.text()


def test_a_secret_link_leaves_the_address_even_if_the_server_asks_for_its_key(
    ada, start_server
):
    server = start_server()
    token = server.call("SignUp", name="Ada")["playerToken"]
    server.kill()
    ada.open(start_server("--shared-key", "open-sesame"), f"/#signin/{token}")
    ada.type("Password", "open-sesame")
    assert token not in ada.url
    ada.press("Open")
    ada.sees("Are you Ada?")

    # The back button must not lead the next user of this browser to the account.
    ada.press("No")
    ada.sees("Play anyone")
    ada.driver.back()
    ada.sees("Pick a name")


def test_a_stale_tab_does_not_replace_the_account_that_another_tab_made(
    ada, new_tab, server
):
    other_token = server.call("SignUp", name="Bo")["playerToken"]
    stale = new_tab(ada.host).open(server, "/#account")
    stale.type("Secret code", other_token)
    sign_up(ada, server, "Ada")
    stale.press("Sign in")
    stale.sees("Hello, Ada!")


def test_a_private_server_asks_for_its_key_once(ada, start_server):
    server = start_server("--shared-key", "open-sesame")
    ada.open(server, "/?bot=rock").type("Password", "sesame")
    ada.press("Open")
    ada.sees("That is not the password")
    ada.type("Password", " open-sesame ")
    ada.press("Open")
    ada.press("Paper")
    ada.driver.refresh()
    ada.is_told("Paper covers rock")
