// Geometric tests on the ground polygons of a loaded mesh.
#pragma once

#include <DetourNavMesh.h>

#include <vector>

// A polygon's shape, seen from above.
struct Shape {
    double area;
    bool degenerate;    // no area, or an edge of no length
    bool nonConvex;
    bool wronglyWound;  // its normal points down
};

Shape measureShape(const dtMeshTile& tile, const dtPoly& polygon);

// The polygons across a portal edge that run along it within the climb height, whether or
// not their own edge is marked as a portal. Independent of the links Detour made.
std::vector<dtPolyRef> polygonsTouching(const dtNavMesh& mesh, const dtMeshTile& tile, const dtPoly& polygon, int edge,
                                        const std::vector<dtPolyRef>& linked);
