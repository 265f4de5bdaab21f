package build

import (
	"context"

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

// navmeshBytes returns about how much memory the stored navmeshes take, with the tiles that are new. Those that they replace
// count too, so it errs on the safe side.
func (r *run) navmeshBytes() int64 {
	bytes := r.db.UsedBytes()
	if r.Full && len(r.fresh) > 0 { // they are the same tiles again
		bytes = 0
	}
	for _, o := range r.fresh {
		bytes += int64(len(o.Bytes))
	}
	return navmeshFactor * bytes
}

func (r *run) limitLevel() {
	r.level.Limit(tracker.Budget{Bytes: geometryBytes(r.Memory, r.navmeshBytes()), Spill: r.store + spillSuffix})
}

// releaseLevel makes room for the commit once no job is left to fill, and warns of a file that is over the budget.
func (r *run) releaseLevel(context.Context) error {
	budget, heaviest := bytesize.Format(r.Memory), r.level.Heaviest()
	if needs := int64(readingFactor * float64(heaviest.Bytes)); needs > r.Memory {
		r.overBudget = append(r.overBudget, *diag.New(codeOverBudget, "a file is read whole, and this one takes about %s of memory, "+
			"which is over the budget of %s; split it into several files, or raise --memory", bytesize.Format(needs), budget).In(heaviest.File, 0))
	}
	r.limitLevel()
	r.level.Release()
	return nil
}

// weighNavmeshes warns if the next generation is over the budget, whatever the store held before.
func (r *run) weighNavmeshes(meshes map[string]*meshState) {
	var needs int64
	for _, state := range meshes {
		needs += navmeshFactor * int64(state.tileBytes)
	}
	if needs > r.Memory {
		r.overBudget = append(r.overBudget, *diag.New(codeOverBudget, "the navmesh is stitched whole, and takes about %s of memory, "+
			"which is over the budget of %s; raise --memory", bytesize.Format(needs), bytesize.Format(r.Memory)))
	}
}
