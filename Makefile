# make        builds build/offramp
# make demo   trains, compiles, verifies, classifies and scans on inputs of its own
# make test   runs the tests
# make bench  times offramp beside its peers

BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=

.PHONY: all configure demo test bench clean

all: configure
	cmake --build $(BUILD) -j $(JOBS) --target programs

configure:
	@scripts/install-packages packages.txt
	@test -f $(BUILD)/build.ninja || cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)

demo: configure
	cmake --build $(BUILD) -j $(JOBS) --target programs demo-captures
	examples/demo/run $(BUILD)

test: configure
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

bench: configure
	bench/run $(BUILD)

clean:
	rm -rf $(BUILD)
