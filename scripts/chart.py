#!/usr/bin/env python3
"""Draws docs/first-kernel.svg from the tables in docs/performance.md."""

import math
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
PANELS = {"Cold, to the first kernel": "Cold", "Warm, to the first kernel": "Warm"}
SERIES = {"driver": "#8a8f98", "ptxjit": "#2a78d6"}
WIDTH, LEFT, DECADE, ROW = 720, 150, 120, 30
TICKS = ["1 ms", "10 ms", "100 ms", "1 s", "10 s"]


def read_table(page: str, heading: str) -> list[dict[str, str]]:
    section = page.split(f"### {heading}\n")[1].split("\n#")[0]
    lines = [line.strip("|").split("|") for line in section.splitlines() if line.startswith("|")]
    names, _, *rows = [[cell.strip() for cell in line] for line in lines]
    return [dict(zip(names, row)) for row in rows]


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="#24292f">{words}</text>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="6" fill="{colour}"/>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'


def draw_row(y: float, label: str, row: dict[str, str]) -> list[str]:
    xs = {name: LEFT + DECADE * math.log10(float(row[name].split()[0])) for name in SERIES}
    return [
        text(LEFT - 16, y + 4, label, "end"),
        line(xs["ptxjit"], y, xs["driver"], y, SERIES["driver"]),
        *(dot(xs[name], y, colour) for name, colour in SERIES.items()),
        text(xs["driver"] + 12, y + 4, row["speed-up"]),
    ]


def main() -> None:
    page = (DOCS / "performance.md").read_text()
    rows = [
        (f"{panel}, {row['module']}", row)
        for heading, panel in PANELS.items()
        for row in read_table(page, heading)
    ]
    top, bottom = 48, 48 + ROW * len(rows)
    parts = [text(16, 26, "Time to the first kernel (logarithmic)")]
    for place, (name, colour) in enumerate(SERIES.items()):
        parts += [dot(540 + 80 * place, 22, colour), text(552 + 80 * place, 26, name)]
    for place, tick in enumerate(TICKS):
        x = LEFT + DECADE * place
        parts += [line(x, top, x, bottom, "#e4e6ea"), text(x, bottom + 18, tick, "middle")]
    for place, (label, row) in enumerate(rows):
        parts += draw_row(top + ROW * (place + 0.5), label, row)
    (DOCS / "first-kernel.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 32}" '
        'font-family="sans-serif" font-size="13">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


if __name__ == "__main__":
    main()
