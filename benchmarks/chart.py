"""Draws the first table of docs/performance.md, so that its figures are written in one place."""

import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
WIDTH, LONGEST_BAR, ROW = 720, 440, 76
STYLE = """
text { font: 14px system-ui, sans-serif; fill: #222 } .title { font-weight: 600 }
.ours { fill: #c2410c } .theirs { fill: #a8a29e }
"""


def rows():
    """Give each row's measure, zadan's figure, the peer's name and the peer's figure."""
    table = re.search(r"(?:^\|.*\n)+", (DOCS / "performance.md").read_text("utf-8"), re.M)[0]
    return [[cell.strip() for cell in line.split("|")[1:5]] for line in table.splitlines()[2:]]


def amount(figure):
    return float(figure.split()[0].replace(",", ""))


def bar(top, share, kind, label):
    length = LONGEST_BAR * share
    return (
        f'<rect class="{kind}" x="16" y="{top}" width="{length:.1f}" height="16" rx="3"/>'
        f'<text x="{length + 24:.1f}" y="{top + 13}">{escape(label)}</text>'
    )


def picture(rows):
    height = len(rows) * ROW + 16
    parts = [f"<style>{STYLE}</style>", f'<rect width="{WIDTH}" height="{height}" rx="8" fill="#fafaf9"/>']
    for number, (measure, ours, peer, theirs) in enumerate(rows):
        top, most = number * ROW + 26, max(amount(ours), amount(theirs))
        parts += [
            f'<text class="title" x="16" y="{top}">{escape(measure.replace("`", ""))}</text>',
            bar(top + 8, amount(ours) / most, "ours", f"{ours}, zadan"),
            bar(top + 28, amount(theirs) / most, "theirs", f"{theirs}, {peer.replace('`', '')}"),
        ]
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}">'
    return "\n".join([opening, *parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "images/performance.svg").write_text(picture(rows()), "utf-8")
