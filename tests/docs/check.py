"""Checks that the links of the manual lead somewhere, and that it stays short.

Run it from anywhere. It needs only Python and git, and takes under a second.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAX_PAGE_WORDS = 2_000
# The changelog grows with every release, so it does not count towards this total.
MAX_MANUAL_WORDS = 20_000

CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
LINK = re.compile(r'\]\(([^)\s]+)\)|<img src="([^"]+)"')
MENTION = re.compile(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?")


def tracked_files() -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    paths = [ROOT / name for name in names.split("\0")]
    return [path for path in paths if path.is_file()]


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def prose(page: Path) -> str:
    return CODE_BLOCK.sub("", read(page))


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives to a page's headings."""
    return {
        re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        for heading in HEADING.findall(prose(page))
    }


def resolves(link: str, folder: Path, page: Path) -> bool:
    """Whether a link on `page`, which is relative to `folder`, has a target."""
    name, _, anchor = link.partition("#")
    target = folder / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def broken_links(path: Path) -> Iterator[str]:
    for mention in MENTION.findall(read(path)):
        if not resolves(mention, ROOT, path):
            yield mention
    if path.suffix == ".md":
        for link, image in LINK.findall(prose(path)):
            target = link or image
            if "://" not in target and not resolves(target, path.parent, path):
                yield target


def faults() -> Iterator[str]:
    manual_words = 0
    for path in tracked_files():
        name = path.relative_to(ROOT)
        for link in sorted(set(broken_links(path))):
            yield f"{name}: {link} leads nowhere"
        if path.suffix != ".md":
            continue
        words = len(read(path).split())
        if words > MAX_PAGE_WORDS:
            yield f"{name}: {words} words, and a page may have {MAX_PAGE_WORDS}"
        if path.name != "CHANGELOG.md":
            manual_words += words
    if manual_words >= MAX_MANUAL_WORDS:
        yield f"the manual: {manual_words} words, not under {MAX_MANUAL_WORDS}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
