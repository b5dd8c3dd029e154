"""The paper's comparison of learners, on IR2Vec embeddings and on Clara's opcode sequences.

offramp corpus evaluate --paper -o variants.tsv
python3 bench/scan/compare.py variants.tsv
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, QuantileTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

TASKS = {"CRC": ["none", "crc"], "cryptography": ["none", "crc", "aes", "des", "rsa"]}

LEARNERS: dict[str, Callable[[], Any]] = {
    "boosted trees": lambda: HistGradientBoostingClassifier(
        max_iter=40, random_state=0
    ),
    "tree": lambda: DecisionTreeClassifier(random_state=0),
    "MLP": lambda: MLPClassifier(max_iter=30, random_state=0),
    "SVM": SVC,
    "kNN": KNeighborsClassifier,
}
SCALERS: list[Callable[[], Any]] = [
    MinMaxScaler,
    lambda: QuantileTransformer(random_state=0),
]

# An SVM's time grows with the square of its rows, and the search tries every learner.
FEW_ROWS = 4000


def opcode_patterns(opcodes: Any, training: Any) -> Any:
    """Which of the commonest runs of up to four opcodes each variant has, as in Clara."""
    patterns = CountVectorizer(
        analyzer="char", ngram_range=(1, 4), lowercase=False, binary=True, min_df=0.05
    )
    patterns.set_params(max_features=128).fit(opcodes[training][:FEW_ROWS])
    # A run is found by searching the text, which is far quicker than listing every run in it.
    runs = patterns.get_feature_names_out()
    return np.array(
        [[run in text for run in runs] for text in opcodes], dtype=np.float32
    )


def fit(name: str, scaler: Callable[[], Any], rows: Any, labels: Any) -> Any:
    most = FEW_ROWS if name == "SVM" else len(rows)
    return make_pipeline(scaler(), LEARNERS[name]()).fit(rows[:most], labels[:most])


def search(rows: Any, labels: Any) -> Any:
    """Fits the learner and scaler that do best on a part of the training rows."""
    part, rest = slice(FEW_ROWS), slice(FEW_ROWS, 2 * FEW_ROWS)
    name, scaler = max(
        ((name, scaler) for name in LEARNERS for scaler in SCALERS),
        key=lambda choice: fit(choice[0], choice[1], rows[part], labels[part]).score(
            rows[rest], labels[rest]
        ),
    )
    return fit(name, scaler, rows, labels)


def compare(rows: Any, labels: Any, training: Any) -> dict[str, float]:
    seen = rows[training], labels[training]
    models = {name: fit(name, MinMaxScaler, *seen) for name in LEARNERS}
    models["search"] = search(*seen)
    return {
        name: f1_score(
            labels[~training], model.predict(rows[~training]), average="weighted"
        )
        for name, model in models.items()
    }


def main(path: str) -> None:
    table = pd.read_csv(path, sep="\t", header=None, quoting=3).sample(
        frac=1, random_state=0
    )
    labels, training = table[0].to_numpy(str), table[1].to_numpy() == 0
    views = {
        "Clara": opcode_patterns(table[2].fillna("").to_numpy(object), training),
        "IR2Vec": table.iloc[:, 3:].to_numpy(),
    }
    scores = {}
    for task, classes in TASKS.items():
        chosen = np.isin(labels, classes)
        for view, rows in views.items():
            scores[f"{task}, {view}"] = compare(
                rows[chosen], labels[chosen], training[chosen]
            )
    print("Weighted F1")
    print(pd.DataFrame(scores).round(4).to_string())


if __name__ == "__main__":
    main(sys.argv[1])
