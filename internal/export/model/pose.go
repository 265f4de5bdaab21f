package model

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

// pose is a transform as a glTF node holds it. A mirror is a negative scale, for which readers turn the winding over.
type pose struct {
	Translation geom.Vec   `json:"translation"`
	Rotation    [4]float64 `json:"rotation"`
	Scale       geom.Vec   `json:"scale"`
}

// maxShear lets through rotations that were stored as 32-bit floats, and so are square only to a few parts in 10^7.
const maxShear = 1e-6

// poseOf fails for a transform that shears or flattens, or whose scale a 32-bit float would not hold.
func poseOf(t mesh.Transform) (p pose, ok bool) {
	p.Translation = t.Offset
	var axes [3]geom.Vec
	for i := range axes {
		axis := geom.Vec{t.Rows[0][i], t.Rows[1][i], t.Rows[2][i]}
		if p.Scale[i] = axis.Length(); p.Scale[i] < 1e-12 || p.Scale[i] > 1e12 {
			return p, false
		}
		if i == 0 && t.Mirrors() {
			p.Scale[i] = -p.Scale[i]
		}
		axes[i] = axis.Scale(1 / p.Scale[i])
	}
	for i := range axes {
		if math.Abs(axes[i].Dot(axes[(i+1)%3])) > maxShear {
			return p, false
		}
	}
	p.Rotation = quaternion(axes[0], axes[1], axes[2])
	return p, true
}

// quaternion returns the x, y, z and w of the rotation that takes the unit axes to these.
func quaternion(x, y, z geom.Vec) [4]float64 {
	// Each row is a multiple of the answer, and the one with the greatest diagonal entry is the farthest from zero.
	rows := [4][4]float64{
		{1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]},
		{x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
		{x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
		{y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
	}
	best := 0
	for i := range rows {
		if rows[i][i] > rows[best][best] {
			best = i
		}
	}
	q := rows[best]
	length := math.Hypot(math.Hypot(q[0], q[1]), math.Hypot(q[2], q[3]))
	return [4]float64{q[0] / length, q[1] / length, q[2] / length, q[3] / length}
}
