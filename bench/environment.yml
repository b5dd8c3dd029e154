# The peers that bench/run times.
name: offramp-peers
channels:
  - conda-forge
dependencies:
  - python=3.12
  - lightgbm
  - onnxmltools
  # 1.26.0 answers wrongly on two-class forests.
  - onnxruntime!=1.26.0
  - pandas
  - py-xgboost-cpu
  - scikit-learn
  - skl2onnx
