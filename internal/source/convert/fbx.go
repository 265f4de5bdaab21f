package convert

import (
	"bytes"
	"encoding/binary"
	"math"
	"regexp"
	"slices"
	"strconv"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// prepareFBX finds the transform from the file's units and axes to metres and Y-up. Versions of assimp differ in how
// much of that they give the root, so theirs is replaced.
func prepareFBX(file *scan.File) (assimpInput, error) {
	const settingsWithin = 4 << 20 // only a thumbnail comes before them
	data, err := file.Bytes(0, file.Size)
	if err != nil {
		return assimpInput{}, err
	}
	root, ok := fbxTransform(data[:min(len(data), settingsWithin)])
	if !ok {
		return assimpInput{}, diag.New("converter_failed", "the file's unit or axes make no sense; export it again")
	}
	return assimpInput{data: data, root: &root}, nil
}

// fbxTransform reads the global settings at the start of an FBX file.
func fbxTransform(head []byte) (t mesh.Transform, ok bool) {
	meters, used := fbxSetting(head, "UnitScaleFactor", 1)/100, [3]bool{}
	for row, name := range []string{"CoordAxis", "UpAxis", "FrontAxis"} {
		axis := slices.Index([]float64{0, 1, 2}, fbxSetting(head, name, float64(row)))
		if axis < 0 || used[axis] {
			return t, false
		}
		used[axis], t.Rows[row][axis] = true, math.Copysign(meters, fbxSetting(head, name+"Sign", 1))
	}
	return t, meters > 0 && !math.IsInf(meters, 0)
}

// fbxSetting finds a number by its name. In the binary form, typed strings lie between the two.
func fbxSetting(head []byte, name string, fallback float64) float64 {
	le := binary.LittleEndian
	if !bytes.HasPrefix(head, []byte("Kaydara FBX Binary")) {
		if found := regexp.MustCompile(`"` + name + `"(?:\s*,\s*"[^"]*")+\s*,\s*([-+.\deE]+)`).FindSubmatch(head); found != nil {
			value, err := strconv.ParseFloat(string(found[1]), 64)
			if err != nil {
				return math.NaN()
			}
			return value
		}
		return fallback
	}
	_, rest, _ := bytes.Cut(head, append(le.AppendUint32([]byte("S"), uint32(len(name))), name...))
	for len(rest) > 8 {
		switch word := le.Uint32(rest[1:]); {
		case rest[0] == 'I':
			return float64(int32(word))
		case rest[0] == 'D':
			return math.Float64frombits(le.Uint64(rest[1:]))
		case rest[0] != 'S' || uint64(word) > uint64(len(rest)-5):
			return math.NaN()
		default:
			rest = rest[5+word:]
		}
	}
	return fallback
}
