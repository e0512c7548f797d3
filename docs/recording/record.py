"""Plays a real match against the `cycle` bot, and saves it as an animated GIF.

Usage: record.py PATH_TO_RPS OUTPUT.gif
"""

import sys

from picture import draw
from PIL import Image
from terminal import Frame, Terminal

DOWN, ENTER = "\x1b[B", "\r"
MOST_BOTS = 40
# Browsers slow down any frame that is shorter than 20 ms.
SHORTEST_FRAME_MS = 30
LAST_FRAME_MS = 3000


def play(game: Terminal) -> None:
    game.wait_for("Play the computer")
    game.frames = game.frames[-1:]
    game.watch(1.5)
    game.press(ENTER)
    game.wait_for("cycle")
    for _ in range(MOST_BOTS):
        game.watch(0.6)
        if "▸ cycle" in game.text():
            break
        game.press(DOWN)
    game.press(ENTER)
    for throw in "prr":
        game.wait_for("your turn")
        game.watch(1.0)
        game.press(throw)
        game.watch(1.6)
    game.wait_for("You win the match")
    game.watch(3.0)


def save(frames: list[Frame], path: str) -> None:
    times = [round(frame.shown_at * 1000) for frame in frames]
    lengths = [end - start for start, end in zip(times, times[1:], strict=False)]
    first, *rest = [
        draw(frame.cells).quantize(method=Image.Quantize.MAXCOVERAGE)
        for frame in frames
    ]
    first.save(
        path,
        save_all=True,
        append_images=rest,
        duration=[max(ms, SHORTEST_FRAME_MS) for ms in [*lengths, LAST_FRAME_MS]],
        loop=0,
    )


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    game = Terminal([sys.argv[1]], {"RPS_NAME": "You"}, columns=80, rows=24)
    try:
        play(game)
    finally:
        game.close()
    save(game.frames, sys.argv[2])


if __name__ == "__main__":
    main()
