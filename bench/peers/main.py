"""Runs the parts of the benchmark that this machine has the peers and the data for."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import commands
import growth
import training
from table import Row, as_markdown, as_text
from traffic import Traffic

PARTS = ["inference", "features", "classify", "bundles", "train", "scan", "growth"]
PYTHON_PEERS = [
    "sklearn",
    "skl2onnx",
    "onnxruntime",
    "onnxmltools",
    "xgboost",
    "lightgbm",
    "pandas",
]
SHARED_DATA = Path(__file__).parents[3] / "shared" / "data" / "iot"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("build", type=Path)
    parser.add_argument(
        "--markdown", type=Path, help="also write the table here, as Markdown"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--data", type=Path, default=SHARED_DATA, help="a folder for each class"
    )
    parser.add_argument(
        "--seed", type=int, default=2, help="another gives other models and rows"
    )
    parser.add_argument(
        "--packets", type=int, default=10_000_000, help="in the large input"
    )
    return parser.parse_args()


def measure(options: argparse.Namespace, traffic: Traffic) -> Iterator[Row]:
    yield from commands.start_up(traffic.offramp)
    if "scan" in options.only:
        yield from commands.scan(traffic.offramp)
    if not traffic.captures:
        print(
            f"skipped the rest: no captures in {options.data}; see --data",
            file=sys.stderr,
        )
        return
    if "features" in options.only:
        yield from commands.features(traffic, options.packets)

    if missing := [name for name in PYTHON_PEERS if find_spec(name) is None]:
        print(
            f"skipped the rest: {sys.executable} lacks {', '.join(missing)}",
            file=sys.stderr,
        )
        return
    import inference
    from models import make_models

    cache = (
        options.build
        / "bench"
        / "models"
        / f"{options.data.resolve().name}-{options.seed}"
    )
    models = make_models(traffic, cache, options.seed)
    files = {model.name: model.file for model in models}
    if "classify" in options.only:
        yield from commands.classify_tree(traffic, files["dt_d11"], options.packets)
    if "bundles" in options.only:
        yield from commands.bundles(traffic, files, options.packets)
    if "train" in options.only:
        yield from training.rows_for(traffic, options.packets)
    if "growth" in options.only:
        yield from growth.rows_for(traffic, files["dt_d11"])
    if "inference" in options.only:
        yield from inference.rows_for(traffic, models, options.seed)


def main() -> None:
    options = parse_arguments()
    rows = []
    with tempfile.TemporaryDirectory(dir=options.build / "bench") as scratch:
        for row in measure(
            options, Traffic(options.build / "offramp", options.data, Path(scratch))
        ):
            rows.append(row)
            print(f"timed {row.job} {row.input}".replace("`", ""), file=sys.stderr)
    print(as_text(rows), end="")
    if options.markdown:
        options.markdown.write_text(as_markdown(rows))


if __name__ == "__main__":
    main()
