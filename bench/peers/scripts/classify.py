"""classify.py MODEL TABLE: what `offramp classify` does, as a Python user would write it."""

import sys

import onnxruntime
import pandas

session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
label = session.get_outputs()[0].name
for chunk in pandas.read_csv(sys.argv[2], dtype="float32", chunksize=100_000):
    classes = session.run([label], {"X": chunk.to_numpy()})[0]
    print("\n".join(map(str, classes.tolist())))
