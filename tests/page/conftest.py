"""The fixtures: browsers, their windows, servers and the terminal client."""

import os
import subprocess
from contextlib import suppress

import pytest
from browsers import HOSTS, launch
from selenium.common.exceptions import InvalidSessionIdException
from servers import BINARIES, Proxy, Server
from tab import Tab


def pytest_addoption(parser):
    parser.addoption("--language", help="walk the screens in this language of locales/")
    parser.addoption("--screenshots", help="save the walk's screens in this folder")


def pytest_generate_tests(metafunc):
    """Runs each browser test in Chromium, and a marked one in all three engines."""
    if "engine" not in metafunc.fixturenames:
        return
    engines = ["chromium"]
    if metafunc.definition.get_closest_marker("every_engine"):
        engines += ["firefox", "webkit"]
    metafunc.parametrize("engine", engines, indirect=True, scope="session")


class SharedBrowser:
    """The one browser that all of an engine's tests use, since starting it is slow."""

    def __init__(self, name, folder):
        self.name = name
        self.folder = folder
        self.driver = launch(name, folder)

    def working_driver(self):
        """Returns the driver, of a new browser if the last one has crashed."""
        try:
            _ = self.driver.window_handles
        except InvalidSessionIdException:
            self.driver.quit()
            self.driver = launch(self.name, self.folder)
        return self.driver


@pytest.fixture(scope="session")
def engine(request, tmp_path_factory):
    browser = SharedBrowser(request.param, tmp_path_factory.mktemp("browser"))
    yield browser
    browser.driver.quit()


@pytest.fixture
def new_tab(engine):
    """Opens a window for a host name. Every such window is closed after the test."""
    browser = engine.working_driver()
    first_window = browser.current_window_handle
    yield lambda host: Tab(browser, host)
    with suppress(InvalidSessionIdException):
        for window in set(browser.window_handles) - {first_window}:
            browser.switch_to.window(window)
            browser.close()
        browser.switch_to.window(first_window)


@pytest.fixture
def ada(new_tab):
    """The first player's window."""
    return new_tab(HOSTS[0])


@pytest.fixture
def bo(new_tab):
    """The second player's window, which shares no storage with the first."""
    return new_tab(HOSTS[1])


@pytest.fixture
def start_server(tmp_path):
    """Starts a server with the given flags. One test's servers share a database."""
    servers = []

    def start(*flags):
        server = Server(tmp_path, *flags)
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def proxy(server):
    proxy = Proxy(server)
    yield proxy
    proxy.close()


@pytest.fixture
def rps(tmp_path):
    """Starts the terminal client with the given arguments, and returns its process."""
    processes = []
    own_folders = {"RPS_DATA_DIR": str(tmp_path), "RPS_CONFIG_DIR": str(tmp_path)}

    def start(*arguments):
        process = subprocess.Popen(
            [BINARIES / "rps", *arguments],
            env=os.environ | own_folders,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()
