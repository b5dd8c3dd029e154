# What offramp builds with on any Linux, from conda-forge. See docs/install.md.
name: offramp
channels:
  - conda-forge
dependencies:
  # Tools
  - cmake>=3.25
  - cxx-compiler
  - ninja
  - pkg-config

  # Core
  - cli11
  - eigen
  - fast_float
  - fmt=9
  - gmp
  - libhwy
  - libutf8proc
  - libxgboost=*=cpu*
  - nlohmann_json
  - simdjson
  - tsl_robin_map
  - utfcpp
  - zlib
  - zstd-static

  # deploy --p4runtime
  - libgrpc
  - libprotobuf
