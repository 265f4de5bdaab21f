// Package diff says how two navmeshes differ as ground, whatever their polygons, tiles or voxels.
//
// Each detail triangle of one navmesh is clipped by the other's triangles at about its height, which leaves the ground
// that only the first has.
//
// Two builds of one level never agree exactly about a wall, so such ground counts only around a core: a part
// that is further than a tolerance from all of the other's. The same clipping says which components share ground, and
// so which ways between them are lost or new.
package diff

import (
	"cmp"
	"context"
	"math"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// defaultTolerance covers how far apart two builds may put a wall: up to a voxel of simplifying on the one side, and a
// fifth to a half of one on the other. It stays below the radius if it can, or a thin wall would leave no core.
func defaultTolerance(voxel, radius float64) float64 {
	return max(1.2*voxel, min(1.5*voxel, 0.75*radius))
}

// mostToleranceVoxels bounds the work, which grows with the faces within the tolerance of each.
const mostToleranceVoxels = 32

// Change is a kind of difference.
type Change string

// The changes.
const (
	Lost      Change = "lost"
	Gained    Change = "gained"
	CutOff    Change = "cut_off"
	Joined    Change = "joined"
	Repainted Change = "repainted"
)

// Changes lists the kinds in the order of a report.
var Changes = []Change{CutOff, Lost, Gained, Joined, Repainted}

// Region is ground with one change. Areas are seen from above, and positions in the frame of the newer navmesh.
type Region struct {
	Change Change  `json:"change"`
	Area   float64 `json:"area"`
	// At is a point on the region.
	At     [3]float64    `json:"at"`
	Bounds [2][3]float64 `json:"bounds"`
	// Way is the direction that ground which is cut off has lost, or that joined ground has won: "in", "out" or "both".
	Way     string `json:"way,omitempty"`
	patches []patch
}

// Agent is how one agent's navmesh has changed.
type Agent struct {
	Name string `json:"name"`
	// Status is "same", "changed", "added" or "removed".
	Status    string  `json:"status"`
	Tolerance float64 `json:"tolerance"`
	OldArea   float64 `json:"old_area"`
	NewArea   float64 `json:"new_area"`
	// Areas sums the regions' areas, for every kind of change.
	Areas map[Change]float64 `json:"areas"`
	// Regions are in the order of [Changes], and then largest first.
	Regions []Region `json:"regions"`
	// Links are no change of the ground, and so do not count towards the status.
	Links []LinkChange `json:"links,omitempty"`
	// world is the newer navmesh.
	world *tile.World
}

// Differs reports whether there is any change.
func (a *Agent) Differs() bool { return a.Status != "same" }

// Navmesh is one agent's navmesh, with the area below which its islands were dropped.
type Navmesh struct {
	*tile.World
	MinIslandArea float64
}

// Compare takes two navmeshes, of which one may be nil. A tolerance of 0 follows the larger voxel.
func Compare(ctx context.Context, before, after *Navmesh, tolerance float64) (*Agent, error) {
	a := &Agent{Status: "same", Areas: map[Change]float64{}, Regions: []Region{}}
	if before == nil {
		a.Status, before = "added", withoutGround(after)
	} else if after == nil {
		a.Status, after = "removed", withoutGround(before)
	}
	voxel := max(before.Grid.VoxelSize, after.Grid.VoxelSize)
	tolerance = cmp.Or(tolerance, defaultTolerance(voxel, after.Agent.Radius))
	if most := mostToleranceVoxels * voxel; tolerance > most {
		return nil, diag.New("usage", "the tolerance is %g, and the most for agent %q is %.4g; lower --tolerance", tolerance, after.Agent.Name, most)
	}
	a.Name, a.world, a.Tolerance = after.Agent.Name, after.World, tolerance

	// A cell must reach from a core to the edge of its patch.
	cellSide := max(2*tolerance, 3*voxel)
	old, err := a.addSide(ctx, newOverlay(before, after, tolerance), cellSide, Lost, CutOff)
	if err != nil {
		return nil, err
	}
	current, err := a.addSide(ctx, newOverlay(after, before, tolerance), cellSide, Gained, Joined)
	if err != nil {
		return nil, err
	}
	for _, group := range current.repainted.groups(cellSide) {
		if areaOf(group.patches) >= tolerance*tolerance {
			a.addRegion(Repainted, "", group.patches)
		}
	}
	a.OldArea, a.NewArea = old.area, current.area
	if a.Status == "same" { // both have the agent
		a.compareLinks(before.World, after.World)
	}
	a.finish()
	return a, nil
}

func withoutGround(n *Navmesh) *Navmesh {
	bare := *n.World
	bare.Tiles = nil
	return &Navmesh{World: &bare}
}

// addSide adds the ground and the ways that only the overlay's own world has.
func (a *Agent) addSide(ctx context.Context, o *overlay, cellSide float64, ground, ways Change) (*survey, error) {
	s, err := o.survey(ctx)
	if err != nil {
		return nil, err
	}
	for _, group := range s.alone.groups(cellSide) {
		if !o.isSpeck(group) {
			a.addRegion(ground, "", group.patches)
		}
	}
	partings := o.partings(s.shared)
	common, err := o.common(ctx, partings)
	for _, p := range partings {
		way := "both"
		if !p.out {
			way = "in"
		} else if !p.in {
			way = "out"
		}
		a.addRegion(ways, way, common[p.pairing])
	}
	return s, err
}

func (a *Agent) addRegion(change Change, way string, patches []patch) {
	if len(patches) == 0 {
		return
	}
	r := Region{Change: change, Way: way, Area: areaOf(patches), patches: patches}
	r.At = a.world.Frame.Out(geom.Mean(largest(patches)))
	box := a.world.Frame.BoxOut(boxOf(patches))
	r.Bounds = [2][3]float64{box.Min, box.Max}
	a.Regions = append(a.Regions, r)
}

// finish orders the regions, sums them, and drops the digits that are finer than the grid.
func (a *Agent) finish() {
	scale := math.Pow10(max(0, int(math.Ceil(-math.Log10(a.world.Grid.Unit())))))
	round := func(x float64) float64 { return math.Round(x*scale)/scale + 0 } // adding zero takes the sign off a negative one
	for i := range a.Regions {
		r := &a.Regions[i]
		a.Areas[r.Change] += r.Area
		r.Area = round(r.Area)
		for k := range 3 {
			r.At[k], r.Bounds[0][k], r.Bounds[1][k] = round(r.At[k]), round(r.Bounds[0][k]), round(r.Bounds[1][k])
		}
	}
	for i := range a.Links {
		for k, link := 0, &a.Links[i]; k < 3; k++ {
			link.From[k], link.To[k] = round(link.From[k]), round(link.To[k])
		}
	}
	for _, change := range Changes {
		a.Areas[change] = round(a.Areas[change])
	}
	a.OldArea, a.NewArea = round(a.OldArea), round(a.NewArea)
	a.Tolerance = math.Round(a.Tolerance*1e12) / 1e12
	slices.SortStableFunc(a.Regions, func(p, q Region) int {
		return cmp.Or(slices.Index(Changes, p.Change)-slices.Index(Changes, q.Change), cmp.Compare(q.Area, p.Area))
	})
	if len(a.Regions) > 0 && !a.Differs() {
		a.Status = "changed"
	}
}
