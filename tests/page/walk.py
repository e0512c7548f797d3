"""A player who walks through the screens in any language, and looks hard at each."""

import io
import re

from accessibility import (
    LAYOUT_SCRIPT,
    LAYOUTS,
    faults_in_both_themes,
    layout_faults,
    use_layout,
)
from languages import PSEUDO_CODE, add_languages, texts_of
from PIL import Image
from waiting import eventually

# This script presses the control whose text is exactly the one given. A dialog's
# controls come last in the page, and are taken first.
PRESS = """
    const controls = [...document.querySelectorAll("a, button")].reverse();
    const control = controls.find((each) =>
        (each.ariaLabel ?? each.textContent) === input[0]
        && each.ariaDisabled !== "true"
        && !each.closest("[aria-busy], [hidden]"));
    control?.click();
    return Boolean(control);
"""
# This script scrolls the open dialog or else the page, and says where it got to.
SCROLL = """
    const scroller = document.querySelector(".backdrop") ?? document.scrollingElement;
    scroller.scrollTop = input[0];
    return [Math.round(scroller.scrollTop), scroller.scrollHeight];
"""


def whole_screen(tab, layout):
    """Joins several screenshots, since one tall one would reset the text's size."""
    _, height = tab.run(SCROLL, 0)
    picture = Image.new("RGB", (layout.width, height))
    for wanted_top in reversed(range(0, height, layout.height)):
        top, _ = tab.run(SCROLL, wanted_top)
        part = Image.open(io.BytesIO(tab.driver.get_screenshot_as_png()))
        picture.paste(part, (0, top))
    return picture


class Walker:
    """Uses one tab, and names each text by its key in locales/en.json."""

    def __init__(self, tab, server, language, screenshots=None):
        self.tab = tab
        self.server = server
        self.language = language
        self.screenshots = screenshots
        self.texts = texts_of(language)
        # Each fault so far. They are gathered, so that one run shows them all.
        self.faults = []
        add_languages(tab, {language: self.texts})
        tab.run_before_each_page(LAYOUT_SCRIPT)
        use_layout(tab, LAYOUTS[-1])

    def store(self, **values):
        self.tab.store(self.server, {f"rps.{key}": values[key] for key in values})

    def open(self, path="/"):
        """Loads the page afresh, at a path that may have a query and a fragment."""
        address, hash_sign, fragment = path.partition("#")
        address += "&" if "?" in address else "?"
        self.tab.leave_page()
        self.tab.open(
            self.server, f"{address}lang={self.language}{hash_sign}{fragment}"
        )

    def go(self, fragment):
        """Opens another screen without loading the page again, which is much faster."""
        script = "(await import(`${document.baseURI}web/screens/navigation.js`))"
        self.tab.run(f"{script}.navigate(input[0])", f"./#{fragment}")

    def press(self, key):
        eventually(
            lambda: self.tab.run(PRESS, self.texts[key]),
            lambda: f"cannot press {key} in {self.tab.text()!r}",
        )

    def click(self, selector):
        """Presses a control whose text has a placeholder, or no text."""
        script = "const found = document.querySelector(input[0]); found?.click();"
        eventually(
            lambda: self.tab.run(f"{script} return Boolean(found)", selector),
            lambda: f"no {selector} in {self.tab.text()!r}",
        )

    def type(self, label_key, text):
        self.tab.type(self.texts[label_key], text)

    def sees(self, key):
        """Waits for a key's text in any form, whatever fills its placeholders."""
        text = self.texts[key]
        forms = text.values() if isinstance(text, dict) else [text]
        patterns = []
        for form in forms:
            pieces = re.split(r"\{\w+\}", " ".join(form.split()))
            patterns.append(".*".join(map(re.escape, pieces)))
        eventually(
            lambda: re.search("|".join(patterns), self.tab.text()),
            lambda: f"no {key} in {self.tab.text()!r}",
        )

    def check(self, name, key, must_fit=False):
        """Waits for a key's text, and then checks the screen in every layout.

        With `must_fit`, the screen may not scroll unless its text is enlarged.
        """
        self.sees(key)
        is_pseudo = self.language == PSEUDO_CODE
        directions = ["ltr", "rtl"] if is_pseudo else [self.texts["language.direction"]]
        for layout in LAYOUTS:
            use_layout(self.tab, layout)
            faults = layout_faults(self.tab, layout, directions, must_fit)
            self.faults += [f"{name}, {layout.name}: {fault}" for fault in faults]
            if self.screenshots:
                picture = whole_screen(self.tab, layout)
                picture.save(self.screenshots / f"{name}.{layout.name}.png")
        if is_pseudo:
            faults = self.tab.run("return englishLeft()")
            faults += faults_in_both_themes(self.tab)
            self.faults += [f"{name}: {fault}" for fault in faults]
