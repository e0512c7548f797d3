"""Uses the page as a person does, by the names and roles that a screen reader sees."""

import json

from selenium.webdriver.common.by import By
from waiting import eventually

MAX_PHONE_WIDTH = 900


class Tab:
    """One browser window, which opens the page under one host name."""

    # The tab that the driver was last turned to. Asking the driver would double the
    # number of commands that a test sends.
    current = None

    def __init__(self, browser, host):
        self.browser = browser
        self.host = host
        browser.switch_to.new_window("window")
        self.handle = browser.current_window_handle
        Tab.current = self

    @property
    def driver(self):
        """The browser's driver, turned to this window."""
        if Tab.current is not self:
            self.browser.switch_to.window(self.handle)
            Tab.current = self
        return self.browser

    def open(self, server, path="/"):
        return self.visit(f"http://{self.host}:{server.port}{path}")

    def visit(self, url):
        self.driver.get(url)
        return self

    @property
    def url(self):
        return self.driver.current_url

    def leave_page(self):
        """Unloads the page, as closing its tab would."""
        self.visit("about:blank")

    def run(self, body, *arguments):
        """Runs the body of an async function, in which `input` holds the arguments."""
        script = f"""
            const input = [...arguments];
            const done = input.pop();
            (async () => {{ {body} }})().then(
                (value) => done({{ value }}),
                (error) => done({{ error: String(error) }}),
            );
        """
        result = self.driver.execute_async_script(script, *arguments)
        assert "error" not in result, result["error"]
        return result.get("value")

    def store(self, server, values):
        """Saves values as JSON in the localStorage that `server`'s page will read."""
        texts = {key: json.dumps(value) for key, value in values.items()}
        return self.store_texts(server, texts)

    def store_texts(self, server, texts):
        # Any document of the origin reaches its storage, and this one loads fastest.
        self.open(server, "/web/icon.svg")
        self.run("Object.assign(localStorage, input[0])", texts)
        return self

    def stored(self, key):
        return self.run("return JSON.parse(localStorage.getItem(input[0]))", key)

    def text(self, selector="main"):
        """An element's text with single spaces, or "" if there is no such element."""
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        return " ".join(self.driver.execute_script(script, selector).split())

    def sees(self, text, selector="main"):
        eventually(
            lambda: text in self.text(selector),
            lambda: f"no {text!r} in {selector}: {self.text()!r}",
        )

    def is_told(self, text):
        """Waits for words in the element that a screen reader announces."""
        self.sees(text, "[role=status]")

    def find(self, xpath):
        return eventually(
            lambda: self.driver.find_element(By.XPATH, xpath),
            lambda: f"no {xpath} in {self.text()!r}",
        )

    def control(self, name):
        """Waits for a button or link of this name to be usable, and returns it."""
        is_named = (
            f"normalize-space()='{name}' or @aria-label='{name}'"
            f" or *[starts-with(normalize-space(), '{name} ')]"
        )
        is_usable = "not(@aria-disabled='true' or ancestor::*[@aria-busy])"
        return self.find(f"//*[self::button or self::a][{is_named}][{is_usable}]")

    def press(self, name):
        def click():
            self.control(name).click()
            return True

        eventually(click, lambda: f"cannot press {name} in {self.text()!r}")

    def field(self, label):
        return self.find(f"//label[span='{label}']/*[2]")

    def type(self, label, text):
        def fill():
            field = self.field(label)
            field.clear()
            field.send_keys(text)
            return True

        eventually(fill, lambda: f"cannot type in {label} in {self.text()!r}")

    def choose(self, label, option):
        self.field(label).find_element(By.XPATH, f"option[.='{option}']").click()

    def tick(self, label):
        """Clicks the checkbox or radio button whose label begins with these words."""
        self.find(f"//label[starts-with(normalize-space(), '{label}')]/input").click()

    def shown_code(self):
        return self.find("//p[@class='code']/strong").text

    def invite(self):
        """Opens a room from the home screen, and returns its code."""
        self.press("Invite a friend")
        return self.shown_code()

    # The methods below use the DevTools protocol, which only Chromium has.

    def run_before_each_page(self, script):
        command = "Page.addScriptToEvaluateOnNewDocument"
        self.driver.execute_cdp_cmd(command, {"source": script})

    def resize(self, width, height):
        metrics = {
            "width": width,
            "height": height,
            "deviceScaleFactor": 1,
            "mobile": width < MAX_PHONE_WIDTH,
        }
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def allow_motion(self):
        """Lets the page's animations run, until `prefer` is next called."""
        self.prefer(color_scheme="light", reduced_motion="no-preference")

    def prefer(self, color_scheme, reduced_motion):
        """Makes the page see these as the system's settings."""
        features = [
            {"name": "prefers-color-scheme", "value": color_scheme},
            {"name": "prefers-reduced-motion", "value": reduced_motion},
        ]
        command = "Emulation.setEmulatedMedia"
        self.driver.execute_cdp_cmd(command, {"features": features})
