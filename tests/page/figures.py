"""The figures and the picture in the docs. They run only when this file is named."""

import io
import statistics
import time

import pytest
from browsers import HOSTS
from languages import texts_of
from PIL import Image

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
# Russian has the largest file.
LANGUAGES = ["en", "ru"]


def first_load(phone, proxy, path, language, key_told_after_throw):
    """Makes a first throw with an empty cache. Returns its bytes and milliseconds."""
    phone.driver.execute_cdp_cmd("Network.enable", {})
    phone.driver.execute_cdp_cmd("Network.clearBrowserCache", {})
    phone.driver.execute_cdp_cmd("Network.emulateNetworkConditions", SLOW_NETWORK)
    phone.run_before_each_page(STOPWATCH)
    bytes_before = proxy.bytes_to_browser
    texts = texts_of(language)
    phone.open(proxy, f"{path}lang={language}").press(texts["throw.paper"])
    phone.is_told(texts[key_told_after_throw].split("{")[0].strip())
    milliseconds = phone.run("return playableAt")
    size = proxy.bytes_to_browser - bytes_before
    phone.leave_page()
    return size, milliseconds


def report(name, loads):
    largest = max(size for size, _ in loads)
    median = statistics.median(milliseconds for _, milliseconds in loads)
    print(f"\n{name}: {largest:,} bytes, {median:.0f} ms")


@pytest.mark.parametrize("language", LANGUAGES)
def test_first_load_by_a_link_to_a_bot(new_tab, proxy, language):
    loads = []
    for _ in range(RUNS):
        phone = new_tab(HOSTS[1])
        told = "beats.paper.rock"
        loads.append(first_load(phone, proxy, "/?bot=rock&", language, told))
    report(f"a bot, in {language}", loads)


@pytest.mark.parametrize("language", LANGUAGES)
def test_first_load_by_an_invitation(ada, new_tab, server, proxy, language):
    loads = []
    for _ in range(RUNS):
        code = ada.open(server).invite()
        phone = new_tab(HOSTS[1])
        told = "match.waitingFor"
        loads.append(first_load(phone, proxy, f"/{code}?", language, told))
        ada.leave_page()
    report(f"an invitation, in {language}", loads)


def test_picture(ada, server):
    ada.resize(390, 700)
    ada.store(server, {"rps.name": "Ada"})
    ada.open(server, "/?bot=champion&rounds=30")
    # Ada goes round the throws in order, until the champion has caught on.
    for number, throw in enumerate(["Rock", "Paper", "Scissors"] * 9, start=1):
        ada.press(throw)
        ada.sees(f"Round {number + 1} of 30")
        is_foreseen = throw == "Paper" and "expected paper" in ada.text(".told")
        if number > 6 and is_foreseen:
            break
    ada.is_told("The robot expected paper")
    time.sleep(REVEAL_SECONDS)
    picture = Image.open(io.BytesIO(ada.driver.get_screenshot_as_png()))
    picture.convert("RGB").quantize(128).save("docs/page.png", optimize=True)
