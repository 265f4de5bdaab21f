package manifest

import (
	"slices"

	"navwatch/internal/base/diag"
)

// Method names a way of building tiles.
type Method string

// The methods.
const (
	MethodVoxels Method = "voxels"
	MethodBSP    Method = "bsp" // works on the polygons themselves
)

var methods = []Method{MethodVoxels, MethodBSP}

// Check returns an error for a method that there is not.
func (m Method) Check() error {
	if !slices.Contains(methods, m) {
		return diag.New(codeBadValue, "there is no method %q; use %s", m, alternatives(methods))
	}
	return nil
}

// WithMethod returns the manifest as it would be if it named a method. The empty method changes nothing.
func (m *Manifest) WithMethod(method Method) *Manifest {
	if method == "" {
		return m
	}
	changed := *m
	changed.Agents = slices.Clone(m.Agents)
	if slices.ContainsFunc(m.Agents, func(a Agent) bool { return a.Method != method }) {
		changed.MethodOverride = method
	}
	for i := range changed.Agents {
		a := &changed.Agents[i]
		a.Method = method
		if !m.thresholdSet {
			a.OptimiseThreshold = a.defaultThreshold()
		}
	}
	return &changed
}

func (a Agent) defaultThreshold() float64 {
	if a.Method == MethodBSP {
		return a.VoxelSize / 20
	}
	return a.VoxelSize
}
