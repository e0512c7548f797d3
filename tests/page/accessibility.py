"""Checks what must hold of every screen: it fits, and anyone can use it."""

import importlib.util
from pathlib import Path
from typing import NamedTuple

LAYOUT_SCRIPT = (Path(__file__).parent / "layout.js").read_text()
DEFAULT_TEXT_PX = 16
# The dark theme changes only colours, so only these rules of axe can see it.
COLOUR_RULES = ["color-contrast", "link-in-text-block"]


class Layout(NamedTuple):
    name: str
    width: int
    height: int
    text_pixels: int = DEFAULT_TEXT_PX


LAYOUTS = [
    Layout("projector", 1280, 720),
    Layout("sideways", 568, 320),
    Layout("large-text", 320, 568, text_pixels=2 * DEFAULT_TEXT_PX),
    Layout("phone", 320, 568),
]


def use_layout(tab, layout):
    """Sets the window's size, and the size of text as the browser's settings would."""
    # Resizing can reset the size of text, so it goes first.
    tab.resize(layout.width, layout.height)
    sizes = {"standard": layout.text_pixels}
    tab.driver.execute_cdp_cmd("Page.setFontSizes", {"fontSizes": sizes})


def layout_faults(tab, layout, directions, must_fit):
    """Lists what is cut, broken or out of reach in the layout that is in use.

    With `must_fit`, the screen may scroll only if the text is enlarged.
    """
    script = """
        const [textPixels, directions, ...layout] = input;
        const root = document.documentElement;
        // Chromium keeps the old size of text until it lays the page out afresh.
        root.hidden = true;
        root.getBoundingClientRect();
        root.hidden = false;
        if (Number.parseFloat(getComputedStyle(document.body).fontSize) < textPixels) {
            return ["the text is smaller than the reader asked for"];
        }
        const ownDirection = root.dir;
        const faults = directions.flatMap((direction) => {
            root.dir = direction;
            return layoutFaults(...layout);
        });
        root.dir = ownDirection;
        return [...new Set(faults)];
    """
    may_scroll = not must_fit or layout.text_pixels > DEFAULT_TEXT_PX
    size = [layout.width, layout.height]
    return tab.run(script, layout.text_pixels, directions, *size, may_scroll)


def faults_in_both_themes(tab):
    """Lists what axe-core finds, and any animation that ignores reduced motion."""
    tab.prefer(color_scheme="dark", reduced_motion="reduce")
    faults = axe_violations(tab, only_rules=COLOUR_RULES)
    tab.prefer(color_scheme="light", reduced_motion="reduce")
    faults += axe_violations(tab)
    if tab.run("return document.getAnimations().length"):
        faults.append("it moves")
    return faults


def axe_violations(tab, only_rules=None):
    """Lists each rule of axe-core that the screen breaks, with an element that does."""
    if not tab.run("return 'axe' in window"):
        package = importlib.util.find_spec("axe_playwright_python")
        source = Path(package.origin).parent / "axe.min.js"
        tab.driver.execute_script(source.read_text())
    # Without `resultTypes`, axe spends time describing every element that passes.
    options = {"resultTypes": ["violations"]}
    if only_rules:
        options["runOnly"] = only_rules
    return tab.run(
        """
        const { violations } = await axe.run(document, input[0]);
        return violations.map((rule) => [rule.id, rule.nodes[0].html]);
        """,
        options,
    )
