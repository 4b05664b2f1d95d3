"""An offline test's result as plain text."""

from typing import Any

from recommender_app.engine.evaluation.intervals import Estimate
from recommender_app.engine.evaluation.standing import LEADING, standing

MEASURES = {
    "hit": "hit %",
    "next": "next %",
    "steps_saved": "steps saved",
    "boxes": "boxes %",
    "catalogue": "catalogue %",
    "overlap": "overlap %",
    "top_ten": "top ten %",
}
PARTS = {"all": "All steps", "landing": "Landing pages", "later": "Later steps"}
LINKS_SHOWN = 10


def as_table(result: dict[str, Any]) -> str:
    blocks = [result["problem"]] if result["problem"] else _tables(result)
    if links := result["missing_links"][:LINKS_SHOWN]:
        line = "  {source} -> {target}: {steps_saved:,} steps saved in {sessions:,} sessions"
        blocks.append("\n".join(["Missing links", *map(line.format_map, links)]))
    return "\n\n".join(blocks)


def _tables(result: dict[str, Any]) -> list[str]:
    rows, classes = result["rows"], result["classes"]
    blocks = [
        "Learned from {training_views:,} views before {split}, and replayed {test_steps:,} steps of "
        "{test_sessions:,} later sessions.\n± is the 95% margin. * marks the best hit rate for a box "
        "size, and those that cannot be told from it, unless they have next to no hits.".format_map(result)
    ]
    for part, title in PARTS.items():
        cells = [[_cell(row[part][name], name != "steps_saved") for name in MEASURES] for row in rows]
        blocks.append(_aligned([title, *MEASURES.values()], rows, cells))
    most = max(row["size"] for row in rows)
    for name, title in [("acceptance", "Acceptance"), ("acceptance_as_published", "As published (peeks)")]:
        cells = [[*map(_cell, row["all"][name]), *[""] * (most - row["size"])] for row in rows]
        blocks.append(
            _aligned(
                [title, *(f"{k} tips %" if k > 1 else "1 tip %" for k in range(1, most + 1))], rows, cells
            )
        )
    return [
        *blocks,
        f"Acceptance counts a tip in the next page's class, of {classes['count']} {classes['kind']}.",
    ]


def _cell(estimate: Estimate | None, is_share: bool = True) -> str:
    if not estimate:
        return "-"
    value, margin = estimate["value"], (estimate["high"] - estimate["low"]) / 2
    return f"{value * 100:.1f} ±{margin * 100:.1f}" if is_share else f"{value:.2f} ±{margin:.2f}"


def _aligned(header: list[str], rows: list[dict[str, Any]], cells: list[list[str]]) -> str:
    lines = [[header[0], "tips", *header[1:]]]
    for row, own in zip(rows, cells, strict=True):
        mark = "*" if standing(row) in LEADING else " "
        lines.append([f"{mark} {row['strategy']}", str(row["size"]), *own])
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip() for name, *rest in lines
    )
