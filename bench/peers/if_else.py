"""Writes a library's trees as if/else C, the fastest peer for trees."""

import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Leaf:
    scores: dict[int, float]


@dataclass
class Split:
    condition: str
    yes: "Node"
    no: "Node"


Node = Leaf | Split


def at_most(feature: int, threshold: float) -> str:
    """Compares in float, with the largest float that is not above the threshold."""
    limit = np.float32(threshold)
    if float(limit) > threshold:
        limit = np.nextafter(limit, np.float32(-math.inf))
    return f"x[{feature}] <= {float(limit).hex()}f"


def of_sklearn(tree: Any, node: int = 0) -> Node:
    if tree.children_left[node] < 0:
        return Leaf(
            {
                i: float(share)
                for i, share in enumerate(tree.value[node][0])
                if share > 0
            }
        )
    return Split(
        at_most(tree.feature[node], float(tree.threshold[node])),
        of_sklearn(tree, tree.children_left[node]),
        of_sklearn(tree, tree.children_right[node]),
    )


def of_xgboost(tree: dict[str, Any], score: int, node: int = 0) -> Node:
    value = float(np.float32(tree["split_conditions"][node]))
    if tree["left_children"][node] < 0:
        return Leaf({score: value})
    return Split(
        f"x[{tree['split_indices'][node]}] < {value.hex()}f",
        of_xgboost(tree, score, tree["left_children"][node]),
        of_xgboost(tree, score, tree["right_children"][node]),
    )


def of_lightgbm(node: dict[str, Any], score: int) -> Node:
    if "leaf_value" in node:
        return Leaf({score: node["leaf_value"]})
    return Split(
        at_most(node["split_feature"], node["threshold"]),
        of_lightgbm(node["left_child"], score),
        of_lightgbm(node["right_child"], score),
    )


def trees_of(model: Any) -> list[Node]:
    if hasattr(model, "get_booster"):
        saved = json.loads(model.get_booster().save_raw("json"))
        trees = saved["learner"]["gradient_booster"]["model"]
        return [
            of_xgboost(tree, score)
            for tree, score in zip(trees["trees"], trees["tree_info"])
        ]
    if hasattr(model, "booster_"):
        trees = model.booster_.dump_model()["tree_info"]
        return [
            of_lightgbm(t["tree_structure"], i % model.n_classes_)
            for i, t in enumerate(trees)
        ]
    return [of_sklearn(tree.tree_) for tree in getattr(model, "estimators_", [model])]


def statement(node: Node, alone: bool) -> str:
    if isinstance(node, Split):
        yes, no = statement(node.yes, alone), statement(node.no, alone)
        return f"if ({node.condition}) {{\n{yes}\n}} else {{\n{no}\n}}"
    if alone:
        return f"return {max(node.scores, key=node.scores.__getitem__)};"
    return " ".join(
        f"s[{i}] += {float(value).hex()}f;" for i, value in node.scores.items()
    )


def source_of(model: Any) -> str:
    """A C file with the function `classify(rows, count, classes)`."""
    trees = trees_of(model)
    classes = len(model.classes_)
    if len(trees) == 1:
        functions, body = "", statement(trees[0], alone=True)
    else:
        # GCC takes far too long over one function that holds a large forest.
        inlining = "__attribute__((noinline))" if len(trees) > 10 else ""
        functions = "".join(
            f"{inlining} static void tree_{i}(const float* restrict x, float* restrict s) {{\n"
            f"{statement(tree, alone=False)}\n}}\n"
            for i, tree in enumerate(trees)
        )
        calls = "".join(f"tree_{i}(x, s);\n" for i in range(len(trees)))
        body = f"""float s[{classes}] = {{0}};
            {calls}
            unsigned best = 0;
            for (unsigned i = 1; i < {classes}; ++i) best = s[i] > s[best] ? i : best;
            return best;"""
    return f"""{functions}
        static unsigned classify_row(const float* restrict x) {{ {body} }}
        void classify(const float* rows, long count, unsigned* classes) {{
          for (long i = 0; i < count; ++i) classes[i] = classify_row(rows + {model.n_features_in_} * i);
        }}
        """
