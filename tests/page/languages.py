"""The page's languages, and a pseudo-language that shows what is left out or cut."""

import json
import re
import string
from pathlib import Path

LOCALES_FOLDER = Path(__file__).parents[2] / "server/web/locales"
LOCALES = sorted(LOCALES_FOLDER.glob("*.json"))
# With this code the browser writes dates and units in Greek, and not in English.
PSEUDO_CODE = "el-XA"
PSEUDO_LENGTH = 1.4
ACCENTED = str.maketrans(
    string.ascii_letters, "áƀçďéƒğĥíĵķĺɱñóþɋŕšţúṽŵẋýžÁƁÇĎÉƑĞĤÍĴĶĹṀÑÓÞɊŔŠŢÚṼŴẊÝŽ"
)
LANGUAGES_FETCHED = r"""
    const urls = performance.getEntriesByType("resource").map(({ name }) => name);
    return urls.flatMap((url) => url.match(/locales\/(.+)\.json/)?.[1] ?? []);
"""
# This script gives the page more languages than the server was built with.
ADD_LANGUAGES = r"""
    const realFetch = fetch;
    window.languagesAskedFor = [];
    window.fetch = async (url, options) => {
        const code = url.match(/locales\/(.+)\.json/)?.[1];
        if (code) {
            languagesAskedFor.push(code);
        }
        return files[code] ? Response.json(files[code]) : realFetch(url, options);
    };
    document.addEventListener("readystatechange", () => {
        const list = document.querySelector("meta[name=languages]");
        for (const [code, texts] of list ? Object.entries(files) : []) {
            list.content += `,${code}=${texts["language.name"]}`;
        }
    }, { once: true });
"""


def texts_of(code):
    """The texts of a file of locales/, or of the pseudo-language."""
    if code != PSEUDO_CODE:
        return json.loads((LOCALES_FOLDER / f"{code}.json").read_text())
    texts = {key: pseudo(text) for key, text in texts_of("en").items()}
    return texts | {"language.direction": "ltr"}


def pseudo(text):
    """Accents every letter outside the placeholders, and lengthens the text by 40%.

    The words themselves grow, since it is long words that break a narrow layout.
    """
    if isinstance(text, dict):
        return {form: pseudo(each) for form, each in text.items()}
    plain = re.sub(r"\{\w+\}", "", text)
    letters = sum(character in string.ascii_letters for character in plain)
    growth = (PSEUDO_LENGTH - 1) * len(plain) / max(letters, 1)
    owed = 0.5

    def lengthen(match):
        nonlocal owed
        if match[0].startswith("{"):
            return match[0]
        extra, owed = divmod(owed + growth, 1)
        return (match[0] + match[0].lower() * int(extra)).translate(ACCENTED)

    return re.sub(r"\{\w+\}|[A-Za-z]", lengthen, text)


def add_languages(tab, files):
    """Makes each page of a tab find these texts, by their codes, with no new build."""
    script = f"{{ const files = {json.dumps(files)}; {ADD_LANGUAGES} }}"
    tab.run_before_each_page(script)
