package meshopt

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	maxStride        = 256
	maxBlockElements = 256
	groupElements    = 16
)

func blockElements(stride int) int { return min(8192/stride&^(groupElements-1), maxBlockElements) }

// A plane holds the deltas of one byte of each element in a block. Four planes make a channel.
type plane [maxBlockElements]byte

func decodeAttributes(out []byte, stride int, data []byte) bool {
	if len(data) == 0 || data[0]&^1 != 0xa0 {
		return false
	}
	version1, channels := data[0] == 0xa1, stride/4
	tail, padded := stride, max(stride, 32)
	if version1 {
		tail, padded = stride+channels, max(stride+channels, 24)
	}
	if len(data) <= padded {
		return false
	}
	previous, modes := data[len(data)-tail:][:stride], zeros[:channels]
	if version1 {
		modes = data[len(data)-channels:]
	}
	if slices.ContainsFunc(modes, func(mode byte) bool { return mode > 1 && mode&15 != 2 }) {
		return false
	}
	in := cursor{rest: data[1 : len(data)-padded]}
	var planes [4]plane
	for block := range slices.Chunk(out, blockElements(stride)*stride) {
		n := len(block) / stride
		var controls []byte
		if version1 {
			controls = in.take(channels)
		}
		for channel, mode := range modes {
			for k := range planes {
				if version1 {
					planes[k].readControlled(&in, n, controls[channel]>>(2*k)&3)
				} else {
					planes[k].readGroups(&in, n, [4]int{0, 2, 4, 8})
				}
			}
			accumulate(block[4*channel:], stride, &planes, mode, binary.LittleEndian.Uint32(previous[4*channel:]))
		}
		previous = block[len(block)-stride:]
		if in.overrun {
			return false
		}
	}
	return in.finished()
}

func (p *plane) readControlled(in *cursor, n int, control byte) {
	switch control {
	case 0:
		p.readGroups(in, n, [4]int{0, 1, 2, 4})
	case 1:
		p.readGroups(in, n, [4]int{1, 2, 4, 8})
	case 2:
		clear(p[:n])
	default:
		copy(p[:], in.take(n))
	}
}

// readGroups reads n deltas in groups, each of which chooses one of four widths in bits.
func (p *plane) readGroups(in *cursor, n int, widths [4]int) {
	groups := (n + groupElements - 1) / groupElements
	header := in.take((groups + 3) / 4)
	for g := range groups {
		group, width := p[g*groupElements:][:groupElements], widths[header[g/4]>>(g%4*2)&3]
		packed := in.take(groupElements * width / 8)
		switch width {
		case 0:
			clear(group)
		case 8:
			copy(group, packed)
		default:
			unpack(group, packed, width, in)
		}
	}
}

// unpack widens deltas to bytes. One with all bits set stands for the next whole byte.
func unpack(group, packed []byte, width int, in *cursor) {
	sentinel := byte(1)<<width - 1
	for i := range group {
		shift := i * width % 8
		if width > 1 { // only single bits begin at the low end
			shift = 8 - width - shift
		}
		if group[i] = packed[i*width/8] >> shift & sentinel; group[i] == sentinel {
			group[i] = in.byte()
		}
	}
}

// accumulate turns a channel's deltas into values, given the one before the first.
func accumulate(out []byte, stride int, p *[4]plane, mode byte, value uint32) {
	for i, at := 0, 0; at < len(out); i, at = i+1, at+stride {
		delta := uint32(p[0][i]) | uint32(p[1][i])<<8 | uint32(p[2][i])<<16 | uint32(p[3][i])<<24
		switch mode {
		case 0:
			value = uint32(uint8(value)+unzigzag(p[0][i])) | uint32(uint8(value>>8)+unzigzag(p[1][i]))<<8 |
				uint32(uint8(value>>16)+unzigzag(p[2][i]))<<16 | uint32(uint8(value>>24)+unzigzag(p[3][i]))<<24
		case 1:
			value = uint32(uint16(value)+unzigzag(uint16(delta))) | uint32(uint16(value>>16)+unzigzag(uint16(delta>>16)))<<16
		default:
			value ^= bits.RotateLeft32(delta, -int(mode>>4))
		}
		binary.LittleEndian.PutUint32(out[at:], value)
	}
}
