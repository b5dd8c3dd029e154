"""Each command as a whole process, beside the tool that users would otherwise run."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Command, one_core, run_quietly, time_process
from table import Cost, Row
from traffic import SMALL, Traffic

FIELDS = ["--fields", "iisy"]
SCRIPTS = Path(__file__).parent / "scripts"
MATCHES_NOTHING = "ether proto 0xfffe"


def peer(name: str, command: Command) -> dict[str, Cost]:
    if shutil.which(command[0]) is None:
        print(f"skipped: {name} is not installed", file=sys.stderr)
        return {}
    return {name: time_process(command)}


def start_up(offramp: Path) -> Iterator[Row]:
    empty = peer("a C program", ["true"])
    for flag in ["--version", "--help"]:
        yield Row(f"`{flag}`", "", time_process([offramp, flag]), empty)


def sample_sources(offramp: Path) -> list[Path]:
    if not offramp.with_name("offramp-scan").exists():
        print("skipped: this build lacks scan", file=sys.stderr)
        return []
    return sorted((offramp.parent / "data/scan/samples").resolve().glob("*/*.c"))


def scan_with_cache(offramp: Path, sources: list[Path], cache: str) -> Command:
    return ["env", f"XDG_CACHE_HOME={cache}", offramp, "scan", *sources]


def first_scan(offramp: Path, sources: list[Path]) -> Cost:
    with TemporaryDirectory() as cache:
        forget = ["sh", "-c", 'rm -rf "$0/offramp" && exec "$@"', cache]
        return time_process([*forget, *scan_with_cache(offramp, sources, cache)])


def scan(offramp: Path) -> Iterator[Row]:
    if not (sources := sample_sources(offramp)):
        return
    # Given many files, Clang writes each one's output into the current folder.
    with one_core(), TemporaryDirectory() as folder, chdir(folder):
        peers = peer("clang -O1 -c", ["clang-22", "-O1", "-c", *sources])
        first = first_scan(offramp, sources)
        run_quietly(cached := scan_with_cache(offramp, sources, folder))
        again = time_process(cached)
    yield Row("`scan`", f"{len(sources)} C files", first, peers)
    yield Row("`scan`", "the same, from its cache", again, peers)


def features(traffic: Traffic, large: int) -> Iterator[Row]:
    columns = [word for name in traffic.fields for word in ["-e", name]]
    with one_core():
        for packets in [SMALL, len(traffic.records), large]:
            capture = traffic.capture(packets)
            tshark: Command = ["tshark", "-n", "-r", capture, "-T", "fields", *columns]
            # TShark would take minutes over the large one.
            peers = peer("TShark", tshark) if packets != large else {}
            ours = time_process([traffic.offramp, "features", capture])
            yield Row("`features`", f"{packets:,} packets", ours, peers)


def classify_tree(traffic: Traffic, tree: Path, large: int) -> Iterator[Row]:
    job = "`classify`, `dt_d11`"
    for count in [SMALL, large]:
        capture, table = traffic.capture(count), traffic.table(count)
        with one_core():
            ours = time_process([traffic.offramp, "classify", tree, capture, *FIELDS])
            peers = peer("tcpdump", ["tcpdump", "-n", "-r", capture, MATCHES_NOTHING])
            yield Row(job, f"{count:,} packets", ours, peers)

            ours = time_process([traffic.offramp, "classify", tree, table, *FIELDS])
            script: Command = [sys.executable, SCRIPTS / "classify.py", tree, table]
            yield Row(
                job, f"{count:,} CSV rows", ours, peer("pandas + ONNX Runtime", script)
            )

    piped = 'cat "$1" | "$2" classify "$3" - --fields iisy'
    ours = time_process(["sh", "-c", piped, "sh", capture, traffic.offramp, tree])
    piped = f'cat "$1" | tcpdump -n -r - {MATCHES_NOTHING}'
    peers = (
        peer("tcpdump", ["sh", "-c", piped, "sh", capture])
        if shutil.which("tcpdump")
        else {}
    )
    yield Row(job, f"{large:,} packets, piped", ours, peers)


def bundles(traffic: Traffic, models: dict[str, Path], large: int) -> Iterator[Row]:
    offramp, capture = traffic.offramp, traffic.capture(large)
    for name, model in models.items():
        bundle = traffic.scratch / name
        compiling = time_process([offramp, "compile", model, "-o", bundle, *FIELDS])
        yield Row(f"`compile`, `{name}`", "", compiling)
        yield Row(f"`verify`, `{name}`", "", time_process([offramp, "verify", bundle]))
        engine = time_process([offramp, "classify", model, capture, *FIELDS])
        tables = time_process([offramp, "classify", bundle, capture])
        yield Row(
            f"`classify`, bundle of `{name}`",
            f"{large:,} packets",
            tables,
            {"engine": engine},
        )
