"""The inputs: captures and tables of several sizes, all made from one folder of labelled captures."""

import csv
import struct
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from measure import output_of

PCAP_HEADER = struct.pack("<IHHIIII", 0xA1B2C3D4, 2, 4, 0, 0, 262144, 1)
SMALL = 1000
SHORTEST_FRAME = 60


def records_of(capture: Path) -> list[bytes]:
    content = capture.read_bytes()
    if content[:4] != PCAP_HEADER[:4] or content[20:24] != PCAP_HEADER[20:]:
        raise SystemExit(
            f"{capture}: is not Ethernet pcap; `editcap -F pcap` converts it"
        )
    records = []
    start = len(PCAP_HEADER)
    while start < len(content):
        end = start + 16 + struct.unpack_from("<I", content, start + 8)[0]
        records.append(content[start:end])
        start = end
    return records


def write_repeated(path: Path, header: bytes, items: list[bytes], count: int) -> Path:
    """Writes a file of `count` items, going round the list, unless it is there already."""
    if not path.exists():
        rounds, rest = divmod(count, len(items))
        with path.open("wb") as file:
            file.writelines([header, *[b"".join(items)] * rounds, *items[:rest]])
    return path


@dataclass
class Traffic:
    offramp: Path
    data: Path
    scratch: Path

    @cached_property
    def captures(self) -> list[Path]:
        return sorted(self.data.glob("*/*.pcap"))

    @cached_property
    def records(self) -> list[bytes]:
        return [record for capture in self.captures for record in records_of(capture)]

    @cached_property
    def fields(self) -> list[str]:
        return (
            output_of([self.offramp, "features", self.captures[0]])
            .split()[0]
            .split(",")
        )

    @cached_property
    def lines(self) -> dict[Path, list[str]]:
        """The fields of each capture's packets, as CSV."""
        return {
            capture: output_of([self.offramp, "features", capture]).split()[1:]
            for capture in self.captures
        }

    def groups(self) -> dict[str, str]:
        """A coarse class for each folder, if groups.csv gives such."""
        listing = self.data / "groups.csv"
        if not listing.exists():
            return {
                capture.parent.name: capture.parent.name for capture in self.captures
            }
        return {row[0]: row[1] for row in csv.reader(listing.read_text().splitlines())}

    def capture(self, packets: int) -> Path:
        return write_repeated(
            self.scratch / f"{packets}.pcap", PCAP_HEADER, self.records, packets
        )

    def table(self, rows: int) -> Path:
        header = ",".join(self.fields) + "\n"
        lines = [
            f"{line}\n".encode() for lines in self.lines.values() for line in lines
        ]
        return write_repeated(
            self.scratch / f"{rows}.csv", header.encode(), lines, rows
        )

    def labelled_table(
        self, for_test: bool, rows: int | None = None
    ) -> tuple[Path, int]:
        """Seven captures in ten, or the other three, with frames padded as a link pads them."""
        lines = []
        for i, capture in enumerate(self.captures):
            if (i % 10 in (2, 5, 8)) == for_test:
                for line in self.lines[capture]:
                    length, rest = line.split(",", 1)
                    padded = max(int(length), SHORTEST_FRAME)
                    lines.append(f"{padded},{rest},{capture.parent.name}\n".encode())
        rows = rows or len(lines)
        path = self.scratch / f"{'test' if for_test else 'train'}-{rows}.csv"
        header = ",".join([*self.fields, "label"]) + "\n"
        return write_repeated(path, header.encode(), lines, rows), rows
