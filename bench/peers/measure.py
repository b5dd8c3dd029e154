"""Times calls and whole processes. A figure is the best of the runs that fit in about a second."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from table import Cost

Command = Sequence[str | Path]

PATIENCE = 1.0


def time_once(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def time_call(call: Callable[[], object], patience: float = PATIENCE) -> float:
    times = [time_once(call)]
    while sum(times) < patience:
        times.append(time_once(call))
    return min(times)


@contextmanager
def one_core() -> Iterator[None]:
    """Holds this process, and those that it starts, to one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def output_of(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_quietly(command: Command) -> str:
    """Runs a command with its output thrown away, and returns what it said on stderr."""
    done = subprocess.run(
        command,
        check=False,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stderr


def time_process(command: Command) -> Cost:
    # A child of Python would count Python's memory as its own, so GNU time starts the first run.
    said: list[str] = []
    seconds = time_once(
        lambda: said.append(run_quietly(["time", "--format=%M", *command]))
    )
    # The first run may have had to fetch its input from the disk.
    if seconds < 10 * PATIENCE:
        seconds = min(seconds, time_call(lambda: run_quietly(command)))
    return Cost(seconds, int(said[0].split()[-1]) / 1024)
