"""Each job at ten times a smaller size, to show how its time and memory grow."""

import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from commands import FIELDS, first_scan, sample_sources
from measure import Command, time_process
from table import Cost, Row
from traffic import PCAP_HEADER, Traffic

Costs = dict[str, Cost]

PACKETS = 1_000_000
# A record of a UDP packet, around its source address.
BEFORE_SOURCE = (
    struct.pack("<4I", 0, 0, 42, 42)
    + bytes(12)
    + bytes.fromhex("0800 4500001c 00000000 40110000")
)
AFTER_SOURCE = bytes.fromhex("c0000201 c0000035 00080000")


def by_packets(traffic: Traffic, tree: Path, packets: int) -> Costs:
    capture = traffic.capture(packets)
    return {
        "features": time_process([traffic.offramp, "features", capture]),
        "classify": time_process([traffic.offramp, "classify", tree, capture, *FIELDS]),
    }


def by_flows(traffic: Traffic, flows: int) -> Costs:
    capture = traffic.scratch / "flows.pcap"
    records = (
        BEFORE_SOURCE + struct.pack(">I", flow) + AFTER_SOURCE for flow in range(flows)
    )
    capture.write_bytes(PCAP_HEADER + b"".join(records))
    return {
        "features": time_process(
            [traffic.offramp, "features", capture, "--fields", "flow"]
        )
    }


def by_forest(traffic: Traffic, data: Path, trees: int) -> Costs:
    model, bundle = traffic.scratch / "grown.onnx", traffic.scratch / "grown"
    forest = ["--model", "forest", "--trees", str(trees), "--depth", "8"]
    commands: dict[str, Command] = {
        "train": [data, "--label", "label", *forest, "-o", model],
        "compile": [model, "-o", bundle],
        "verify": [bundle],
        "classify": [model, traffic.capture(PACKETS)],
    }
    return {
        verb: time_process([traffic.offramp, verb, *rest])
        for verb, rest in commands.items()
    }


def by_classes(traffic: Traffic, classes: int) -> Costs:
    """A row's class is a hash of its fields, so that every class is needed."""
    lines = [line for lines in traffic.lines.values() for line in lines]
    data = traffic.scratch / "classes.csv"
    data.write_text(
        ",".join([*traffic.fields, "label\n"])
        + "".join(f"{line},c{zlib.crc32(line.encode()) % classes}\n" for line in lines)
    )
    return by_forest(traffic, data, 10)


def by_files(traffic: Traffic, count: int) -> Costs:
    samples = sample_sources(traffic.offramp)[:20]
    copies = [traffic.scratch / f"copy{i}.c" for i in range(count)]
    for i, copy in enumerate(copies):
        copy.write_text(f'#include "{samples[i % len(samples)]}"\nint copy{i};\n')
    return {"scan": first_scan(traffic.offramp, copies)}


def rows_for(traffic: Traffic, tree: Path) -> Iterator[Row]:
    labelled = traffic.labelled_table(for_test=False)[0]
    sizes: list[tuple[int, str, Callable[[int], Costs]]] = [
        (PACKETS, "packets", partial(by_packets, traffic, tree)),
        (200_000, "flows", partial(by_flows, traffic)),
        (10, "trees", partial(by_forest, traffic, labelled)),
        (10, "classes", partial(by_classes, traffic)),
    ]
    if sample_sources(traffic.offramp):
        sizes.append((20, "C files", partial(by_files, traffic)))
    for size, unit, costs_at in sizes:
        small, large = costs_at(size), costs_at(10 * size)
        for verb, cost in large.items():
            time = cost.seconds / small[verb].seconds
            memory = (cost.megabytes or 0) / (small[verb].megabytes or 1)
            note = f"{time:.1f}x the time and {memory:.1f}x the memory of {size:,}"
            yield Row(f"`{verb}`", f"{10 * size:,} {unit}", cost, note=note)
