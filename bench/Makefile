# Builds the benchmark's programs. "make bench" in the folder above runs them.
GO ?= go
OUT := ../bin/bench
RECAST_HEADERS := /usr/include/recastnavigation

.PHONY: tools needs

tools: $(OUT)/recast-peer
	@$(GO) build -buildvcs=false -o $(OUT)/ . ./worldgen ./judge
	@$(GO) -C .. build -buildvcs=false -o bin/bench/ ./tools/timeobstacles ./tools/walkcrowd

needs:
	@command -v $(GO) >/dev/null || { echo "the benchmark needs Go: see https://go.dev/dl" >&2; exit 1; }
	@command -v $(CXX) >/dev/null || { echo "the benchmark needs $(CXX): run apt-get install g++" >&2; exit 1; }
	@test -f $(RECAST_HEADERS)/Recast.h || { echo "the benchmark needs Recast: run apt-get install librecast-dev" >&2; exit 1; }

$(OUT)/recast-peer: Makefile $(wildcard recast-peer/* $(RECAST_HEADERS)/*.h) | needs
	@echo "compiling recast-peer" >&2
	@mkdir -p $(OUT)
	@$(CXX) -std=c++17 -O3 -Wall -Wextra -pthread -isystem $(RECAST_HEADERS) recast-peer/*.cpp -lRecast -lDetour -lDetourCrowd -lDetourTileCache -o $@
