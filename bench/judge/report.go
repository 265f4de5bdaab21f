package main

import (
	"math"
	"slices"

	"navwatch/bench/internal/geom"
)

const maxExamples = 10

// report is the judge's output.
type report struct {
	// Shares of the navmesh's area. A sample counts under the first of the four
	// defects that it has, so they add up to Unsafe.
	Unsafe     float64 `json:"unsafe_pct"`
	NoGround   float64 `json:"no_ground_pct"`
	NoHeadroom float64 `json:"no_headroom_pct"`
	InWall     float64 `json:"in_wall_pct"`
	OverLedge  float64 `json:"over_ledge_pct"`

	// Shares of the navmesh's area that do not count towards Unsafe. TooSteep
	// means that the point and most of its footprint are beyond the slope limit.
	InsideSolid float64 `json:"inside_solid_pct"`
	TooSteep    float64 `json:"too_steep_pct"`
	Overlap     float64 `json:"overlap_pct"`

	// Coverage is the share of StandableArea, the ground where the agent clearly
	// can stand, that has navmesh. It is 100 when there is no such ground.
	Coverage      float64 `json:"coverage_pct"`
	StandableArea float64 `json:"standable_area"`

	// HeightError leaves out samples with no surface within the agent's height.
	HeightError struct {
		P50 float64 `json:"p50"`
		P99 float64 `json:"p99"`
		Max float64 `json:"max"`
	} `json:"height_error"`

	Triangles  int     `json:"triangles"`
	Area       float64 `json:"area"`
	Sliver     float64 `json:"sliver_pct"` // of Triangles
	Degenerate int     `json:"degenerate"`

	NavSamples       int                     `json:"navmesh_samples"`
	StandableSamples int                     `json:"standable_samples"`
	Settings         settings                `json:"settings"`
	Examples         map[string][]geom.Point `json:"examples"`
}

func newReport(t *trial) *report {
	r := &report{
		Settings: t.settings, Examples: map[string][]geom.Point{},
		Triangles: len(t.nav.mesh.Faces), Area: round(t.navArea), NavSamples: len(t.navSamples),
	}
	r.addSafety(t.navSamples)
	r.addHeightError(t.navSamples)
	r.addCoverage(t)
	slivers, degenerate := badShapes(t.nav.mesh)
	r.Sliver, r.Degenerate = percent(len(slivers), r.Triangles), len(degenerate)
	r.addExamples("sliver", slivers)
	r.addExamples("degenerate", degenerate)
	return r
}

func (r *report) addSafety(samples []navSample) {
	unsafe := 0
	collect := func(name string, has func(navSample) bool) int {
		var points []geom.Vec
		for _, s := range samples {
			if has(s) {
				points = append(points, s.at)
			}
		}
		r.addExamples(name, points)
		return len(points)
	}
	share := func(name string, f defect) float64 {
		n := collect(name, func(s navSample) bool { return s.defect == f })
		unsafe += n
		return percent(n, len(samples))
	}
	r.NoGround = share("no_ground", noGround)
	r.NoHeadroom = share("no_headroom", noHeadroom)
	r.InWall = share("in_wall", inWall)
	r.OverLedge = share("over_ledge", overLedge)
	r.Unsafe = percent(unsafe, len(samples))
	r.InsideSolid = percent(collect("inside_solid", func(s navSample) bool { return s.insideSolid }), len(samples))
	r.TooSteep = percent(collect("too_steep", func(s navSample) bool { return s.tooSteep }), len(samples))
	r.Overlap = percent(collect("overlap", func(s navSample) bool { return s.overlap }), len(samples))
}

func (r *report) addHeightError(samples []navSample) {
	var sorted []float64
	for _, s := range samples {
		if !math.IsNaN(s.heightError) {
			sorted = append(sorted, s.heightError)
		}
	}
	if len(sorted) == 0 {
		return
	}
	slices.Sort(sorted)
	quantile := func(q float64) float64 { return round(sorted[int(q*float64(len(sorted)-1))]) }
	r.HeightError.P50, r.HeightError.P99, r.HeightError.Max = quantile(0.5), quantile(0.99), quantile(1)
}

func (r *report) addCoverage(t *trial) {
	var missed []geom.Vec
	for _, s := range t.groundSamples {
		if s.standable {
			r.StandableSamples++
			if !s.covered {
				missed = append(missed, s.at)
			}
		}
	}
	r.Coverage = round(100 - percent(len(missed), r.StandableSamples))
	r.StandableArea = round(t.groundArea * float64(r.StandableSamples) / float64(t.Samples))
	r.addExamples("missed", missed)
}

// addExamples picks points from all along the list, not from one corner of it.
func (r *report) addExamples(name string, points []geom.Vec) {
	examples := make([]geom.Point, min(len(points), maxExamples))
	for i := range examples {
		p := points[i*len(points)/len(examples)]
		examples[i] = geom.V(round(p.X), round(p.Y), round(p.Z)).Point()
	}
	r.Examples[name] = examples
}

func percent(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return round(100 * float64(part) / float64(whole))
}

func round(v float64) float64 { return math.Round(v*1e4) / 1e4 }

const (
	sliverAngle    = 5 * math.Pi / 180
	degenerateArea = 1e-8 // square metres
)
