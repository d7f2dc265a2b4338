"""The sweep as SVG: for each row, the range of its speeds over PyTorch's and their geometric mean."""

import math
import statistics
from collections.abc import Iterator

PANELS, PANEL_WIDTH, LABEL_WIDTH, ROW_HEIGHT, TOP = 3, 320, 130, 13, 58
TICKS = {"1/4": 0.25, "1": 1.0, "4": 4.0, "16": 16.0, "64": 64.0}


def place(speed: float) -> int:
    """Within a panel, on a scale of logarithms from 1/8 to 64."""
    return LABEL_WIDTH + round(19 * (math.log2(min(max(speed, 1 / 8), 64)) + 3))


def panel(rows: list[tuple[str, list[float]]], height: int) -> Iterator[str]:
    for label, speed in TICKS.items():
        colour = "black" if speed == 1 else "#d0d5dd"
        yield f'<path d="M{place(speed)} -4V{height}" stroke="{colour}"/>'
        yield f'<text x="{place(speed)}" y="-9" text-anchor="middle">{label}</text>'
    for number, (name, speeds) in enumerate(rows):
        y = ROW_HEIGHT * number + ROW_HEIGHT // 2
        yield f'<text x="{LABEL_WIDTH - 6}" y="{y + 4}" text-anchor="end">{name}</text>'
        yield f'<path d="M{place(min(speeds))} {y}H{place(max(speeds))}" stroke="#9db8e8" stroke-width="3"/>'
        yield f'<circle cx="{place(statistics.geometric_mean(speeds))}" cy="{y}" r="3.5" fill="#1d5fd1"/>'


def chart(speeds: dict[str, list[float]]) -> Iterator[str]:
    rows = sorted(speeds.items(), key=lambda row: statistics.geometric_mean(row[1]))
    count = math.ceil(len(rows) / PANELS)
    width, height = PANELS * PANEL_WIDTH, TOP + ROW_HEIGHT * count + 10
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-size="11"'
    yield 'font-family="Helvetica,Arial,sans-serif"><rect width="100%" height="100%" fill="white"/>'
    yield '<text x="12" y="22" font-size="13" font-weight="bold">Axial\'s speed over PyTorch\'s on large operands: '
    yield "the worst and best case of each row, and the geometric mean</text>"
    for number in range(PANELS):
        yield f'<g transform="translate({number * PANEL_WIDTH} {TOP})">'
        yield from panel(rows[number * count : (number + 1) * count], ROW_HEIGHT * count)
        yield "</g>"
    yield "</svg>"
