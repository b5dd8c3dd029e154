"""`train` as a whole process, beside a peer's fit and score on the same split, on one core."""

import json
import sys
from collections.abc import Iterator

from commands import SCRIPTS
from measure import Command, one_core, output_of, time_process
from table import Cost, Row
from traffic import Traffic

LEARNERS = {
    "tree": ["--depth", "11"],
    "forest": ["--trees", "10", "--depth", "8"],
    "boost": ["--trees", "10", "--depth", "4"],
    "svm": [],
    "bayes": [],
    "kmeans": [],
}


def rows_for(traffic: Traffic, large: int) -> Iterator[Row]:
    test = traffic.labelled_table(for_test=True)[0]
    for kind, flags in LEARNERS.items():
        job = f"`train --model {' '.join([kind, *flags])}`"
        for size in [None, large] if kind in ("tree", "forest") else [None]:
            data, rows = traffic.labelled_table(for_test=False, rows=size)
            train: Command = [
                *[
                    str(traffic.offramp),
                    "train",
                    str(data),
                    "--test",
                    str(test),
                    "--json",
                ],
                *[
                    "--model",
                    kind,
                    *flags,
                    "--label",
                    "label",
                    "-o",
                    str(traffic.scratch / "m.onnx"),
                ],
            ]
            with one_core():
                ours = time_process(train)
                if size is not None:
                    yield Row(job, f"{rows:,} CSV rows", ours)
                    continue
                accuracy = json.loads(output_of(train))["accuracy"]
                theirs = json.loads(
                    output_of([sys.executable, SCRIPTS / "train.py", kind, data, test])
                )
            peers = {theirs["name"]: Cost(theirs["seconds"], theirs["megabytes"])}
            note = f"accuracy {accuracy:.3f} against {theirs['accuracy']:.3f}"
            yield Row(job, f"{rows:,} CSV rows", ours, peers, note)
