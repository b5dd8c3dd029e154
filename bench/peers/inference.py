"""Inference alone, in time per row: the C++ interfaces against the peers' batch calls."""

import ctypes
import json
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from measure import output_of, time_call, time_once
from models import TREES, Model, Rows, labelled_rows
from numpy.typing import NDArray
from table import Cost, Row, duration
from traffic import Traffic

Predict = Callable[[Rows], NDArray[Any]]

ROWS = 1_000_000
# A peer gets fewer rows if it is slow, but too many for a branch predictor to learn.
FEWEST_ROWS = 50_000
# ONNX Runtime is quickest on batches that stay in the cache.
ONNX_BATCH = 8192


def row_sets(traffic: Traffic, seed: int) -> dict[str, Rows]:
    """Packets drawn at random; and such packets with lengths and ports moved until no two agree."""
    random = np.random.default_rng(seed)
    rows = labelled_rows(traffic)[0]
    moved = random.choice(rows, 3 * ROWS)
    for i, name in enumerate(traffic.fields):
        if name.endswith(("len", "port")):
            shifted = moved[:, i] + random.integers(-200, 200, len(moved))
            moved[:, i] = np.where(moved[:, i] > 0, np.clip(shifted, 1, 65535), 0)
    distinct = np.unique(moved.view(f"V{moved[0].nbytes}"), return_index=True)[1]
    return {
        "real rows": random.choice(rows, ROWS),
        "distinct rows": moved[random.permutation(distinct)[:ROWS]],
    }


def onnx_runtime(model: Model) -> Predict:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(
        model.onnx, options, ["CPUExecutionProvider"]
    )
    label = session.get_outputs()[0].name
    return lambda rows: np.concatenate(
        [
            session.run([label], {"X": rows[first : first + ONNX_BATCH]})[0]
            for first in range(0, len(rows), ONNX_BATCH)
        ]
    )


def if_else(model: Model) -> Predict:
    classify = ctypes.CDLL(str(model.if_else)).classify
    classify.argtypes = [ctypes.c_void_p, ctypes.c_long, ctypes.c_void_p]

    def predict(rows: Rows) -> NDArray[Any]:
        classes = np.empty(len(rows), np.uint32)
        classify(rows.ctypes.data, len(rows), classes.ctypes.data)
        return classes

    return predict


def time_peer(name: str, predict: Predict, rows: Rows, ours: NDArray[Any]) -> Cost:
    few = rows[:FEWEST_ROWS]
    differ = np.mean(predict(few) != ours[: len(few)])
    # Peers that add in float differ on a few near ties.
    if differ > 0.002:
        raise SystemExit(f"{name} and offramp differ on {differ:.1%} of the rows")
    pace = time_once(lambda: predict(few)) / len(few)
    some = rows[: max(FEWEST_ROWS, int(0.1 / pace))]
    return Cost(time_call(lambda: predict(some), 0.4) / len(some))


def time_ours(
    traffic: Traffic, model: Path, rows: Rows, which: str
) -> tuple[dict[str, Cost], NDArray[Any]]:
    """The cost of a row in each of these benchmarks of inference-bench, and the classes."""
    rows_file, answers = traffic.scratch / "rows", traffic.scratch / "answers"
    rows.astype(np.uint32).tofile(rows_file)
    program = traffic.offramp.parent / "bench" / "inference-bench"
    flags = ["format=json", "min_time=0.05", "repetitions=4", f"filter={which}"]
    command = [
        program,
        *(f"--benchmark_{flag}" for flag in flags),
        model,
        rows_file,
        answers,
    ]
    best: dict[str, float] = {}
    for run in json.loads(output_of(list(map(str, command))))["benchmarks"]:
        if run["run_type"] == "iteration":
            name = run["name"].split("/")[0]
            best[name] = max(best.get(name, 0), run["items_per_second"])
    return {name: Cost(1 / rate) for name, rate in best.items()}, np.fromfile(
        answers, np.uint32
    )


def compare(traffic: Traffic, model: Model, sets: dict[str, Rows]) -> Iterator[Row]:
    peers = {"ONNX Runtime": onnx_runtime(model), model.library: model.load().predict}
    if model.name in TREES:
        peers["if/else C"] = if_else(model)
    for kind, rows in sets.items():
        real = kind == "real rows"
        ours, classes = time_ours(traffic, model.file, rows, "." if real else "batch")
        costs = {
            name: time_peer(name, peer, rows, classes) for name, peer in peers.items()
        }
        yield Row(f"engine, `{model.name}`", kind, ours["batch"], costs)
        if real:
            fastest = min(costs, key=lambda name: costs[name].seconds)
            gain = ours["batch"].seconds / ours["all_cores"].seconds
            yield Row(
                f"library, `{model.name}`",
                "real rows, as floats",
                ours["float_rows"],
                {fastest: costs[fastest]},
                f"one row a call: {duration(ours['one_row'].seconds)}; "
                f"the engine on all cores: {gain:.2f}x one",
            )


def geometric_mean(results: list[Row], kind: str) -> Row:
    jobs = [f"engine, `{name}`" for name in TREES]
    rows = [row for row in results if row.job in jobs and row.input == kind]
    ours = statistics.geometric_mean(row.ours.seconds for row in rows)
    theirs = ours * statistics.geometric_mean(row.speedup() for row in rows)
    return Row(
        "engine, geometric mean of the trees",
        kind,
        Cost(ours),
        {"the fastest": Cost(theirs)},
    )


def rows_for(traffic: Traffic, models: list[Model], seed: int) -> list[Row]:
    sets = row_sets(traffic, seed)
    results = [row for model in models for row in compare(traffic, model, sets)]
    return results + [geometric_mean(results, kind) for kind in sets]
