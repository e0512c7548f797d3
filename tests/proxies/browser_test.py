"""The page in Chromium, through real proxies."""

import browsers
import pytest
from hosting import (
    NAME,
    SERVER_PORT,
    URL,
    bare_caddy,
    bare_nginx,
    caddy_under_a_path,
    event,
    nginx_under_a_path,
)
from tab import Tab

AT_THE_ROOT = {"RPS_PUBLIC_ADDRESS": URL}
UNDER_A_PATH = {"RPS_PUBLIC_ADDRESS": f"{URL}/rps"}
BARE_PROXY_PASS = bare_nginx("proxy_pass http://127.0.0.1:50051")
BARE_GRPC_PASS = bare_nginx("grpc_pass 127.0.0.1:50051")
SETUPS = {
    "nginx": ("nginx", None, AT_THE_ROOT),
    "nginx under a path": ("nginx", nginx_under_a_path(), UNDER_A_PATH),
    "bare proxy_pass": ("nginx", BARE_PROXY_PASS, AT_THE_ROOT),
    "bare grpc_pass": ("nginx", BARE_GRPC_PASS, AT_THE_ROOT),
    "caddy": ("caddy", None, AT_THE_ROOT),
    "caddy under a path": ("caddy", caddy_under_a_path(), UNDER_A_PATH),
    "bare reverse_proxy": ("caddy", bare_caddy(), {}),
    "haproxy": ("haproxy", None, AT_THE_ROOT),
}


@pytest.fixture(scope="module")
def browser():
    # The browser finds only these names.
    browsers.HOSTS.append(NAME)
    driver = browsers.launch_chromium()
    yield driver
    driver.quit()


@pytest.fixture
def tab(browser):
    first_window = browser.current_window_handle
    tab = Tab(browser, NAME)
    browser.execute_cdp_cmd("Security.setIgnoreCertificateErrors", {"ignore": True})
    yield tab
    browser.close()
    browser.switch_to.window(first_window)


@pytest.mark.parametrize("setup", SETUPS)
def test_a_link_leads_to_a_match_on_the_page(site, tab, setup):
    proxy, config, variables = SETUPS[setup]
    site.serve(**variables)
    site.start_proxy(proxy, config)
    ada = site.rps("Ada", "host --rounds 1 --throws r", f"127.0.0.1:{SERVER_PORT}")
    address = variables.get("RPS_PUBLIC_ADDRESS", URL)

    tab.visit(f"{address}/{event(ada, 'waiting')['code']}")
    tab.type("Your name", "Bo")
    tab.press("Join")
    tab.press("Paper")

    tab.is_told("You win")
    assert event(ada, "finished")["outcome"] == "loss"
    assert tab.url.startswith(f"{address}/")
