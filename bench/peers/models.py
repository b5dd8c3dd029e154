"""Fresh models, trained by their own libraries, in each form that a peer or offramp reads.

They are kept between runs, since a large forest takes GCC a minute to compile.
"""

import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import onnxmltools
import skl2onnx
import xgboost
from if_else import source_of
from numpy.typing import NDArray
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from traffic import Traffic

Rows = NDArray[np.float32]

TREES = ["dt_d11", "rf_10xd8", "rf_100xd12", "xgb_multi", "lgbm_multi"]


@dataclass
class Model:
    name: str
    folder: Path

    @property
    def library(self) -> str:
        return {"xgb_multi": "XGBoost", "lgbm_multi": "LightGBM"}.get(
            self.name, "scikit-learn"
        )

    @property
    def file(self) -> Path:
        """The model as its users save it."""
        ending = {"XGBoost": "json", "LightGBM": "txt"}.get(self.library, "onnx")
        return self.folder / f"model.{ending}"

    @property
    def onnx(self) -> Path:
        return self.folder / "model.onnx"

    @property
    def if_else(self) -> Path:
        return self.folder / "if_else.so"

    @property
    def pickled(self) -> Path:
        return self.folder / "model.pickle"

    def load(self) -> Any:
        return pickle.loads(self.pickled.read_bytes())


def learners(seed: int) -> dict[str, Any]:
    return {
        "dt_d11": DecisionTreeClassifier(max_depth=11, random_state=seed),
        "rf_10xd8": RandomForestClassifier(10, max_depth=8, random_state=seed),
        "rf_100xd12": RandomForestClassifier(100, max_depth=12, random_state=seed),
        "xgb_multi": xgboost.XGBClassifier(
            n_estimators=20, max_depth=6, base_score=0.5, n_jobs=1
        ),
        "lgbm_multi": lightgbm.LGBMClassifier(n_estimators=20, n_jobs=1, verbose=-1),
        "linear": RidgeClassifier(solver="lsqr"),
        "bayes": GaussianNB(),
        "kmeans": KMeans(5, random_state=seed),
    }


def labelled_rows(traffic: Traffic) -> tuple[Rows, NDArray[np.intp]]:
    groups = traffic.groups()
    lines = [line for lines in traffic.lines.values() for line in lines]
    labels = [
        groups[file.parent.name] for file, lines in traffic.lines.items() for _ in lines
    ]
    rows = np.loadtxt(lines, delimiter=",", dtype=np.float32)
    return rows, np.unique(labels, return_inverse=True)[1]


def save(model: Model, learner: Any, rows: Rows) -> None:
    model.folder.mkdir(parents=True, exist_ok=True)
    inputs = [("X", FloatTensorType([None, rows.shape[1]]))]
    if model.library == "XGBoost":
        learner.get_booster().save_model(model.file)
        graph = onnxmltools.convert_xgboost(learner, initial_types=inputs)
    elif model.library == "LightGBM":
        learner.booster_.save_model(model.file)
        graph = onnxmltools.convert_lightgbm(
            learner, initial_types=inputs, zipmap=False
        )
    else:
        options = {} if model.name == "kmeans" else {"zipmap": False}
        graph = skl2onnx.to_onnx(learner, rows[:1], options=options, target_opset=17)
    model.onnx.write_bytes(graph.SerializeToString())
    if model.name in TREES:
        model.if_else.with_suffix(".c").write_text(source_of(learner))
    model.pickled.write_bytes(pickle.dumps(learner))


def compile_if_else(model: Model) -> None:
    if model.name in TREES and not model.if_else.exists():
        source = model.if_else.with_suffix(".c")
        subprocess.run(
            ["gcc", "-O2", "-shared", "-fPIC", source, "-o", model.if_else], check=True
        )


def make_models(traffic: Traffic, cache: Path, seed: int) -> list[Model]:
    rows, classes = labelled_rows(traffic)
    sample = np.random.default_rng(seed).random(len(rows)) < 0.9
    models = []
    for name, learner in learners(seed).items():
        models.append(Model(name, cache / name))
        if not models[-1].pickled.exists():
            save(models[-1], learner.fit(rows[sample], classes[sample]), rows)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compile_if_else, models))
    return models
