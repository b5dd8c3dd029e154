"""The one table of results, as text or as Markdown."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None


@dataclass(frozen=True)
class Row:
    job: str
    input: str
    ours: Cost
    peers: dict[str, Cost] = field(default_factory=dict)
    note: str = ""

    def speedup(self) -> float:
        return min(cost.seconds for cost in self.peers.values()) / self.ours.seconds


def duration(seconds: float) -> str:
    unit, size = next(
        (unit, size)
        for unit, size in [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)]
        if seconds >= size or unit == "ns"
    )
    return (
        f"{seconds / size:.3g} {unit}"
        if seconds < 999 * size
        else f"{seconds / size:.0f} {unit}"
    )


def describe(cost: Cost) -> str:
    memory = "" if cost.megabytes is None else f", {cost.megabytes:,.0f} MB"
    return duration(cost.seconds) + memory


def cells_of(row: Row) -> list[str]:
    ranked = sorted(row.peers.items(), key=lambda peer: peer[1].seconds)
    peers = [f"{name}: {describe(cost)}" for name, cost in ranked]
    return [
        row.job,
        row.input,
        describe(row.ours),
        peers[0] if peers else "",
        f"{row.speedup():,.2f}x" if peers else "",
        "; ".join(filter(None, [*peers[1:], row.note])),
    ]


HEADING = [
    "Job",
    "Input",
    "offramp",
    "Fastest peer",
    "Speed-up",
    "Other peers, and notes",
]


def as_markdown(rows: list[Row]) -> str:
    lines = [HEADING, ["---", "---", "--:", "---", "--:", "---"], *map(cells_of, rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def as_text(rows: list[Row]) -> str:
    lines = [
        [cell.replace("`", "") for cell in cells]
        for cells in [HEADING, *map(cells_of, rows)]
    ]
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "".join(
        "  ".join(cell.ljust(width) for cell, width in zip(cells, widths)).rstrip()
        + "\n"
        for cells in lines
    )
