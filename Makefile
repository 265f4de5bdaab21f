GO ?= go
LINT_VERSION := 2.15.0
LINT_PACKAGE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
FUZZ_TIME ?= 10s
DIST ?= dist
DIST_TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
EXE := $(shell $(GO) env GOEXE)
NAVWATCH_BIN := bin/navwatch$(EXE)
# Go's test cache cannot see other programs, hence -count=1.
INTEGRATION_TEST := $(GO) test -tags integration -count=1 -timeout 30m ./integration
# Nothing needs C, and a static program starts sooner.
export CGO_ENABLED := 0

.PHONY: build test race bench integration levels lint lint-js demo dist generate pgo fuzz clean

build:
	$(GO) build -o $(NAVWATCH_BIN) ./cmd/navwatch

# Needs only Go. The profile would have every package compiled a second time.
test:
	$(GO) test -pgo=off ./...

# The packages that start goroutines or run parallel loops. The tests of build cover the exports.
RACE_PACKAGES := ./build/... ./crowd ./store/... ./tiling/... ./internal/base/parallel ./internal/base/process ./internal/connect/stitch \
	./internal/farm/... ./internal/format/... ./internal/scene/... ./internal/serve/... ./internal/source/convert
# These tests repeat one check on many inputs, which is slow under the race detector.
RACE_SKIP := TestSeams|TestKills|TestEditSequences|TestChangedBytes|TestRunsOfLinesReadAsSingleLinesDo

# The race detector needs a C compiler. Queries start no goroutines, so only the tests that share a mesh are run.
race: export CGO_ENABLED := 1
race:
	$(GO) test -race -pgo=off $(RACE_PACKAGES) -skip '$(RACE_SKIP)'
	$(GO) test -race -pgo=off ./navmesh ./internal/pathfind -run 'OnManyGoroutines|KeepUpWithSaves'

# Needs the programs that .ci/run installs.
integration:
	$(INTEGRATION_TEST) -skip '^TestRealLevels'
	$(GO) test ./internal/bake -run EachMethodChecksTheOther -rounds 20

# Tests on other people's levels and format samples, which are in the folder LEVELS: see integration/README.md.
levels:
	@test -n "$(LEVELS)" -a -d "$(LEVELS)/levels" -a -d "$(LEVELS)/formats" || { \
		echo 'LEVELS="$(LEVELS)" is not a folder that holds levels/ and formats/: see integration/README.md' >&2; exit 1; }
	$(INTEGRATION_TEST) -run '^TestRealLevels' -levels "$$(cd "$(LEVELS)" && pwd)"

# Uses the golangci-lint on the PATH if it is the pinned version, and otherwise installs that into bin/.
lint:
	@unformatted=$$("$$($(GO) env GOROOT)/bin/gofmt" -l .) || exit; \
	if [ -n "$$unformatted" ]; then echo "run gofmt -w on:" $$unformatted >&2; exit 1; fi
	@PATH="$(CURDIR)/bin:$$PATH"; set -e; export GOFLAGS="$$($(GO) env GOFLAGS) -pgo=off"; \
	if ! golangci-lint version 2>/dev/null | grep -qF "version $(LINT_VERSION) "; then \
		GOBIN="$(CURDIR)/bin" $(GO) install $(LINT_PACKAGE); hash -r; \
	fi; \
	golangci-lint run --allow-parallel-runners ./...; \
	(cd tools/asmgen; golangci-lint run --allow-parallel-runners ./...); \
	(cd bench; GOOS=linux golangci-lint run --allow-parallel-runners ./...)

# Needs g++ and librecast-dev. BENCH chooses trials and flags, and SIZE the town: see bench/README.md.
bench:
	@$(MAKE) -s --no-print-directory -C bench
	@$(MAKE) -s --no-print-directory build
	@bin/bench/bench $(if $(SIZE),--size $(SIZE)) $(BENCH)

# Checks the viewer's code with the versions in package-lock.json. Needs npm. "npx prettier --write internal/serve/viewer/app" formats it.
lint-js: node_modules/.package-lock.json
	npm run --silent lint

node_modules/.package-lock.json: package-lock.json
	npm ci --include=dev --ignore-scripts --no-audit --no-fund

# Builds the example, walks from the gate of the yard to the top of the house, and draws the navmesh.
demo: build
	$(NAVWATCH_BIN) build
	$(NAVWATCH_BIN) query path --from 0,0,16 --to -13,6,-12
	@mkdir -p out
	$(NAVWATCH_BIN) export -o out/navmesh.png

# Archives and their checksums. VERSION names them, in place of what git describes.
dist:
	$(GO) run ./tools/release -o "$(DIST)" -version "$(VERSION)" $(DIST_TARGETS)

# Writes the AVX2 assembly. The generator is a module of its own, so that nothing else depends on avo.
generate:
	$(GO) build -C tools/asmgen -o "$(CURDIR)/bin/asmgen$(EXE)" .
	bin/asmgen$(EXE) -pkg kernel -out voxelize/internal/kernel/avx2_amd64.s
	bin/asmgen$(EXE) -pkg obj -out internal/format/obj/avx2_amd64.s

# Two roads and a pond across the town, and a query for each pair of points. Every fourth has unequal costs.
PGO_VOLUME = [[volume]]\narea = "%s"\nshape = "box"\ncenter = [%s, 0, %s]\nsize = [%s, 400, %s]\n
PGO_VOLUMES = pond 60 60 40 40  road 0 -50 600 6  road -80 0 6 600
PGO_PATHS = { printf "{\"op\":\"path\",\"from\":[%s,%s,%s],\"to\":[%s,%s,%s],\"costs\":%s}\n", $$1, $$2, $$3, $$4, $$5, $$6, \
	NR % 4 ? "null" : "{\"road\":0.5,\"pond\":10}" }

# Records the profile by which the compiler optimises the program. Run it when the hot code has changed.
pgo:
	$(GO) build -pgo=off -trimpath -o $(NAVWATCH_BIN) ./cmd/navwatch
	rm -rf out/pgo
	$(GO) run -C bench ./worldgen -size 512 -formats obj -o "$(CURDIR)/out/pgo"
	cd out/pgo && ../../$(NAVWATCH_BIN) init world.obj && for run in 1 2 3 4 5 6 7 8 9 10; do \
		../../$(NAVWATCH_BIN) build --full --cpuprofile $$run.prof || exit; \
	done && ../../$(NAVWATCH_BIN) build --full --method bsp --cpuprofile bsp.prof
	cd out/pgo && printf '\n$(PGO_VOLUME)' $(PGO_VOLUMES) >> manifest.toml && ../../$(NAVWATCH_BIN) build && \
		for run in $$(seq 20); do cat pairs.txt; done | awk '$(PGO_PATHS)' | \
		../../$(NAVWATCH_BIN) query batch --cpuprofile paths.prof > answers.jsonl && \
		! grep -m 1 '"error"' answers.jsonl
	$(GO) tool pprof -proto -output cmd/navwatch/default.pgo $(NAVWATCH_BIN) out/pgo/*.prof

# Go fuzzes one target at a time.
fuzz:
	@set -e; for package in $$($(GO) list ./...); do \
		tests=$$($(GO) test -list '^Fuzz' $$package); \
		for target in $$(echo "$$tests" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			$(GO) test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 1s $$package; \
		done; \
	done

clean:
	rm -rf bin dist out .navwatch
