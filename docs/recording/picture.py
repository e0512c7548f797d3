"""A terminal's cells as a picture."""

from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont
from pyte.screens import Char
from terminal import Cells

WIDTH, HEIGHT, MARGIN = 10, 20, 14
REGULAR = ImageFont.truetype("DejaVuSansMono.ttf", 16.6)
BOLD = ImageFont.truetype("DejaVuSansMono-Bold.ttf", 16.6)
# Terminals fill these to the cell's edges, which a font's own glyphs do not.
BLOCKS = {"▀": (0, HEIGHT // 2), "▄": (HEIGHT // 2, HEIGHT), "█": (0, HEIGHT)}


@dataclass
class Theme:
    text: str
    background: str


DARK = Theme(text="#e6e6e6", background="#16181d")


def draw(cells: Cells, theme: Theme = DARK) -> Image.Image:
    size = (len(cells[0]) * WIDTH + 2 * MARGIN, len(cells) * HEIGHT + 2 * MARGIN)
    picture = Image.new("RGB", size, theme.background)
    pen = ImageDraw.Draw(picture)
    placed = [
        (MARGIN + column * WIDTH, MARGIN + row * HEIGHT, cell, colours(cell, theme))
        for row, line in enumerate(cells)
        for column, cell in enumerate(line)
    ]
    # Backgrounds go first, since a glyph may reach into the next cell.
    for x, y, _, (_, paper) in placed:
        pen.rectangle((x, y, x + WIDTH - 1, y + HEIGHT - 1), paper)
    for x, y, cell, (ink, _) in placed:
        if cell.data in BLOCKS:
            top, bottom = BLOCKS[cell.data]
            pen.rectangle((x, y + top, x + WIDTH - 1, y + bottom - 1), ink)
        elif cell.data.strip():
            pen.text((x, y), cell.data, ink, BOLD if cell.bold else REGULAR)
        if cell.underscore:
            pen.line((x, y + HEIGHT - 2, x + WIDTH - 1, y + HEIGHT - 2), ink)
    return picture


def colours(cell: Char, theme: Theme) -> tuple[str, str]:
    ink = theme.text if cell.fg == "default" else f"#{cell.fg}"
    paper = theme.background if cell.bg == "default" else f"#{cell.bg}"
    return (paper, ink) if cell.reverse else (ink, paper)
