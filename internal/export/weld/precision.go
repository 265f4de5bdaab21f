package weld

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
)

// Reach returns the largest coordinate of a box, which is 0 if it is empty.
func Reach(box geom.Box) float64 {
	return max(0, -slices.Min(box.Min[:]), slices.Max(box.Max[:]))
}

// FloatStep returns the distance between float32 values at a coordinate that is not negative.
func FloatStep(reach float64) float64 {
	return float64(math.Nextafter32(float32(reach), float32(math.Inf(1))) - float32(reach))
}

// Precision tells when 32-bit floats are too coarse for an export, and which origin would help. Box is around the export.
// It and Origin are in the internal frame, from the world's origin.
type Precision struct {
	Box    geom.Box
	Origin geom.Vec
	// Frame is the frame in which the user writes an origin.
	Frame     geom.Frame
	VoxelSize float64
}

func (p Precision) reach() float64 {
	return Reach(geom.Box{Min: p.Box.Min.Sub(p.Origin), Max: p.Box.Max.Sub(p.Origin)})
}

func (p Precision) coarse() bool { return FloatStep(p.reach()) > p.VoxelSize/64 }

// Check refuses coordinates that would overflow.
func (p Precision) Check() error {
	if reach := p.reach(); reach > math.MaxFloat32/2 {
		return diag.New("too_far", "the export reaches %.3g units from its origin, which 32-bit floats cannot hold; "+
			"correct the origin or the level", reach)
	}
	return nil
}

// Warnings returns a warning with this code if the floats are coarser than 1/64 voxel.
func (p Precision) Warnings(code string) []diag.Diagnostic {
	if !p.coarse() {
		return nil
	}
	centered := p
	centered.Origin = roundCenter(p.Box)
	var numbers []string
	for _, value := range p.Frame.Out(centered.Origin) {
		numbers = append(numbers, strconv.FormatFloat(value+0, 'f', -1, 64))
	}
	remedy := fmt.Sprintf("use --origin %s, or origin = [%s] in the [[export]]", strings.Join(numbers, ","), strings.Join(numbers, ", "))
	if centered.coarse() {
		remedy = "it is too large for any one origin, so export a part of it by setting bounds, or else " + remedy
	}
	return []diag.Diagnostic{*diag.New(code, "the export reaches %.0f units from its origin, where 32-bit floats move in "+
		"steps of %.2g, so small polygons may be distorted; %s", p.reach(), FloatStep(p.reach()), remedy)}
}

// roundCenter returns a point with few digits, within a twentieth of the box's diagonal of its centre along each axis.
func roundCenter(box geom.Box) geom.Vec {
	step := 1.0
	for step*100 <= box.Max.Sub(box.Min).Length() && step < 1e30 {
		step *= 10
	}
	center := box.Min.Add(box.Max).Scale(0.5)
	for axis := range center {
		center[axis] = math.Round(center[axis]/step) * step
	}
	return center
}
