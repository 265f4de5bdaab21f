package convert

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/manifest"
)

// assimp itself brings COLLADA to metres and Y-up.
func assimp() *Converter {
	program := firstProgram("assimp")
	c := &Converter{Up: manifest.UpY, Program: program, Installed: program != "",
		name: "assimp", command: []string{program, "export", "{in}", "{out}", "-fglb2", "-tri"}}
	if !c.Installed {
		c.missing = diag.New("converter_missing", "reading this format takes the program assimp, which is not on the PATH; "+
			"install it (assimp-utils on Debian), or export the level as .glb")
	}
	return c
}

func assimpForFBX() *Converter {
	c := assimp()
	c.revision, c.adjust = 1, uprightFBX
	return c
}

// uprightFBX gives the GLB's root the transform from the file's units and axes to metres and Y-up. Versions of assimp
// differ in how much of that they put there, so theirs is replaced.
func uprightFBX(in string, glb []byte) ([]byte, error) {
	file, err := filestamp.Open(in)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const settingsWithin = 4 << 20 // only a thumbnail comes before them
	head, err := io.ReadAll(io.LimitReader(file, settingsWithin))
	if err != nil {
		return nil, err
	}
	matrix, ok := fbxMatrix(head)
	if !ok {
		return nil, diag.New("converter_failed", "the file's unit or axes make no sense; export it again")
	}
	if glb, ok = withRootMatrix(glb, matrix); !ok {
		return nil, diag.New("converter_failed", "assimp wrote a GLB without a single root; export the level as .glb")
	}
	return glb, nil
}

// fbxMatrix returns a glTF matrix from the global settings at the start of an FBX file.
func fbxMatrix(head []byte) (matrix [16]float64, ok bool) {
	meters, used := fbxSetting(head, "UnitScaleFactor", 1)/100, [3]bool{}
	for row, name := range []string{"CoordAxis", "UpAxis", "FrontAxis"} {
		axis := slices.Index([]float64{0, 1, 2}, fbxSetting(head, name, float64(row)))
		if axis < 0 || used[axis] {
			return matrix, false
		}
		used[axis], matrix[4*axis+row] = true, math.Copysign(meters, fbxSetting(head, name+"Sign", 1))
	}
	matrix[15] = 1
	return matrix, meters > 0 && !math.IsInf(meters, 0)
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

func withRootMatrix(glb []byte, matrix [16]float64) ([]byte, bool) {
	const start = 20 // of the JSON, after the file's header and its chunk's
	le := binary.LittleEndian
	if len(glb) < start || uint64(le.Uint32(glb[12:])) > uint64(len(glb)-start) {
		return nil, false
	}
	end := start + int(le.Uint32(glb[12:]))
	var document map[string]any
	var tree struct {
		Scenes []struct{ Nodes []uint }
		Nodes  []map[string]any
	}
	if json.Unmarshal(glb[start:end], &document) != nil || json.Unmarshal(glb[start:end], &tree) != nil ||
		len(tree.Scenes) != 1 || len(tree.Scenes[0].Nodes) != 1 {
		return nil, false
	}
	at := tree.Scenes[0].Nodes[0]
	if at >= uint(len(tree.Nodes)) || tree.Nodes[at] == nil {
		return nil, false
	}
	for _, key := range []string{"translation", "rotation", "scale"} {
		delete(tree.Nodes[at], key)
	}
	tree.Nodes[at]["matrix"], document["nodes"] = matrix, tree.Nodes
	text, err := json.Marshal(document)
	text = append(text, "   "[:-len(text)&3]...)
	glb = slices.Concat(glb[:start], text, glb[end:])
	le.PutUint32(glb[8:], uint32(len(glb)))
	le.PutUint32(glb[12:], uint32(len(text)))
	return glb, err == nil
}
