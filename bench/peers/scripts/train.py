"""train.py KIND TRAIN TEST: reads, fits and scores as a Python user would. Imports are not timed."""

import json
import re
import sys
import time
from pathlib import Path

import numpy as np
import pandas
import xgboost
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

kind = sys.argv[1]
start = time.perf_counter()
train, test = (pandas.read_csv(path) for path in sys.argv[2:])
classes, labels = pandas.factorize(train.pop("label"))
truth = labels.get_indexer(test.pop("label"))

learner = {
    "tree": DecisionTreeClassifier(max_depth=11, random_state=0),
    "forest": RandomForestClassifier(10, max_depth=8, random_state=0),
    "boost": xgboost.XGBClassifier(n_estimators=10, max_depth=4, n_jobs=1),
    "svm": make_pipeline(StandardScaler(), LinearSVC()),
    "bayes": GaussianNB(),
    "kmeans": make_pipeline(StandardScaler(), KMeans(len(labels), random_state=0)),
}[kind]
answers = learner.fit(train, classes).predict(test)
if kind == "kmeans":
    # A cluster stands for its commonest class.
    votes = np.zeros((len(labels), len(labels)))
    np.add.at(votes, (learner[-1].labels_, classes), 1)
    answers = votes.argmax(axis=1)[answers]

result = {
    "name": "XGBoost" if kind == "boost" else "scikit-learn",
    "seconds": time.perf_counter() - start,
    "accuracy": np.mean(answers == truth),
    "megabytes": int(
        re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    )
    / 1024,
}
print(json.dumps(result))
