"""Scores `offramp train` and scikit-learn on the same split of a folder of captures.

Usage: against_sklearn.py OFFRAMP FOLDER

Both learn from the same files and are scored on those that offramp kept back. Short frames are
padded for scikit-learn, as a link pads them. It exits 1 if offramp falls short by more than a
case allows.
"""

import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier


class Case(NamedTuple):
    flags: str
    fields: str
    peer: Any
    margin: float


def tree() -> Any:
    return DecisionTreeClassifier(max_depth=11, random_state=1)


def forest(trees: int, depth: int) -> Any:
    return RandomForestClassifier(trees, max_depth=depth, random_state=1)


class NamedClusters:
    """k-means with as many clusters as classes, each of which stands for its commonest class."""

    def fit(self, rows: Any, labels: Any) -> None:
        clusters = KMeans(labels.nunique(), random_state=1)
        self.pipeline = make_pipeline(StandardScaler(), clusters).fit(rows)
        self.names = pd.crosstab(clusters.labels_, labels.to_numpy()).idxmax(axis=1)

    def score(self, rows: Any, labels: Any) -> float:
        answers = self.names[self.pipeline.predict(rows)]
        return float((answers.to_numpy() == labels.to_numpy()).mean())


CASES = [
    Case("--model tree --depth 11", "iisy", tree(), 0.01),
    Case("--model tree --depth 11", "iisy,flow", tree(), 0.02),
    Case("--model forest --trees 10 --depth 8", "iisy", forest(10, 8), 0.01),
    Case("--model forest --trees 100 --depth 12", "iisy", forest(100, 12), 0.01),
    Case("--model svm", "iisy", make_pipeline(StandardScaler(), LinearSVC()), 0.01),
    Case("--model bayes", "iisy", GaussianNB(), 0.01),
    Case("--model kmeans", "iisy", NamedClusters(), 0.02),
]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def read_rows(offramp: str, captures: list[Path], fields: str) -> tuple[Any, Any]:
    frames = []
    for folder in sorted({capture.parent for capture in captures}):
        own = [capture for capture in captures if capture.parent == folder]
        text = run(offramp, "features", *own, "--fields", fields)
        frames.append(pd.read_csv(io.StringIO(text)).assign(label=folder.name))
    rows = pd.concat(frames)
    rows["frame.len"] = rows["frame.len"].clip(lower=60)
    return rows.drop(columns="label"), rows["label"]


def compare(offramp: str, folder: Path, case: Case) -> bool:
    with tempfile.NamedTemporaryFile(suffix=".onnx") as model:
        flags = [*case.flags.split(), "--fields", case.fields, "-o", model.name]
        summary = json.loads(run(offramp, "train", folder, *flags, "--json"))
    held_out = [Path(name) for name in summary["held_out"]["files"]]
    taught = sorted(set(folder.glob("*/*")) - set(held_out))
    case.peer.fit(*read_rows(offramp, taught, case.fields))
    theirs: float = case.peer.score(*read_rows(offramp, held_out, case.fields))
    ours: float = summary["accuracy"]
    print(f"{case.flags:40}{case.fields:12}{ours:8.4f}{theirs:14.4f}", flush=True)
    return ours >= theirs - case.margin


def main() -> None:
    print(f"{'Flags':40}{'Fields':12}{'offramp':>8}{'scikit-learn':>14}")
    passed = [compare(sys.argv[1], Path(sys.argv[2]), case) for case in CASES]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
