"""Reads the tables of ./dev bench, and prints a chart of Axial's speed over the best peer's on one thread, as SVG."""

import html
import re
import sys

LEFT, UNIT, ROW, LONGEST = 320, 130, 19, 3


def main() -> None:
    bars = []
    for work, others in re.findall(r"^\| ([^|]*) \| 1 \| [^|]* \| ([^|]*) \|", sys.stdin.read(), re.MULTILINE):
        speeds = [other.rsplit(" ", 1) for other in others.split(", ")]
        peers = [(float(speed), name) for name, speed in speeds if name not in ("memcpy", "the full batch", "lazy")]
        bars += [(work, *min(peers))] if peers else []
    width, height = LEFT + LONGEST * UNIT + 190, ROW * len(bars) + 64
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-size="12"')
    print('font-family="Helvetica,Arial,sans-serif"><rect width="100%" height="100%" fill="white"/>')
    print(f'<text x="{LEFT}" y="20" font-weight="bold">Axial\'s speed over that of the best peer, one thread</text>')
    for row, (work, speed, peer) in enumerate(bars):
        top, length = 32 + ROW * row, round(UNIT * min(speed, LONGEST))
        colour = "#1d5fd1" if speed >= 1 else "#98a2b3"
        print(f'<text x="{LEFT - 8}" y="{top + 11}" text-anchor="end">{html.escape(work)}</text>')
        print(f'<rect x="{LEFT}" y="{top}" width="{length}" height="14" fill="{colour}"/>')
        print(f'<text x="{LEFT + max(length, UNIT) + 6}" y="{top + 11}">{speed:.2f}, {html.escape(peer)}</text>')
    print(f'<path d="M{LEFT + UNIT} 28V{height - 28}" stroke="black"/>')
    print(f'<text x="{LEFT + UNIT}" y="{height - 14}" text-anchor="middle">level</text></svg>')


if __name__ == "__main__":
    main()
