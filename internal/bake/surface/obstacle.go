package surface

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// An obstacle blocks the floor that it rises from, however low it is, and so does an open sheet that lies [Flush] with the
// floor. A solid obstacle whose top is flush with a floor only carries that floor.

// BarrierHeight returns how far over a floor of some slope a face must be for either method to be sure to find it in the way.
func BarrierHeight(s *tile.Settings, slope float64) float64 {
	doubt := float64(max(s.HeightTolerance, geom.Voxel/2)) + float64(1.5*geom.Voxel*slope)
	return min(float64(s.Step)+doubt, float64(SolidProbe(s)))
}
