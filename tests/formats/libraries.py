"""Models from scikit-learn, XGBoost and LightGBM, with those libraries' own answers.

libraries.py make FOLDER   writes NAME/model.* and NAME/rows.csv, whose last column is the answer
libraries.py run FOLDER    answers NAME/written.csv with ONNX Runtime, for each NAME/written.onnx
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import onnx
import onnxmltools
import onnxruntime
import pandas as pd
import skl2onnx
import sklearn
import xgboost
from numpy.typing import NDArray
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn import (
    calibration,
    cluster,
    compose,
    decomposition,
    discriminant_analysis,
    ensemble,
    feature_selection,
    impute,
    linear_model,
    multiclass,
    naive_bayes,
    neighbors,
    neural_network,
    preprocessing,
    svm,
    tree,
)
from sklearn.pipeline import make_pipeline

Array = NDArray[Any]
NAMES = ["length", "protocol", "port", "flags", "ratio", "sparse"]
PROTOCOL = 1
PROTOCOLS = [0, 1, 6, 17, 40, 58]


@dataclass
class Case:
    name: str
    estimator: Any
    # An exact model is asked on neighbouring doubles either side of its boundaries. Any other has
    # lost precision in its file, and is asked only near them.
    exact: bool = False
    missing: bool = False
    classes: tuple[int, ...] = (2, 4)
    text_labels: bool = False
    frame: Callable[[Array], Any] | None = None
    fit: dict[str, Any] = field(default_factory=dict)
    export_options: dict[str, Any] | None = None
    input_type: type = np.float32
    refusal: str = ""  # What the message must name, for a model that cannot be read.
    notice: str = (
        ""  # The same for one whose file shows that it is not the whole model.
    )


def sample(seed: int, count: int, missing: bool) -> Array:
    random = np.random.default_rng(seed)
    rows = np.column_stack(
        [
            random.integers(60, 1500, count),
            random.choice(PROTOCOLS, count),
            random.integers(0, 65536, count),
            random.integers(0, 8, count),
            random.normal(size=count),
            random.integers(-3, 4, count) * (random.random(count) < 0.6),
        ]
    )
    if missing:
        rows[random.random(rows.shape) < 0.08] = np.nan
    return rows


def classes_of(rows: Array, count: int) -> Array:
    length, protocol, port, flags, ratio, sparse = np.nan_to_num(rows, nan=6).T
    score = length / 700 + 2 * np.isin(protocol, [0, 6, 58]) + port / 4e4 + flags % 3
    score += (
        ratio + 1.5 * (sparse == 0) + np.random.default_rng(3).normal(size=len(rows))
    )
    bounds = np.quantile(score, np.linspace(0, 1, count + 1)[1:-1] ** 0.8)
    return np.asarray(np.digitize(score, bounds))


def with_text(rows: Array) -> Any:
    frame = pd.DataFrame(rows, columns=NAMES)
    frame["protocol"] = pd.Series(
        [f"p{value:g}" for value in rows[:, PROTOCOL]], dtype=object
    )
    return frame


def with_text_category(rows: Array) -> Any:
    return with_text(rows).astype({"protocol": "category"})


def with_number_category(rows: Array) -> Any:
    frame = pd.DataFrame(rows, columns=NAMES)
    return frame.astype({"protocol": int}).astype({"protocol": "category"})


def scaled(*steps: Any) -> Any:
    return make_pipeline(preprocessing.StandardScaler(), *steps)


def encoded(encoder: Any, estimator: Any) -> Any:
    numbers = [name for name in NAMES if name != "protocol"]
    columns = [
        ("numbers", preprocessing.StandardScaler(), numbers),
        ("text", encoder, ["protocol"]),
    ]
    return make_pipeline(compose.ColumnTransformer(columns), estimator)


def small_tree() -> Any:
    return tree.DecisionTreeClassifier(max_depth=5)


def logistic() -> Any:
    return linear_model.LogisticRegression()


def tree_cases() -> Iterator[Case]:
    def forest() -> Any:
        return ensemble.RandomForestClassifier(10)

    voters = [
        ("a", small_tree()),
        ("b", forest()),
        ("c", ensemble.ExtraTreesClassifier(3)),
    ]
    exact = {
        "tree": tree.DecisionTreeClassifier(),
        "tree_one_leaf": tree.DecisionTreeClassifier(min_samples_split=10**6),
        "forest": forest(),
        "forest_balanced": ensemble.RandomForestClassifier(
            7, max_depth=4, class_weight="balanced"
        ),
        "extra_trees": ensemble.ExtraTreesClassifier(6),
        "adaboost": ensemble.AdaBoostClassifier(n_estimators=12),
        "adaboost_deep": ensemble.AdaBoostClassifier(small_tree(), n_estimators=5),
        "bagging": ensemble.BaggingClassifier(n_estimators=6, max_features=4),
        "gradient_boosting": ensemble.GradientBoostingClassifier(n_estimators=6),
        "gradient_boosting_zero": ensemble.GradientBoostingClassifier(
            n_estimators=4, init="zero"
        ),
        "voting_hard": ensemble.VotingClassifier(
            [
                (str(depth), tree.DecisionTreeClassifier(max_depth=depth))
                for depth in (2, 3, 5, 7)
            ],
            flatten_transform=False,
        ),
        "voting_soft": ensemble.VotingClassifier(
            voters,
            voting="soft",
            weights=np.array([1.1, 2.3, 0.7]),
            flatten_transform=False,
        ),
        "selected_tree": make_pipeline(
            feature_selection.SelectKBest(k=3), small_tree()
        ),
    }
    for name, estimator in exact.items():
        yield Case(name, estimator, exact=True)
    yield Case("forest_text_labels", forest(), exact=True, text_labels=True)
    yield Case("forest_double", forest(), exact=True, input_type=np.float64)
    yield Case(
        "forest_no_zipmap", forest(), exact=True, export_options={"zipmap": False}
    )
    yield Case("forest_with_directions", forest(), exact=True, missing=True)
    yield Case(
        "forest_without_directions",
        forest(),
        missing=True,
        classes=(4,),
        notice="has not saved which way",
    )
    yield Case("forest_opset_5", forest(), exact=True)
    yield Case(
        "histogram", ensemble.HistGradientBoostingClassifier(max_iter=5), missing=True
    )
    yield Case(
        "isolation", ensemble.IsolationForest(n_estimators=6), exact=True, classes=(2,)
    )
    outliers = ensemble.IsolationForest(n_estimators=4, contamination=0.2)
    yield Case("isolation_contamination", outliers, classes=(2,))
    yield Case("pca_forest", scaled(decomposition.PCA(3), forest()))
    yield Case(
        "imputed_tree", make_pipeline(impute.SimpleImputer(), small_tree()), True, True
    )
    one_hot = preprocessing.OneHotEncoder(handle_unknown="ignore")
    yield Case("one_hot_forest", encoded(one_hot, forest()), frame=with_text)
    yield Case(
        "ordinal_tree",
        encoded(preprocessing.OrdinalEncoder(), small_tree()),
        frame=with_text,
    )
    yield Case("one_hot_logistic", encoded(one_hot, logistic()), frame=with_text)


def preprocessing_cases() -> Iterator[Case]:
    scalers = {
        "standard": preprocessing.StandardScaler(),
        "uncentred": preprocessing.StandardScaler(with_mean=False),
        "min_max": preprocessing.MinMaxScaler(),
        "robust": preprocessing.RobustScaler(),
        "max_abs": preprocessing.MaxAbsScaler(),
        "binarizer": preprocessing.Binarizer(threshold=0.5),
    }
    for name, scaler in scalers.items():
        yield Case(f"{name}_tree", make_pipeline(scaler, small_tree()), classes=(4,))
        yield Case(f"{name}_logistic", make_pipeline(scaler, logistic()), classes=(4,))
    bins = preprocessing.KBinsDiscretizer(4, encode="ordinal", strategy="uniform")
    yield Case("binned_tree", make_pipeline(bins, small_tree()), classes=(4,))
    yield Case(
        "clipped_tree",
        make_pipeline(preprocessing.MinMaxScaler(clip=True), small_tree()),
    )
    yield Case(
        "imputed_logistic", make_pipeline(impute.SimpleImputer(), scaled(logistic()))
    )
    yield Case("logistic_double", scaled(logistic()), input_type=np.float64)
    yield Case("logistic_text_labels", scaled(logistic()), text_labels=True)


def other_cases() -> Iterator[Case]:
    after_scaler = {
        "svc_linear": [svm.SVC(kernel="linear")],
        "svc_rbf": [svm.SVC()],
        "svc_poly": [svm.SVC(kernel="poly", coef0=1)],
        "svc_sigmoid": [svm.SVC(kernel="sigmoid")],
        "svc_probability": [svm.SVC(kernel="linear", probability=True)],
        "nu_svc": [svm.NuSVC(nu=0.3)],
        "sgd": [linear_model.SGDClassifier()],
        "sgd_log": [linear_model.SGDClassifier(loss="log_loss")],
        "sgd_huber": [linear_model.SGDClassifier(loss="modified_huber")],
        "ridge": [linear_model.RidgeClassifier()],
        "perceptron": [linear_model.Perceptron()],
        "lda": [discriminant_analysis.LinearDiscriminantAnalysis()],
        "qda": [discriminant_analysis.QuadraticDiscriminantAnalysis()],
        "one_vs_rest": [multiclass.OneVsRestClassifier(logistic())],
        "one_vs_rest_linear_svc": [multiclass.OneVsRestClassifier(svm.LinearSVC())],
        "calibrated": [
            calibration.CalibratedClassifierCV(svm.LinearSVC(), cv=2, ensemble=False)
        ],
        "pca_logistic": [decomposition.PCA(4, whiten=True), logistic()],
        "svd_logistic": [decomposition.TruncatedSVD(4), logistic()],
        "scaled_bayes": [naive_bayes.GaussianNB()],
        "pca_bayes": [decomposition.PCA(3), naive_bayes.GaussianNB()],
        "bernoulli_bayes": [naive_bayes.BernoulliNB()],
        "pca_kmeans": [decomposition.PCA(3), cluster.MiniBatchKMeans(3)],
        "knn": [neighbors.KNeighborsClassifier()],
        "knn_manhattan": [neighbors.KNeighborsClassifier(4, p=1)],
        "knn_weighted": [neighbors.KNeighborsClassifier(4, p=3, weights="distance")],
        "one_class_svm": [svm.OneClassSVM()],
    }
    for activation in ("relu", "tanh", "logistic", "identity"):
        network = neural_network.MLPClassifier(
            (7, 5), activation=activation, max_iter=30, learning_rate_init=0.05
        )
        after_scaler[f"network_{activation}"] = [network]
    for name, steps in after_scaler.items():
        yield Case(name, scaled(*steps))
    yield Case("linear_svc", svm.LinearSVC())
    yield Case("bayes", naive_bayes.GaussianNB(), text_labels=True)
    yield Case("kmeans", cluster.KMeans(4), classes=(4,))
    counts = make_pipeline(preprocessing.MinMaxScaler(), naive_bayes.ComplementNB())
    yield Case("complement_bayes", counts)


def xgboost_cases() -> Iterator[Case]:
    def model(**settings: Any) -> Any:
        return xgboost.XGBClassifier(**{"n_estimators": 5, "n_jobs": 1, **settings})

    types = ["c" if name == "protocol" else "q" for name in NAMES]
    settings: dict[str, dict[str, Any]] = {
        "plain": {},
        "pruned": {"tree_method": "exact", "gamma": 3},
        "one_leaf": {"min_child_weight": 30},
        "dart": {"booster": "dart", "rate_drop": 0.5},
        "parallel": {"num_parallel_tree": 3, "subsample": 0.6},
        "base_score": {"base_score": 0.2},
        "categorical": {"enable_categorical": True, "feature_types": types},
        "one_hot": {
            "enable_categorical": True,
            "feature_types": types,
            "max_cat_to_onehot": 99,
        },
    }
    for name, setting in settings.items():
        yield Case(f"xgboost_{name}", model(**setting), exact=True, missing=True)
    for objective in ("binary:logitraw", "binary:hinge", "reg:logistic"):
        name = objective.replace(":", "_")
        yield Case(
            f"xgboost_{name}", model(objective=objective), True, True, classes=(2,)
        )
    yield Case(
        "xgboost_softmax", model(objective="multi:softmax"), True, True, classes=(4,)
    )
    vectors = model(multi_strategy="multi_output_tree")
    yield Case("xgboost_vector_leaves", vectors, True, True, classes=(4,))
    stopping = model(
        n_estimators=60, learning_rate=0.9, early_stopping_rounds=4, num_parallel_tree=2
    )
    yield Case("xgboost_early_stopping", stopping, True, True, fit={"verbose": False})
    yield Case("xgboost_linear", model(booster="gblinear", n_estimators=20))
    yield Case("xgboost_to_onnx", model(), exact=True, missing=True)
    if int(xgboost.__version__.split(".")[0]) > 2:
        for frame in (with_text_category, with_number_category):
            yield Case(
                f"xgboost_{frame.__name__}",
                model(enable_categorical=True),
                True,
                frame=frame,
            )


def lightgbm_cases() -> Iterator[Case]:
    def model(**settings: Any) -> Any:
        usual = {
            "n_estimators": 6,
            "learning_rate": 0.3,
            "min_data_per_group": 5,
            "n_jobs": 1,
        }
        return lightgbm.LGBMClassifier(**{**usual, "verbose": -1, **settings})

    settings: dict[str, dict[str, Any]] = {
        "plain": {},
        "forest": {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1},
        "dart": {"boosting_type": "dart", "drop_rate": 0.5},
        "zero_as_missing": {"zero_as_missing": True},
        "no_missing": {"use_missing": False},
        "one_leaf": {"min_child_samples": 10**4},
        "sigmoid": {"sigmoid": 2.5},
    }
    for name, setting in settings.items():
        yield Case(f"lightgbm_{name}", model(**setting), exact=True, missing=True)
    categories = {"categorical_feature": [PROTOCOL, 3]}
    yield Case(
        "lightgbm_categorical", model(), exact=True, missing=True, fit=categories
    )
    yield Case("lightgbm_linear", model(linear_tree=True), missing=True)
    yield Case(
        "lightgbm_one_vs_all",
        model(objective="multiclassova"),
        True,
        True,
        classes=(4,),
    )
    yield Case(
        "lightgbm_cross_entropy",
        model(objective="cross_entropy"),
        True,
        True,
        classes=(2,),
    )
    yield Case(
        "lightgbm_early_stopping",
        model(n_estimators=60, early_stopping_rounds=3),
        True,
        True,
    )
    for frame in (with_text_category, with_number_category):
        yield Case(f"lightgbm_{frame.__name__}", model(), exact=True, frame=frame)
    yield Case("lightgbm_to_onnx", model(), missing=True)
    yield Case("lightgbm_categorical_to_onnx", model(), fit=categories)


def refused_cases() -> Iterator[Case]:
    estimators = {
        "Normalizer": make_pipeline(preprocessing.Normalizer(), logistic()),
        "Clip": make_pipeline(preprocessing.MinMaxScaler(clip=True), logistic()),
        "OneVsOneClassifier": scaled(multiclass.OneVsOneClassifier(logistic())),
        "OneVsRestClassifier": scaled(
            multiclass.OneVsRestClassifier(svm.SVC(kernel="linear"))
        ),
        "Mul": make_pipeline(preprocessing.PowerTransformer(), small_tree()),
        "regressor": tree.DecisionTreeRegressor(max_depth=2),
    }
    for cause, estimator in estimators.items():
        yield Case(f"refused_{cause}", estimator, classes=(4,), refusal=cause)
    yield Case(
        "xgboost_regressor",
        xgboost.XGBRegressor(n_estimators=1),
        refusal="reg:squarederror",
    )
    yield Case(
        "lightgbm_regressor",
        lightgbm.LGBMRegressor(n_estimators=1, verbose=-1),
        refusal="regression",
    )
    forest = lightgbm.LGBMClassifier(
        boosting_type="rf", n_estimators=2, colsample_bytree=0.5, verbose=-1
    )
    yield Case("lightgbm_forest_to_onnx", forest, classes=(2,), refusal="same class")


def as_opset_5(model: Any) -> Any:
    """A forest as TreeEnsemble and ArgMax, with a tree for each tree and class."""
    helper = onnx.helper
    old = {a.name: helper.get_attribute_value(a) for a in model.graph.node[0].attribute}
    classes = len(old["classlabels_int64s"])
    nodes = {
        key: i for i, key in enumerate(zip(old["nodes_treeids"], old["nodes_nodeids"]))
    }
    weights = dict(
        zip(
            zip(old["class_treeids"], old["class_nodeids"], old["class_ids"]),
            old["class_weights"],
        )
    )
    trees = len(set(old["nodes_treeids"]))
    splits: list[tuple[int, float, int, int, int, int]] = []
    leaves: list[tuple[int, float]] = []

    def copy(tree: int, node: int, target: int) -> tuple[int, int]:
        i = nodes[tree, node]
        if old["nodes_modes"][i] == b"LEAF":
            share = round(weights[tree, node, target if classes > 2 else 0] * trees, 5)
            leaves.append(
                (target, 1 - share if classes == 2 and target == 0 else share)
            )
            return len(leaves) - 1, 1
        left = copy(tree, old["nodes_truenodeids"][i], target)
        right = copy(tree, old["nodes_falsenodeids"][i], target)
        splits.append(
            (old["nodes_featureids"][i], old["nodes_values"][i], *left, *right)
        )
        return len(splits) - 1, 0

    roots = [
        copy(tree, 0, target)[0] for tree in range(trees) for target in range(classes)
    ]
    names = [
        "featureids",
        "splits",
        "truenodeids",
        "trueleafs",
        "falsenodeids",
        "falseleafs",
    ]
    lists: dict[str, Any] = {
        f"nodes_{name}": column for name, column in zip(names, zip(*splits))
    }
    lists["leaf_targetids"], lists["leaf_weights"] = zip(*leaves)
    for name in ("nodes_splits", "leaf_weights"):
        lists[name] = onnx.numpy_helper.from_array(np.array(lists[name], np.float32))
    lists["nodes_modes"] = onnx.numpy_helper.from_array(np.zeros(len(splits), np.uint8))
    lists.update(n_targets=classes, tree_roots=roots)
    steps = [
        helper.make_node(
            "TreeEnsemble", ["X"], ["votes"], domain="ai.onnx.ml", **lists
        ),
        helper.make_node("ArgMax", ["votes"], ["label"], axis=1, keepdims=0),
    ]
    label = helper.make_tensor_value_info("label", onnx.TensorProto.INT64, [None])
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("ai.onnx.ml", 5)]
    graph = helper.make_graph(steps, "forest", model.graph.input, [label])
    converted = helper.make_model(graph, opset_imports=opsets)
    onnx.checker.check_model(converted)
    return converted


def save_directions(model: Any, graph: Any) -> None:
    """Adds what skl2onnx leaves out, as docs/models.md tells users to."""
    trees = getattr(model, "estimators_", [model])
    for attribute in graph.graph.node[0].attribute:
        if attribute.name == "nodes_missing_value_tracks_true":
            attribute.ints[:] = [
                int(x) for t in trees for x in t.tree_.missing_go_to_left
            ]


def save(case: Case, model: Any, example: Any, folder: Path) -> None:
    if case.name.endswith("to_onnx"):
        convert = getattr(onnxmltools, "convert_" + case.name.split("_")[0])
        graph = convert(
            model, initial_types=[("X", FloatTensorType([None, len(NAMES)]))]
        )
        onnx.save(graph, str(folder / "model.onnx"))
    elif case.name.startswith("xgboost"):
        model.get_booster().save_model(folder / "model.json")
        model.get_booster().save_model(folder / "model.ubj")
    elif case.name.startswith("lightgbm"):
        model.booster_.save_model(folder / "model.txt")
    else:
        numbers = {name: case.input_type for name in NAMES if name != "protocol"}
        example = example.astype(numbers if case.frame else case.input_type)
        opsets = {"": 17, "ai.onnx.ml": 3}
        graph = skl2onnx.to_onnx(
            model, example, target_opset=opsets, options=case.export_options
        )
        if case.name.endswith("with_directions"):
            save_directions(model, graph)
        onnx.save(
            as_opset_5(graph) if "opset_5" in case.name else graph,
            str(folder / "model.onnx"),
        )


def boundary_rows(
    predict: Callable[[Array], Array], columns: list[int], steps: int
) -> Array:
    """Pairs of rows that differ in one column and in their answers, brought together by halving."""
    low = sample(4, 400, missing=False)
    varied = np.eye(len(NAMES), dtype=bool)[np.resize(columns, len(low))]
    high = np.where(varied, sample(5, len(low), missing=False), low)
    differ = predict(low) != predict(high)
    low, high = low[differ][:60], high[differ][:60]
    if len(low) == 0:
        return np.asarray(low)
    answers = predict(low)
    for _ in range(steps):
        middle = (low + high) / 2
        same = (predict(middle) == answers)[:, None]
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return np.vstack([low, high])


def test_rows(case: Case, predict: Callable[[Array], Array]) -> Array:
    # Categories in a data frame, and their converters, take only the values that they know.
    fixed = (
        [PROTOCOL]
        if case.frame
        else case.fit.get("categorical_feature", []) * (not case.exact)
    )
    columns = [column for column in range(len(NAMES)) if column not in fixed]
    rows = np.vstack(
        [
            sample(2, 300, case.missing),
            boundary_rows(predict, columns, 56 if case.exact else 6),
        ]
    )
    if not case.exact:
        nudge = 1e-5 * np.isin(range(len(NAMES)), columns) * (np.abs(rows) + 1)
        steady = (predict(rows + nudge) == predict(rows)) & (
            predict(rows - nudge) == predict(rows)
        )
        return np.asarray(rows[steady])
    odd = sample(6, 300, case.missing)
    values = [-1, -0.5, -1e-36, 1e-36, 0.5, 6.5, 59, 2**24 + 1, 2**32 - 1, -1e30, 1e30]
    odd[range(len(odd)), np.resize(columns, len(odd))] = np.resize(values, len(odd))
    return np.vstack([rows, odd])


def make(case: Case, classes: int, folder: Path) -> None:
    np.random.seed(1)
    prepare = case.frame or np.asarray
    training = sample(1, 300, case.missing)
    labels = classes_of(training, classes)
    if case.text_labels:
        labels = np.array(["hub", "camera, indoor", "Küche", "007"])[labels]
    elif (
        not case.name.startswith(("xgboost", "lightgbm")) and "opset_5" not in case.name
    ):
        labels = labels * 5 - 3
    fit = dict(case.fit)
    if case.name.endswith("early_stopping"):
        held_out = sample(7, 100, case.missing)
        fit["eval_set"] = [(held_out, classes_of(held_out, classes))]
    model = sklearn.clone(case.estimator).fit(prepare(training), labels, **fit)

    def predict(rows: Array) -> Array:
        return np.asarray(model.predict(prepare(rows)))

    folder.mkdir(parents=True)
    save(case, model, prepare(training[:1]), folder)
    if case.refusal:
        (folder / "refusal.txt").write_text(case.refusal)
        return
    if case.notice:
        (folder / "notice.txt").write_text(case.notice)
        return
    rows = test_rows(case, predict)
    lines = (
        ",".join([*map(repr, row), str(answer)])
        for row, answer in zip(rows.tolist(), predict(rows))
    )
    (folder / "rows.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")


def all_cases() -> Iterator[Case]:
    for family in (
        tree_cases,
        preprocessing_cases,
        other_cases,
        xgboost_cases,
        lightgbm_cases,
        refused_cases,
    ):
        yield from family()


def run(path: Path) -> None:
    onnx.checker.check_model(str(path), full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        str(path), options, providers=["CPUExecutionProvider"]
    )
    rows = np.loadtxt(path.with_name("written.csv"), delimiter=",", dtype=np.float32)
    labels = session.run(None, {"X": rows})[0]
    path.with_name("runtime.txt").write_text(
        "".join(f"{x}\n" for x in labels), encoding="utf-8"
    )


def main(command: str, folder: str) -> None:
    warnings.simplefilter("ignore")
    if command == "make":
        for case in all_cases():
            for classes in case.classes:
                make(case, classes, Path(folder) / f"{case.name}_{classes}")
    else:
        for path in Path(folder).glob("*/written.onnx"):
            run(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
