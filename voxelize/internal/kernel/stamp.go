package kernel

import (
	"math"
	"math/bits"

	"navwatch/internal/base/geom"
)

// RoomUnit is the unit of distances to obstacles: half of a cell's eighth, in which the centers of both are whole.
const RoomUnit = geom.Voxel / 16

// Stamp lowers the room of the floors around one obstacle. A floor's room is its squared distance to the nearest obstacle.
type Stamp struct {
	// Own is the floor in the obstacle's cell and Beside are the floors on each side that see it, or 0.
	Own    int32
	Beside [4]int32

	reach, ample int32
	// stride is the row length of the next three tables, a multiple of the lanes.
	stride int32
	// acrossX[bits*stride+reach+dx] is the squared distance along X from dx cells away to the nearest sub-cell of a row.
	acrossX []int32
	// distances[(reach+dz)*stride+reach+dx] is the squared distance to the obstacle, and floors has the floor there.
	distances, floors []int32
	// alongZ[reach+dz][row] is the squared distance along Z from dz cells away to a row of sub-cells.
	alongZ [][8]int32
	// extent[|dz|] is the greatest |dx| at which a floor can feel the cell.
	extent []int32
}

// Prepare says how many cells away an obstacle can matter, and how much room is enough.
func (s *Stamp) Prepare(reach, ample int32) {
	if s.reach == reach && s.ample == ample {
		return
	}
	span := 2*reach + 1
	s.reach, s.ample, s.stride = reach, ample, wholeLanes(span)
	s.acrossX, s.alongZ, s.distances = make([]int32, 256*s.stride), make([][8]int32, span), make([]int32, span*s.stride)
	s.extent, s.floors = make([]int32, reach+1), make([]int32, span*s.stride)
	for i := range span {
		for sub := range int32(8) {
			gap := (i-reach)*(geom.Voxel/RoomUnit) - (2*sub - 7)
			s.alongZ[i][sub] = gap * gap
		}
		s.acrossX[i] = math.MaxInt32 / 2
		for row := int32(1); row < 256; row++ {
			s.acrossX[row*s.stride+i] = min(s.acrossX[row&(row-1)*s.stride+i], s.alongZ[i][bits.TrailingZeros32(uint32(row))])
		}
	}
	toWholeCell := s.acrossX[0xff*s.stride+reach:]
	for dz := range reach + 1 {
		s.extent[dz] = 1 // so that the floors beside it are reached
		for dx := int32(2); dx <= reach && toWholeCell[dx]+toWholeCell[dz] < ample; dx++ {
			s.extent[dz] = dx
		}
	}
}

// Extent returns the greatest |dx| at which a floor that is |dz| cells away can feel an obstacle.
func (s *Stamp) Extent(dz int32) int32 { return s.extent[dz] }

// RoomAt returns the room that an obstacle leaves so many cells from its own.
func (s *Stamp) RoomAt(obstacle uint64, dx, dz int32) int32 {
	room, across := int32(math.MaxInt32), s.acrossX[s.reach+dx:]
	for row, along := range &s.alongZ[s.reach+dz] {
		room = min(room, across[int32(uint8(obstacle>>(8*row)))*s.stride]+along)
	}
	return room
}

// Apply visits the floors that can be reached from the obstacle by links that lead away from it, a line along X at a
// time. The obstacle has bit x of byte z for each sub-cell.
func (s *Stamp) Apply(f *Floors, obstacle uint64) {
	if useAVX2 {
		stampAVX2(s, f, obstacle)
		return
	}
	middle := s.line(0)
	clear(middle)
	mid := len(middle) / 2
	middle[mid], middle[mid+1], middle[mid-1] = s.Own, s.Beside[geom.PlusX], s.Beside[geom.MinusX]
	s.sweep(f, middle, 0, obstacle)
	for _, side := range [2]geom.Side{geom.PlusZ, geom.MinusZ} {
		_, direction := side.Step()
		links, previous := f.Links[side&3], middle
		for dz := int32(1); dz <= s.reach; dz++ {
			line, reached := s.line(direction*dz), int32(0)
			for i, n := range previous[(len(previous)-len(line))/2:][:len(line)] {
				line[i] = links[n]
				reached |= line[i]
			}
			if dz == 1 {
				line[len(line)/2] = s.Beside[side]
			}
			if reached|line[len(line)/2] == 0 {
				break
			}
			s.sweep(f, line, direction*dz, obstacle)
			previous = line
		}
	}
}

// line returns the floors of a line that can feel the obstacle.
func (s *Stamp) line(dz int32) []int32 {
	middle, extent := (s.reach+dz)*s.stride+s.reach, s.extent[geom.Abs(dz)]
	return s.floors[middle-extent : middle+extent+1]
}

// sweep completes a line by following links outward along it, and lowers its floors' room.
func (s *Stamp) sweep(f *Floors, line []int32, dz int32, obstacle uint64) {
	mid, extent, room := int(s.reach), len(line)/2, f.Room
	for dx := 1; dx <= extent; dx++ {
		if line[extent+dx] == 0 {
			line[extent+dx] = f.Links[geom.PlusX][line[extent+dx-1]]
		}
		if line[extent-dx] == 0 {
			line[extent-dx] = f.Links[geom.MinusX][line[extent-dx+1]]
		}
	}
	// Of each column of sub-cells, only the nearest to this line can matter.
	nearest := s.distances[:len(line)]
	for i := range nearest {
		nearest[i] = math.MaxInt32
	}
	for seen, k := uint8(0), 0; k < 8 && seen != 0xff; k++ {
		row := nearestRows[1+min(max(dz, -1), 1)][k]
		if columns := uint8(obstacle >> (8 * row)); columns&^seen != 0 {
			seen |= columns
			along := s.alongZ[mid+int(dz)][row&7]
			for i, across := range s.acrossX[int(columns)*int(s.stride)+mid-extent:][:len(nearest)] {
				nearest[i] = min(nearest[i], across+along)
			}
		}
	}
	for i, n := range line {
		room[n] = min(room[n], nearest[i])
	}
}

// nearestRows orders the rows of sub-cells by their distance from a line before the cell, through it, and after it.
var nearestRows = [3][8]uint8{{0, 1, 2, 3, 4, 5, 6, 7}, {3, 4, 2, 5, 1, 6, 0, 7}, {7, 6, 5, 4, 3, 2, 1, 0}}
