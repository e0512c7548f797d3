"""Draws the self-play kernels' speeds from the benchmark's output, as an SVG.

just bench self-play | python bench/plot.py > docs/self-play.svg
"""

import re
import sys
from dataclasses import dataclass

KERNEL = re.compile(
    r"(?P<name>\w+) on one core, beside the plain loop: "
    r"(?P<speed>[\d.]+) beside (?P<plain>[\d.]+) .*\n"
    r".* beside its ceiling .*: [\d.]+ beside (?P<ceiling>[\d.]+) "
)
WIDTH = 640
BARS_LEFT = 100
BARS_WIDTH = 430
BARS_TOP = 44
ROW_HEIGHT = 32
BAR_HEIGHT = 22
TITLE = "Billions of games a second on one core. An outline is the kernel's ceiling."


@dataclass
class Bar:
    name: str
    speed: float
    ceiling: float = 0


def read_bars(output: str) -> list[Bar]:
    """Returns the kernels, fastest first, and then the plain loop."""
    found = list(KERNEL.finditer(output))
    if not found:
        sys.exit("the input is not the output of the benchmark's job self-play")
    bars = [Bar(it["name"], float(it["speed"]), float(it["ceiling"])) for it in found]
    bars.sort(key=lambda bar: bar.speed, reverse=True)
    return [*bars, Bar("plain loop", float(found[0]["plain"]))]


def rectangle(top: int, width: float, paint: str) -> str:
    place = f'x="{BARS_LEFT}" y="{top}" width="{width:.1f}" height="{BAR_HEIGHT}"'
    return f"<rect {place} {paint}/>"


def draw(bars: list[Bar]) -> str:
    scale = BARS_WIDTH / max(max(bar.speed, bar.ceiling) for bar in bars)
    height = BARS_TOP + ROW_HEIGHT * len(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"',
        ' font-family="sans-serif" font-size="14">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="24">{TITLE}</text>',
    ]
    for row, bar in enumerate(bars):
        top = BARS_TOP + ROW_HEIGHT * row
        baseline = top + 16
        end = BARS_LEFT + scale * max(bar.speed, bar.ceiling)
        of_ceiling = f" of {bar.ceiling:.0f}" if bar.ceiling else ""
        label = f"{bar.speed:.1f}{of_ceiling}"
        parts += [
            f'<text x="12" y="{baseline}">{bar.name}</text>',
            rectangle(top, scale * bar.speed, 'fill="#2f6fde"'),
            rectangle(top, scale * bar.ceiling, 'fill="none" stroke="#667085"'),
            f'<text x="{end + 8:.1f}" y="{baseline}">{label}</text>',
        ]
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(draw(read_bars(sys.stdin.read())))
