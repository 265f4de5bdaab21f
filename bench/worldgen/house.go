package main

import "navwatch/bench/internal/geom"

const (
	riser         = 0.18
	tread         = 0.3
	risers        = 17
	storeyHeight  = risers * riser
	flightLength  = (risers - 1) * tread
	stairWidth    = 1.7
	landingLength = 2.2
	corridorWidth = 2.2
	slabThickness = 0.2
	outerWall     = 0.3
	innerWall     = 0.12
	doorHeight    = 2.2
	plinth        = 0.15 // the ground floor's height above the pad
)

// house is a building in its own coordinates. Every storey has the same plan:
// straight stairs along the -z wall, a corridor beside them, and two rooms
// behind a partition.
type house struct {
	mesh           *geom.Mesh
	r              *random
	x0, x1, z0, z1 float64 // inner faces of the outer walls
	stairX, stairZ float64 // foot and open side of the stairs
	partitionZ     float64
	dividerX       float64 // wall between the two rooms
}

// opening is a door or a window, measured along its wall and up from the floor.
type opening struct{ center, width, bottom, top float64 }

// buildHouse appends a building to m and returns places to stand upstairs.
func buildHouse(m *geom.Mesh, r *random, storeys int) (upstairs []geom.Vec) {
	h := house{mesh: m, r: r, x1: r.between(5.2, 7.5), z1: r.between(4.4, 5.6)}
	h.x0, h.z0 = -h.x1, -h.z1
	h.stairX, h.stairZ = h.x0+landingLength, h.z0+stairWidth
	h.partitionZ = h.stairZ + corridorWidth
	h.dividerX = r.between(-1, 1)

	h.addSlab(plinth, 0.5)
	for storey := range storeys {
		y := plinth + float64(storey)*storeyHeight
		h.addOuterWalls(y, storey == 0)
		h.addRooms(y)
		if storey > 0 {
			h.addUpperFloor(y)
			upstairs = append(upstairs, h.standingPlaces(y)...)
		}
		if storey < storeys-1 {
			h.addFlight(y)
		}
	}
	h.addSlab(plinth+float64(storeys)*storeyHeight, slabThickness)
	return upstairs
}

func (h *house) addSlab(top, thickness float64) {
	h.mesh.AddBox(geom.V(h.x0-outerWall, top-thickness, h.z0-outerWall), geom.V(h.x1+outerWall, top, h.z1+outerWall))
}

// addUpperFloor appends four slabs around the stairwell, and a banister.
func (h *house) addUpperFloor(y float64) {
	slab := func(x0, z0, x1, z1 float64) {
		h.mesh.AddBox(geom.V(x0, y-slabThickness, z0), geom.V(x1, y, z1))
	}
	west, east, south, head := h.x0-outerWall, h.x1+outerWall, h.z0-outerWall, h.stairX+flightLength
	slab(west, h.stairZ, east, h.z1+outerWall)
	slab(west, south, h.stairX, h.stairZ)
	slab(head, south, east, h.stairZ)
	slab(h.stairX, south, head, h.z0)
	h.mesh.AddBox(geom.V(h.stairX, y, h.stairZ), geom.V(head, y+1, h.stairZ+0.05))
}

// addFlight appends the steps from the floor at y; the next floor is the last step.
func (h *house) addFlight(y float64) {
	for step := range risers - 1 {
		x, top := h.stairX+float64(step)*tread, y+float64(step+1)*riser
		h.mesh.AddBox(geom.V(x, max(y, top-2*riser), h.z0), geom.V(x+tread, top, h.stairZ))
	}
}

func (h *house) addOuterWalls(y float64, groundFloor bool) {
	window := func(center float64) opening { return opening{center, 1.2, 0.9, 2.1} }
	front, side := window(h.x0/2), window(h.stairZ+corridorWidth/2)
	if groundFloor {
		front, side = h.door(front.center, 1.0), h.door(side.center, 1.5)
	}
	west, east := h.x0-outerWall, h.x1+outerWall
	h.addWall(alongX, y, west, east, h.z0-outerWall, outerWall)
	h.addWall(alongX, y, west, east, h.z1, outerWall, front, window(h.x1/2))
	h.addWall(alongZ, y, h.z0, h.z1, west, outerWall, side, window(h.z1-2))
	h.addWall(alongZ, y, h.z0, h.z1, h.x1, outerWall, window(h.z1-2))
}

// addRooms appends the inner walls, and a table in one corner.
func (h *house) addRooms(y float64) {
	h.addWall(alongX, y, h.x0, h.x1, h.partitionZ, innerWall, h.door(h.x0+2, 1.0), h.door(h.x1-2, 1.3))
	h.addWall(alongZ, y, h.partitionZ+innerWall, h.z1, h.dividerX, innerWall, h.door(h.partitionZ+2, 1.0))
	x, z := h.x1-1.7, h.z1-1
	h.mesh.AddBox(geom.V(x, y+0.72, z), geom.V(x+1.6, y+0.76, z+0.9))
	for i := range 4 {
		leg := geom.V(x+1.54*float64(i%2), y, z+0.84*float64(i/2))
		h.mesh.AddBox(leg, leg.Add(geom.V(0.06, 0.72, 0.06)))
	}
}

// standingPlaces returns clear points in the corridor and in each room.
func (h *house) standingPlaces(y float64) []geom.Vec {
	roomZ := h.partitionZ + h.r.between(1.3, 2.4)
	return []geom.Vec{
		geom.V(h.r.between(h.x0+1, h.x1-1), y, h.stairZ+corridorWidth/2),
		geom.V(h.r.between(h.x0+1, h.dividerX-1), y, roomZ),
		geom.V(h.r.between(h.dividerX+1.2, h.x1-1), y, roomZ),
	}
}

func (h *house) door(center, minWidth float64) opening {
	return opening{center, h.r.between(minWidth, 1.6), 0, doorHeight}
}

func alongX(along, y, across float64) geom.Vec { return geom.V(along, y, across) }
func alongZ(along, y, across float64) geom.Vec { return geom.V(across, y, along) }

// addWall appends a wall as closed boxes around its openings, which must be in
// ascending order.
func (h *house) addWall(at func(along, y, across float64) geom.Vec, y, from, to, across, thickness float64, openings ...opening) {
	const height = storeyHeight - slabThickness
	piece := func(from, to, bottom, top float64) {
		if top > bottom {
			h.mesh.AddBox(at(from, y+bottom, across), at(to, y+top, across+thickness))
		}
	}
	for _, o := range openings {
		left, right := o.center-o.width/2, o.center+o.width/2
		piece(from, left, 0, height)
		piece(left, right, 0, o.bottom)
		piece(left, right, o.top, height)
		from = right
	}
	piece(from, to, 0, height)
}
