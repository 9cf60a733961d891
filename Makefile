# docs/development.md describes each target.
.PHONY: test test-all bench bench-long bench-nnpack deps stress model platforms installs lint

LOOPS ?= 3000000
SEED ?= 1

test: deps
	@build/test.sh

test-all: test
	@build/test.sh rest

bench: deps
	@build/bench.sh $(BENCHFLAGS)

bench-long: deps
	@build/bench.sh -long -rounds 21 $(BENCHFLAGS)

bench-nnpack: deps
	@build/bench-nnpack.sh "$(NNPACK)" $(BENCHFLAGS)

deps:
	@build/deps.sh

stress: deps
	@build/stress.sh $(LOOPS) $(SEED)

model:
	@build/model.sh

platforms: deps
	@build/platforms.sh

installs: deps
	@build/installs.sh all

lint:
	@build/lint.sh
