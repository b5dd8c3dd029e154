"""Times a scan beside `clang -O1 -c` on the same files and cores.

python3 bench/scan/speed.py build/offramp BUILD_DIR/compile_commands.json
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any


def run(command: list[str], folder: str = ".") -> int:
    """Returns the peak memory of the command, or of any one of its children, in MB."""
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed: {shlex.join(command)}")
    return usage.ru_maxrss >> 10


def compile_one(entry: dict[str, Any]) -> int:
    words = entry.get("arguments") or shlex.split(entry["command"])
    flags = [
        word
        for word in words
        if word.startswith(("-I", "-D", "-U", "-std=", "-include"))
    ]
    command = ["clang-22", "-O1", "-c", "-w", "-o", os.devnull, *flags, entry["file"]]
    return run(command, entry["directory"])


def compile_all(entries: list[dict[str, Any]]) -> int:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return max(pool.map(compile_one, entries))


def report(name: str, job: Callable[[], int]) -> None:
    start, before = time.monotonic(), os.times()
    memory = job()
    after = os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    print(f"{name:32}{time.monotonic() - start:8.2f} s{cpu:8.2f} s of CPU{memory:6} MB")


def main(offramp: str, database: str) -> None:
    entries = json.loads(Path(database).read_text())
    scan = [offramp, "scan", database, "--format", "json"]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        report(f"clang -O1 -c, {len(entries)} files", lambda: compile_all(entries))
        report("scan", lambda: run(scan))
        # A new flag for one file has the effect of an edit, and leaves the sources alone.
        middle = entries[len(entries) // 2]
        words = middle.get("arguments") or shlex.split(middle.pop("command"))
        middle["arguments"] = [*words, "-funsigned-char", "-fwrapv"]
        changed = Path(cache, "changed.json")
        changed.write_text(json.dumps(entries))
        report(
            "scan, one file changed", lambda: run([*scan[:2], str(changed), *scan[3:]])
        )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
