// `audit`: loads a tile set with Detour and counts what is wrong with the result.
// Findings are data, not failures: the exit status is zero whenever the file loads.
//
// Areas are measured in XZ. Components follow links between ground polygons only. An unlinked portal edge has no
// link although a polygon of the next tile touches it; a partly linked one has links but misses such a polygon.
#include <algorithm>
#include <cstdio>
#include <numeric>

#include "audit_geometry.h"
#include "commands.h"
#include "tile_set.h"

namespace {

bool isGround(const dtPoly& polygon) { return polygon.getType() != DT_POLYTYPE_OFFMESH_CONNECTION; }

std::vector<dtLink> linksOf(const dtMeshTile& tile, const dtPoly& polygon) {
    std::vector<dtLink> links;
    for (unsigned i = polygon.firstLink; i != DT_NULL_LINK; i = tile.links[i].next) links.push_back(tile.links[i]);
    return links;
}

class DisjointSets {
public:
    explicit DisjointSets(size_t size = 0) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

    size_t root(size_t i) {
        while (parent_[i] != i) i = parent_[i] = parent_[parent_[i]];
        return i;
    }

    void join(size_t a, size_t b) {
        const size_t kept = root(a);
        parent_[root(b)] = kept;
    }

private:
    std::vector<size_t> parent_;
};

class Audit {
public:
    explicit Audit(const dtNavMesh& mesh) : mesh_(mesh), firstNumber_(mesh.getMaxTiles()) {
        size_t count = 0;
        for (int slot = 0; slot < mesh.getMaxTiles(); ++slot) {
            const dtMeshTile* tile = mesh.getTile(slot);
            if (!tile->header) continue;
            tiles_.push_back(tile);
            firstNumber_[slot] = count;
            count += tile->header->polyCount;
        }
        islands_ = DisjointSets(count);
        for (const dtMeshTile* tile : tiles_)
            for (int p = 0; p < tile->header->polyCount; ++p) inspect(*tile, p);
    }

    void print() {
        std::vector<double> islandArea(ground_.size() + offMesh_);
        long components = 0;
        double total = 0, largest = 0;
        for (const auto& [number, area] : ground_) {
            const size_t root = islands_.root(number);
            components += root == number;
            total += area;
            largest = std::max(largest, islandArea[root] += area);
        }
        std::printf(R"({"tiles":%zu,"polygons":%zu,"links":%ld,"off_mesh_connections":%ld,"off_mesh_unattached":%ld,)",
                    tiles_.size(), ground_.size(), links_, offMesh_, offMeshUnattached_);
        std::printf(R"("components":%ld,"largest_component_area":%.3f,"total_area":%.3f,)", components, largest, total);
        std::printf(R"("one_way_links":%ld,"non_convex_polygons":%ld,"degenerate_polygons":%ld,)", oneWay_, nonConvex_,
                    degenerate_);
        std::printf(R"("wrongly_wound_polygons":%ld,"flagless_polygons":%ld,)", wronglyWound_, flagless_);
        std::printf(R"("portal_edges":%ld,"unlinked_portal_edges":%ld,"partly_linked_portal_edges":%ld})" "\n",
                    portals_, unlinkedPortals_, partlyLinkedPortals_);
    }

private:
    // Numbers the polygons of all tiles consecutively.
    size_t numberOf(dtPolyRef ref) const {
        return firstNumber_[mesh_.decodePolyIdTile(ref)] + mesh_.decodePolyIdPoly(ref);
    }

    void inspect(const dtMeshTile& tile, int index) {
        const dtPoly& polygon = tile.polys[index];
        const dtPolyRef ref = mesh_.getPolyRefBase(&tile) | dtPolyRef(index);
        const std::vector<dtLink> links = linksOf(tile, polygon);
        links_ += links.size();
        flagless_ += polygon.flags == 0;
        if (!isGround(polygon)) {
            ++offMesh_;
            offMeshUnattached_ += links.size() < 2;
            return;
        }
        const Shape shape = measureShape(tile, polygon);
        ground_.emplace_back(numberOf(ref), shape.area);
        degenerate_ += shape.degenerate;
        nonConvex_ += shape.nonConvex;
        wronglyWound_ += shape.wronglyWound;
        for (const dtLink& link : links) inspectLink(ref, link.ref);
        for (int edge = 0; edge < polygon.vertCount; ++edge)
            if (polygon.neis[edge] & DT_EXT_LINK) inspectPortal(tile, polygon, edge, links);
    }

    void inspectLink(dtPolyRef from, dtPolyRef to) {
        const dtMeshTile* tile;
        const dtPoly* polygon;
        mesh_.getTileAndPolyByRefUnsafe(to, &tile, &polygon);
        if (!isGround(*polygon)) return;
        islands_.join(numberOf(from), numberOf(to));
        const std::vector<dtLink> back = linksOf(*tile, *polygon);
        oneWay_ += std::none_of(back.begin(), back.end(), [&](const dtLink& link) { return link.ref == from; });
    }

    void inspectPortal(const dtMeshTile& tile, const dtPoly& polygon, int edge, const std::vector<dtLink>& links) {
        ++portals_;
        std::vector<dtPolyRef> linked;
        for (const dtLink& link : links)
            if (link.edge == edge) linked.push_back(link.ref);
        for (const dtPolyRef neighbour : polygonsTouching(mesh_, tile, polygon, edge, linked)) {
            if (std::find(linked.begin(), linked.end(), neighbour) != linked.end()) continue;
            ++(linked.empty() ? unlinkedPortals_ : partlyLinkedPortals_);
            return;
        }
    }

    const dtNavMesh& mesh_;
    std::vector<const dtMeshTile*> tiles_;
    std::vector<size_t> firstNumber_;                // per tile slot
    std::vector<std::pair<size_t, double>> ground_;  // number and area of each ground polygon
    DisjointSets islands_;
    long links_ = 0, offMesh_ = 0, offMeshUnattached_ = 0, oneWay_ = 0;
    long nonConvex_ = 0, degenerate_ = 0, wronglyWound_ = 0, flagless_ = 0;
    long portals_ = 0, unlinkedPortals_ = 0, partlyLinkedPortals_ = 0;
};

}  // namespace

void runAudit(Arguments& args) {
    const auto mesh = loadTileSet(args.file());
    Audit audit(*mesh);
    audit.print();
}
