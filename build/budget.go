package build

import (
	"navwatch/internal/base/diag"
	"navwatch/internal/config/bytesize"
	"navwatch/tiling/tracker"
)

// DefaultMemory is the budget if [Options] give none. It is the same on every machine, and so are the warnings.
const DefaultMemory = 2_000_000_000

const (
	// navmeshFactor is how many bytes of memory each byte of a stored tile takes, decoded, stitched and committed.
	navmeshFactor = 12
	// readingFactor is how much more a file takes while it is read and binned than afterwards.
	readingFactor = 1.5

	codeOverBudget = "over_budget"
	spillSuffix    = ".spill"
)

// geometryBytes returns the part of a budget that is for geometry, beside a navmesh. A third is for the collector.
func geometryBytes(budget, navmesh int64) int64 {
	if budget <= 0 {
		budget = DefaultMemory
	}
	return max(budget/3*2-navmesh, budget/6, 1)
}

// limitGeometry sets the tracker's budget, given the bytes of the encoded tiles.
func (s *session) limitGeometry(tileBytes int64) {
	s.tracker.Limit(tracker.Budget{Bytes: geometryBytes(s.Memory, navmeshFactor*tileBytes), Spill: s.store + spillSuffix})
}

// releaseGeometry makes room for stitching once no tile's input is left to fill, and returns the heaviest file.
func (s *session) releaseGeometry(c *cache) tracker.Weight {
	tileBytes := s.db.UsedBytes()   // tiles that are being replaced count too, which errs on the safe side
	if s.Full && len(c.fresh) > 0 { // they are the same tiles again
		tileBytes = 0
	}
	for _, fresh := range c.fresh {
		tileBytes += int64(len(fresh.Bytes))
	}
	s.limitGeometry(tileBytes)
	defer s.tracker.Release()
	return s.tracker.Heaviest()
}

// checkBudget warns if a file or the next generation is over the budget, whatever the store held before.
func (s *session) checkBudget(heaviest tracker.Weight, meshes map[string]*meshState) (warnings []diag.Diagnostic) {
	budget := bytesize.Format(s.Memory)
	if needs := int64(readingFactor * float64(heaviest.Bytes)); needs > s.Memory {
		warnings = append(warnings, *diag.New(codeOverBudget, "a file is read whole, and this one takes about %s of memory, "+
			"which is over the budget of %s; split it into several files, or raise --memory", bytesize.Format(needs), budget).In(heaviest.File, 0))
	}
	var needs int64
	for _, m := range meshes {
		needs += navmeshFactor * int64(m.tileBytes)
	}
	if needs > s.Memory {
		warnings = append(warnings, *diag.New(codeOverBudget, "the navmesh is stitched whole, and takes about %s of memory, "+
			"which is over the budget of %s; raise --memory", bytesize.Format(needs), budget))
	}
	return warnings
}
