"""How the page picks its language. walk_test.py looks at the screens in each."""

import pytest
from languages import add_languages, texts_of

# The codes are ones for private use, so no real translation takes their place.
LANGUAGES = {
    "qaa": texts_of("en") | {"language.name": "Qaa", "game.title": "Jan ken"},
    "qab": texts_of("en")
    | {"language.name": "قاب", "language.direction": "rtl", "game.title": "حجر"},
}


def language_and_direction(tab):
    return tab.run("const { lang, dir } = document.documentElement; return [lang, dir]")


@pytest.fixture
def polyglot(ada):
    """A tab whose browser wants a language that the page lacks, and then one it has."""
    add_languages(ada, LANGUAGES)
    wanted = {"value": ["qzz", "qaa-BR", "en"]}
    ada.run_before_each_page(f"Object.defineProperty(navigator, 'languages', {wanted})")
    return ada


def test_the_browsers_language_gives_way_to_a_choice_and_that_to_a_link(
    polyglot, server
):
    polyglot.open(server).sees("Jan ken")
    assert polyglot.driver.title == "Jan ken"
    assert language_and_direction(polyglot) == ["qaa", "ltr"]
    assert polyglot.run("return languagesAskedFor") == ["qaa"]

    polyglot.press("Language Qaa")
    polyglot.sees("model-translated")
    polyglot.press("قاب")
    polyglot.sees("حجر")
    polyglot.open(server, "/?lang=../nothing").sees("حجر")
    assert language_and_direction(polyglot) == ["qab", "rtl"]
    assert polyglot.run("return languagesAskedFor") == ["qab"]

    polyglot.open(server, "/?bot=rock&lang=EN").control("Rock")
    polyglot.driver.refresh()
    polyglot.control("Rock")
    assert language_and_direction(polyglot) == ["en", "ltr"]
