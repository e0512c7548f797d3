"""The figures and the picture in the docs. They run only when this file is named."""

import io
import statistics
import time

from browsers import HOSTS
from PIL import Image
from steps import start_match

# 1.6 Mbit/s down, 750 kbit/s up, and 150 ms for a round trip.
SLOW_NETWORK = {
    "offline": False,
    "latency": 150,
    "downloadThroughput": 200_000,
    "uploadThroughput": 93_750,
}
# This script presses Join as soon as it is there, and notes when a throw can be made.
STOPWATCH = """
    new MutationObserver(() => {
        const join = document.querySelector("form button:enabled");
        join?.click();
        join?.setAttribute("disabled", "");
        if (document.querySelector(".throw[aria-disabled=false]")) {
            window.playableAt ??= performance.now();
        }
    }).observe(document, { subtree: true, childList: true, attributes: true });
"""
RUNS = 5
REVEAL_SECONDS = 1.5


def first_load(phone, proxy, path, told_after_throw):
    """Makes a first throw with an empty cache. Returns its bytes and milliseconds."""
    phone.driver.execute_cdp_cmd("Network.enable", {})
    phone.driver.execute_cdp_cmd("Network.clearBrowserCache", {})
    phone.driver.execute_cdp_cmd("Network.emulateNetworkConditions", SLOW_NETWORK)
    phone.run_before_each_page(STOPWATCH)
    bytes_before = proxy.bytes_to_browser
    phone.open(proxy, path).press("Paper")
    phone.is_told(told_after_throw)
    milliseconds = phone.run("return playableAt")
    size = proxy.bytes_to_browser - bytes_before
    phone.leave_page()
    return size, milliseconds


def report(name, loads):
    largest = max(size for size, _ in loads)
    median = statistics.median(milliseconds for _, milliseconds in loads)
    print(f"\n{name}: {largest:,} bytes, {median:.0f} ms")


def test_first_load_by_a_link_to_a_bot(new_tab, proxy):
    loads = []
    for _ in range(RUNS):
        loads.append(first_load(new_tab(HOSTS[1]), proxy, "/?bot=rock", "covers"))
    report("a bot", loads)


def test_first_load_by_an_invitation(ada, new_tab, server, proxy):
    loads = []
    for _ in range(RUNS):
        code = ada.open(server).invite()
        loads.append(first_load(new_tab(HOSTS[1]), proxy, f"/{code}", "Waiting"))
        ada.leave_page()
    report("an invitation", loads)


def test_picture(ada, bo, server):
    start_match(ada, bo, server)
    ada.resize(390, 700)
    ada.press("Scissors")
    bo.press("Paper")
    ada.is_told("Scissors cut paper")
    time.sleep(REVEAL_SECONDS)
    picture = Image.open(io.BytesIO(ada.driver.get_screenshot_as_png()))
    picture.convert("RGB").quantize(128).save("docs/page.png", optimize=True)
