package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// round keeps the digits of a length that the grid can tell, give or take its rounding.
func (q *request) round(length float64) float64 {
	scale := math.Pow10(max(0, int(math.Floor(-math.Log10(4*q.grid.Unit())))))
	return math.Round(length*scale)/scale + 0
}

// length converts from grid units.
func (q *request) length(units float64) float64 { return q.round(units * q.grid.Unit()) }

func (s *tileContext) position(p geom.Vec) [3]float64 {
	return s.frame.Out(p.Add(s.corner()).Scale(s.grid.Unit()))
}

func (q *request) roundPoint(p [3]float64) *[3]float64 {
	return &[3]float64{q.round(p[0]), q.round(p[1]), q.round(p[2])}
}

func show(x float64) string { return strconv.FormatFloat(x, 'g', 7, 64) }

func (s *tileContext) finding(cause Cause, c scene.Origin, where geom.Vec, format string, args ...any) Finding {
	return Finding{
		Cause: cause, Message: fmt.Sprintf(format, args...), Object: c.Object, File: c.FileName(), Line: c.Line, Where: s.roundPoint(s.position(where)),
	}
}

func (f Finding) measured(value, limit float64) Finding {
	f.Value, f.Limit = &value, &limit
	return f
}

// describe puts a blocker into words for someone at a point.
func (s *tileContext) describe(h blocker, from geom.Vec) (f Finding) {
	c, size, a := s.ownerOf(h.triangle), s.length(math.Abs(h.size)), s.agent
	distance := s.length(geom.DistanceXZ(h.at, from))
	away := ""
	if distance > 0 {
		away = ", " + show(distance) + " away"
	}
	if s.clipper.IsBarrier(s.unfilled(h.triangle)) {
		h.cause = Slope // of which an obstacle's face is a case
	}
	switch h.cause {
	case Headroom:
		f = s.finding(Headroom, c, h.at, "headroom %s under %s%s; the agent needs %s", show(size), c, away, show(a.Height)).measured(size, a.Height)
	case Step:
		f = s.finding(Step, c, h.at, "a step of %s at the edge of %s%s; the agent takes %s", show(size), c, away, show(a.MaxStep)).measured(size, a.MaxStep)
	case Slope:
		f = s.describeFace(h, c, away)
	case Foothold:
		narrowest := s.length(float64(surface.NarrowestFoothold(&s.Settings)) + surface.Flush/2) // which allows for rounding
		f = s.finding(Foothold, c, h.at, "a tread of %s%s is too narrow for a foothold, which is %s across", c, away, show(narrowest))
	case Wall:
		f = s.finding(Wall, c, h.at, "a wall of %s%s; the agent's radius is %s", c, away, show(a.Radius)).measured(distance, a.Radius)
	default:
		drop := "with nothing below"
		if !math.IsInf(size, 0) {
			drop = "over a drop of " + show(size)
		}
		if width, isGap := s.gapBeyond(h); isGap {
			drop = fmt.Sprintf("at a gap of %s, wider than the max_gap of %s", show(s.length(width)), show(a.MaxGap))
		}
		if brush, _, cut := s.cutBeside(h.at); cut {
			drop += ", cut by " + brush.String()
		}
		f = s.finding(Ledge, c, h.at, "a ledge of %s %s%s; the agent's radius is %s", c, drop, away, show(a.Radius)).measured(distance, a.Radius)
	}
	f.Distance = distance
	if distance > 0 && (h.cause == Headroom || h.cause == Step) {
		f.Message += ", and its radius is " + show(a.Radius)
	} else if distance > 0 && (h.cause == Slope || h.cause == Foothold) {
		f.Message += "; the agent's radius is " + show(a.Radius)
	}
	if distance > a.Radius {
		f.Message += s.byMethod(", to which voxel_size and optimise_threshold add a little", ", to which optimise_threshold adds a little")
	}
	if h.cause == Headroom && size >= a.Height || h.cause == Step && size <= a.MaxStep {
		f.Message += s.byMethod("; that is too close for voxels of "+show(a.VoxelSize)+" to tell",
			"; that is within the method's tolerance of "+show(a.VoxelSize/20))
	}
	return f
}

// describeFace says why a face is not ground.
func (s *tileContext) describeFace(h blocker, c scene.Origin, away string) Finding {
	degrees, limit, isGround := math.Round(10*s.degrees(h.triangle))/10, s.agent.MaxSlope, true
	if object, index := s.sourceOf(h.triangle); object != nil {
		run := object.SurfaceOf(index)
		isGround = run.Ground
		if run.OwnSlope {
			limit = run.MaxSlope
		}
		if run.TwoSided && degrees > 90 {
			degrees = math.Round(10*(180-degrees)) / 10
		}
	}
	switch {
	case !isGround:
		return s.finding(Obstacle, c, h.at, "%s%s has the role of an obstacle, so it is never walked on", c, away)
	case degrees > 90:
		return s.finding(Slope, c, h.at, "the face of %s%s points down; flip it, or set two_sided", c, away).measured(degrees, limit)
	}
	return s.finding(Slope, c, h.at, "a slope of %s° on %s%s; the most is %s°", show(degrees), c, away, show(limit)).measured(degrees, limit)
}

func (s *tileContext) insideSolid(c scene.Origin, p geom.Vec) Finding {
	if c.Line > 0 {
		return s.finding(InsideSolid, c, p, "inside %s", c)
	}
	return s.finding(InsideSolid, c, p, `inside the solid %s; if that is hollow, give it solid = "off"`, c)
}

func (s *tileContext) blocked(volume *scene.Origin, under scene.Origin, p geom.Vec) Finding {
	if volume == nil {
		return s.finding(Obstacle, under, p, "%s has the area %q", under, manifest.AreaBlocked)
	}
	return s.finding(Volume, *volume, p, "in %s, whose area is %q", *volume, manifest.AreaBlocked)
}

func (s *tileContext) smallIsland(size float64, c scene.Origin, p geom.Vec) Finding {
	area, _ := strconv.ParseFloat(strconv.FormatFloat(size*s.grid.Unit()*s.grid.Unit(), 'g', 3, 64), 64)
	return s.finding(SmallIsland, c, p, "an island of area %s on %s; min_island_area is %s", show(area), c, show(s.agent.MinIslandArea)).
		measured(area, s.agent.MinIslandArea)
}

func (s *tileContext) tooRough(c scene.Origin, p geom.Vec) Finding {
	return s.finding(Step, c, p, "the steps of %s are too close together here %s; lower voxel_size", c,
		s.byMethod("for voxels of "+show(s.agent.VoxelSize), "for the method's tolerance of "+show(s.agent.VoxelSize/20)))
}

func (s *tileContext) byMethod(voxels, bsp string) string {
	if s.Method == tile.BSP {
		return bsp
	}
	return voxels
}

func (s *tileContext) noGeometry(surfaces []hit, p geom.Vec) Finding {
	if brush, lost, cut := s.cutBetween(p, p[1]-float64(s.Height), p[1]+float64(s.Step)+surface.Flush); cut {
		return s.finding(NoGeometry, brush, p, "no geometry to stand on; %s has cut away %s", brush, lost)
	}
	if len(surfaces) == 0 {
		return s.finding(NoGeometry, scene.Origin{}, p, "no geometry above or below")
	}
	nearest := slices.MinFunc(surfaces, func(a, b hit) int { return cmp.Compare(math.Abs(a.height-p[1]), math.Abs(b.height-p[1])) })
	way, c := "below", s.ownerOf(nearest.triangle)
	if nearest.height > p[1] {
		way = "above"
	}
	return s.finding(NoGeometry, c, geom.Vec{p[0], nearest.height, p[2]}, "no geometry to stand on; the nearest is %s, %s %s",
		c, show(s.length(math.Abs(nearest.height-p[1]))), way)
}

func (q *request) beyondBounds(axis int, value, limit float64) Finding {
	return Finding{
		Cause: OutOfBounds, File: q.manifest.Path,
		Message: fmt.Sprintf("%c is %s, and the manifest's bounds end at %s", "xyz"[axis], show(q.round(value)), show(limit)),
	}.measured(q.round(value), limit)
}
