package tiling

import (
	"encoding/binary"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/format/mesh"
	"navwatch/internal/tile"
)

// A packet is all that [Layout.Add] adds to one tile's input for one object, in half the bytes. It is a series of groups,
// each of two counts, the points relative to the tile's corner, and three indices and the flags for each triangle.
// The varints in which a farm sends triangles would add a seventh to the instructions of a build that spills.
const (
	groupHeadBytes, pointBytes, faceBytes = 8, 12, 8
	groupPoints                           = math.MaxUint16
)

var little = binary.LittleEndian

// Packer makes packets. The zero value is ready; it is scratch for one goroutine.
type Packer struct {
	// numbers has for each vertex the count of points when it was last packed. It is in this group if that is over first.
	numbers      []uint64
	first, count uint64
	points       []byte
	faces        []byte
}

// Pack appends an object's packet for one tile. The mesh is the one that was binned, or an equal one.
func (p *Packer) Pack(packet []byte, l *Layout, c geom.Coord, b *Binning, m *mesh.Mesh) []byte {
	p.numbers = scratch.Resize(p.numbers, len(b.points)) // stale numbers are not over first
	corner, own := l.Grid.Global(c, geom.Point{}), b.shared
	index := func(vertex uint32) uint64 {
		if p.numbers[vertex] <= p.first {
			p.addPoint(vertex, b.points[vertex], corner)
		}
		return p.numbers[vertex] - p.first - 1
	}
	for _, bin := range b.binsAt(c) {
		for _, r := range bin.runs {
			for t := r.from; t < r.to; t++ {
				if p.count-p.first+3 > groupPoints {
					packet = p.endGroup(packet)
				}
				var i, j, k uint32
				if t < own {
					i, j, k = b.corners(&m.Triangles[t])
				} else {
					i, j, k = b.corners(&b.rest[t-own])
				}
				p.faces = little.AppendUint64(p.faces, index(i)|index(j)<<16|index(k)<<32|uint64(b.flags[t])<<48)
			}
		}
	}
	return p.endGroup(packet)
}

func (p *Packer) addPoint(vertex uint32, at, corner geom.Point) {
	p.count++
	p.numbers[vertex] = p.count
	p.points = little.AppendUint64(p.points, uint64(uint32(at.X-corner.X))|uint64(uint32(at.Y))<<32)
	p.points = little.AppendUint32(p.points, uint32(at.Z-corner.Z))
}

func (p *Packer) endGroup(packet []byte) []byte {
	packet = little.AppendUint32(packet, uint32(len(p.points)/pointBytes))
	packet = little.AppendUint32(packet, uint32(len(p.faces)/faceBytes))
	packet = append(append(packet, p.points...), p.faces...)
	p.first, p.points, p.faces = p.count, p.points[:0], p.faces[:0]
	return packet
}

// AddPacket adds a packet's triangles to its tile's input. It trusts the bytes, which never outlive the process.
func AddPacket(input *tile.Input, packet []byte) {
	for len(packet) > 0 {
		pointCount, faceCount := int(little.Uint32(packet)), int(little.Uint32(packet[4:]))
		points := packet[groupHeadBytes:][:pointCount*pointBytes]
		faces := packet[groupHeadBytes+len(points):][:faceCount*faceBytes]
		packet = packet[groupHeadBytes+len(points)+len(faces):]
		filled := len(input.Triangles)
		input.Triangles = slices.Grow(input.Triangles, faceCount)[:filled+faceCount]
		for t := range faceCount {
			face, to := little.Uint64(faces[t*faceBytes:]), &input.Triangles[filled+t]
			for k := range to.V {
				point := points[int(uint16(face))*pointBytes:][:pointBytes]
				to.V[k].X, to.V[k].Y, to.V[k].Z = int32(little.Uint32(point)), int32(little.Uint32(point[4:])), int32(little.Uint32(point[8:]))
				face >>= 16
			}
			to.Flags = tile.TriangleFlags(face)
		}
	}
}
