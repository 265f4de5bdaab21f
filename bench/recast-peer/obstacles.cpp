// `obstacles`: times DetourTileCache as it adds and moves an obstacle at each point of stdin.
#include <DetourCommon.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourTileCache.h>
#include <DetourTileCacheBuilder.h>

#include <cstdio>
#include <cstring>
#include <iostream>

#include "commands.h"
#include "meters.h"
#include "tile_builder.h"

namespace {

using Point = std::array<float, 3>;

void require(dtStatus status, const char* step) {
    if (dtStatusFailed(status)) throw std::runtime_error(std::string(step) + " failed");
}

// Layers stay uncompressed, which is the quickest that the cache can be.
struct Copier : dtTileCacheCompressor {
    int maxCompressedSize(const int size) override { return size; }
    dtStatus compress(const unsigned char* from, const int size, unsigned char* to, const int, int* written) override {
        std::memcpy(to, from, *written = size);
        return DT_SUCCESS;
    }
    dtStatus decompress(const unsigned char* from, const int size, unsigned char* to, const int room,
                        int* written) override {
        return compress(from, std::min(size, room), to, room, written);
    }
};

// Hands out one block from its start for each tile, as an engine would.
struct Arena : dtTileCacheAlloc {
    void reset() override { used = 0; }
    void* alloc(const size_t size) override {
        const size_t start = used;
        used += (size + 15) / 16 * 16;
        return used <= block.size() ? &block[start] : nullptr;
    }
    void free(void*) override {}

    std::vector<char> block = std::vector<char>(8 << 20);
    size_t used = 0;
};

struct Flagger : dtTileCacheMeshProcess {
    void process(dtNavMeshCreateParams* params, unsigned char*, unsigned short* flags) override {
        std::fill_n(flags, params->polyCount, 1);
    }
};

struct Layer {
    unsigned char* bytes;
    int size;
};

void appendLayers(std::vector<Layer>& all, Copier& copier, const rcHeightfieldLayerSet& set, TileCoord coord) {
    for (int i = 0; i < set.nlayers; ++i) {
        const rcHeightfieldLayer& layer = set.layers[i];
        dtTileCacheLayerHeader header{};
        header.magic = DT_TILECACHE_MAGIC;
        header.version = DT_TILECACHE_VERSION;
        header.tx = coord.x;
        header.ty = coord.z;
        header.tlayer = i;
        dtVcopy(header.bmin, layer.bmin);
        dtVcopy(header.bmax, layer.bmax);
        header.hmin = layer.hmin;
        header.hmax = layer.hmax;
        header.width = layer.width;
        header.height = layer.height;
        header.minx = layer.minx;
        header.maxx = layer.maxx;
        header.miny = layer.miny;
        header.maxy = layer.maxy;
        Layer& built = all.emplace_back();
        require(dtBuildTileCacheLayer(&copier, &header, layer.heights, layer.areas, layer.cons, &built.bytes, &built.size),
                "building a layer");
    }
}

class Level {
public:
    Level(const Scene& scene, const Settings& settings, int obstacles) : radius_(settings.agentRadius) {
        std::vector<Layer> layers;
        const auto areas = classifySlopes(scene, settings);
        for (const TileBin& bin : binTriangles(scene, settings, std::nullopt))
            appendLayers(layers, copier_, *buildLayers(scene, areas, bin, settings), bin.coord);

        const rcConfig& c = settings.recast;
        const int count = int(layers.size()), tileBits = int(dtIlog2(dtNextPow2(count)));
        const dtTileCacheParams params{{0, 0, 0},          c.cs,       c.ch,
                                       c.tileSize,         c.tileSize, settings.agentHeight,
                                       radius_,            settings.agentStep, c.maxSimplificationError,
                                       count,              2 * obstacles};
        const float side = float(settings.tileSize);
        const dtNavMeshParams meshParams{{0, 0, 0}, side, side, 1 << tileBits, 1 << (22 - tileBits)};
        require(cache_.init(&params, &arena_, &copier_, &flagger_), "making the cache");
        require(mesh_.init(&meshParams), "making the navmesh");
        for (const Layer& layer : layers) {
            dtCompressedTileRef ref;
            require(cache_.addTile(layer.bytes, layer.size, DT_COMPRESSEDTILE_FREE_DATA, &ref), "adding a layer");
            require(cache_.buildNavMeshTile(ref, &mesh_), "building a tile");
        }
    }

    // Puts the crate or the barrel of tools/timeobstacles in the place of `ref`, and rebuilds the tiles. The cache does
    // not grow an obstacle by the agent's radius, so that is done here.
    void put(dtObstacleRef& ref, int number, const Point& at) {
        if (ref) require(cache_.removeObstacle(ref), "removing an obstacle");
        const float reach = 0.5f + radius_;
        const float foot[3] = {at[0], at[1] - 0.5f, at[2]}, center[3] = {at[0], at[1] + 0.5f, at[2]};
        const float half[3] = {reach, 1, reach};
        require(number % 2 ? cache_.addObstacle(foot, reach, 2, &ref) : cache_.addBoxObstacle(center, half, number, &ref),
                "adding an obstacle");
        for (bool done = false; !done;) require(cache_.update(0, &mesh_, &done), "updating");
    }

private:
    Copier copier_;
    Arena arena_;
    Flagger flagger_;
    dtTileCache cache_;
    dtNavMesh mesh_;
    float radius_;
};

}  // namespace

void runObstacles(Arguments& args) {
    const Settings settings = readSettings(args);
    const int moves = int(args.number("--moves", 10, 1, 1000));
    std::vector<Point> points;
    for (Point p; std::cin >> p[0] >> p[1] >> p[2];) points.push_back(p);
    if (points.empty()) throw std::runtime_error("stdin has no points");
    Level level(readObj(args.file()), settings, int(points.size()));

    std::vector<dtObstacleRef> refs(points.size());
    const auto secondsEach = [&](int rounds) {
        const double start = processCpuSeconds();
        for (int round = 0; round < rounds; ++round)
            for (size_t i = 0; i < points.size(); ++i) {
                level.put(refs[i], int(i), points[i]);
                points[i][0] += 0.1f;
            }
        return (processCpuSeconds() - start) / double(rounds * points.size());
    };
    const double add = secondsEach(1), move = secondsEach(moves);
    std::printf(R"({"add":%.9f,"move":%.9f})" "\n", add, move);
}
