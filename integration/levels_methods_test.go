//go:build integration

package integration

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"navwatch/navmesh"
	"navwatch/store"
)

func TestRealLevelsHaveTheSameWaysByBothMethods(t *testing.T) {
	const pairs, mostDisagreements = 1000, 5
	methods := [2]string{"voxels", "bsp"}
	// A roof of zdm2 is reached by a passage exactly as wide as the agent, which the rules let a method open or close.
	isLeftOut := func(e indexEntry) bool { return e.isDraco() || path.Dir(e.File) == "zdm2" }
	for _, level := range slices.DeleteFunc(readIndex(t, "levels"), isLeftOut) {
		t.Run(path.Dir(level.File), func(t *testing.T) {
			var meshes [2]*navmesh.Mesh
			for i, method := range methods {
				m := buildInProcess(t, writeManifest(t, realFile(t, "levels", level.File), level.manifest(method)))
				meshes[i] = ok(navmesh.Load(ok(store.Open(m.Store)), ""))
			}
			// Half of the pairs are drawn on each navmesh, so ground that only one method has counts too.
			extents := [3]float64{2 * level.Radius, 2 * level.Radius, 2 * level.Radius}
			extents[meshes[0].UpAxis()] = level.Height / 2
			var disagreements []string
			for seed := range uint64(pairs) {
				from, _ := meshes[seed%2].Random(2 * seed)
				to, _ := meshes[seed%2].Random(2*seed + 1)
				hasWay := func(m *navmesh.Mesh) bool { return m.Path(from.Point, to.Point, extents).Status == navmesh.Complete }
				if byVoxels := hasWay(meshes[0]); byVoxels != hasWay(meshes[1]) {
					disagreements = append(disagreements, fmt.Sprintf("from %.2f to %.2f: voxels %v, bsp %v", from.Point, to.Point, byVoxels, !byVoxels))
				}
			}
			t.Logf("%d of %d pairs agree", pairs-len(disagreements), pairs)
			if len(disagreements) > mostDisagreements {
				t.Errorf("only one method finds a way:\n%s", strings.Join(disagreements, "\n"))
			}
		})
	}
}
