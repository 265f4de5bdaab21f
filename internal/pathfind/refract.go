package pathfind

import "math"

// refract returns the share of the segment from a to b at which a way between two points touches it most cheaply, given
// the costs before and after. Between the ends that is Snell's law. Within a unit of an end it is the end.
func refract(a, b point, from, to vec2, before, after float64) float64 {
	length := b.sub(a).length()
	along := b.sub(a).float().scale(1 / length)
	from, to = from.sub(a.float()), to.sub(a.float())
	// Now x runs along the segment, and z is the distance from its line.
	from, to = vec2{along.dot(from), math.Abs(along.cross(from))}, vec2{along.dot(to), math.Abs(along.cross(to))}
	var x float64
	if before == after && from.z+to.z > 0 {
		x = from.x + (to.x-from.x)*from.z/(from.z+to.z)
	} else {
		const precision = 1.0 / 8
		low, high := max(0, min(from.x, to.x, length)), min(length, max(from.x, to.x, 0))
		for x = (low + high) / 2; high-low > precision; x = (low + high) / 2 {
			in, out := vec2{x - from.x, from.z}, vec2{x - to.x, to.z}
			if before*in.x*out.length()+after*out.x*in.length() > 0 {
				high = x
			} else {
				low = x
			}
		}
	}
	switch {
	case x < 1:
		return 0
	case x > length-1:
		return 1
	}
	return x / length
}
