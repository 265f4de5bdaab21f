package gltf

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
)

// document is the part of a file's JSON that bears on geometry.
type document struct {
	Asset              assetJSON
	ExtensionsRequired []string
	ExtensionsUsed     []string
	Scene              *integer
	Scenes             []sceneJSON
	Nodes              []nodeJSON
	Meshes             []meshJSON
	Skins              []skinJSON
	Materials          []materialJSON
	Accessors          []accessorJSON
	BufferViews        []viewJSON
	Buffers            []struct{ URI string }
	Extensions         struct {
		// The converter of .blend files writes this one.
		Origins []mesh.Origin `json:"NAVWATCH_origins"`
	}
}

type sceneJSON struct {
	Name  string
	Nodes []integer
}

type assetJSON struct{ Version, MinVersion json.RawMessage }

type nodeJSON struct {
	Name                                          string
	Children                                      []integer
	Mesh, Skin                                    *integer
	Matrix, Translation, Rotation, Scale, Weights numbers
	Extras                                        extras
	Extensions                                    struct {
		Instancing *struct{ Attributes map[string]integer } `json:"EXT_mesh_gpu_instancing"`
		Visibility *struct{ Visible *bool }                 `json:"KHR_node_visibility"`
		// The built-in converters write these two. Group marks a node that has no place, and only lends its name and
		// properties. Object marks one whose transform and visibility owe nothing to its parent's.
		Group  *struct{}              `json:"NAVWATCH_group"`
		Object *struct{ Hidden bool } `json:"NAVWATCH_object"`
	}
}

type meshJSON struct {
	Name       string
	Primitives []primitiveJSON
	Weights    numbers
	Extras     extras
}

type primitiveJSON struct {
	Attributes              map[string]integer
	Indices, Material, Mode *integer
	Targets                 []map[string]integer
	Extensions              struct {
		Draco *struct{} `json:"KHR_draco_mesh_compression"`
	}
}

type skinJSON struct {
	Joints              []integer
	InverseBindMatrices *integer
}

type materialJSON struct {
	Name        string
	DoubleSided bool
}

type accessorJSON struct {
	BufferView                       *integer
	ByteOffset, ComponentType, Count integer
	Type                             string
	Normalized                       bool
	Sparse                           *struct {
		Count           integer
		Indices, Values struct{ BufferView, ByteOffset, ComponentType integer }
	}
}

type rangeJSON struct{ Buffer, ByteOffset, ByteLength, ByteStride integer }

type viewJSON struct {
	rangeJSON
	Extensions struct {
		EXT *meshoptJSON `json:"EXT_meshopt_compression"`
		KHR *meshoptJSON `json:"KHR_meshopt_compression"`
	}
}

type meshoptJSON struct {
	rangeJSON
	Count        integer
	Mode, Filter string
}

// integer is a whole number, which glTF lets a file write as 3.0 too.
type integer int64

// maxInteger lies far above any size, and low enough that a count times a stride cannot overflow.
const maxInteger = 1 << 46

func (n *integer) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > maxInteger {
		return &json.UnmarshalTypeError{Value: string(text[:min(len(text), 40)]), Type: reflect.TypeFor[integer]()}
	}
	*n = integer(value)
	return nil
}

// numbers is a list in which all that is no number becomes NaN. JavaScript writes NaN as null, which package json would
// take for 0.
type numbers []float64

func (n *numbers) UnmarshalJSON(text []byte) error {
	list := bytes.Trim(text, "[] \t\r\n")
	*n = nil
	if len(list) == 0 || string(text) == "null" {
		return nil
	}
	*n = make(numbers, 0, bytes.Count(list, []byte(","))+1)
	for word := range bytes.SplitSeq(list, []byte(",")) {
		value, err := strconv.ParseFloat(string(bytes.TrimSpace(word)), 64)
		if err != nil {
			value = math.NaN()
		}
		*n = append(*n, value)
	}
	return nil
}

// parse reads the JSON, and refuses versions and extensions that would be misread. Errors get a line if the text has
// the file to itself.
func parse(text []byte, wholeFile bool) (*document, error) {
	text = bytes.TrimRight(text, "\x00") // some exporters pad the chunk with zeros
	doc := &document{}
	err := json.Unmarshal(text, doc)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		problem := syntaxProblem(text, syntax)
		if wholeFile {
			problem.Line = 1 + bytes.Count(text[:max(0, syntax.Offset-1)], []byte("\n"))
		}
		return nil, problem
	}
	if err != nil { // it may have stopped short of the version, which would explain it
		var head struct{ Asset assetJSON }
		_ = json.Unmarshal(text, &head) // at worst the version stays unknown
		doc.Asset = head.Asset
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		err = invalid("%s cannot be %s", strings.ToLower(strings.ReplaceAll(mistyped.Field, "rangeJSON.", "")), mistyped.Value)
	}
	if err := cmp.Or(doc.Asset.check(), err); err != nil {
		return nil, err
	}
	return doc, checkExtensions(doc.ExtensionsRequired)
}

func syntaxProblem(text []byte, err *json.SyntaxError) *diag.Diagnostic {
	rest := text[max(0, err.Offset-1):]
	switch {
	case strings.Contains(err.Error(), "unexpected end"):
		return diag.New("gltf_truncated", "the JSON is cut short; export or copy the file again")
	case bytes.HasPrefix(rest, []byte("NaN")), bytes.HasPrefix(rest, []byte("Infinity")):
		return notFinite("the number at byte %d of the JSON", err.Offset)
	}
	return diag.New("gltf_syntax", "the JSON is broken at byte %d: %v; export the file again", err.Offset, err)
}

func notFinite(format string, args ...any) *diag.Diagnostic {
	return diag.New("gltf_not_finite", format+" is NaN or infinite; repair or delete the object in the editor, and export again", args...)
}

func (a assetJSON) check() error {
	digits, _, _ := strings.Cut(strings.Trim(string(a.Version), `"`), ".")
	major, err := strconv.ParseInt(digits, 10, 64)
	switch {
	case err != nil:
		return diag.New("gltf_version", "the JSON has no asset.version, so it is not glTF 2.0; export the level again as glTF 2.0")
	case major != 2:
		return wrongVersion(major)
	}
	if least := strings.Trim(string(a.MinVersion), `"`); !slices.Contains([]string{"", "null", "2", "2.0"}, least) {
		return diag.New("gltf_version", "the file needs a reader of glTF %.20s, and navwatch reads 2.0; export the level again as glTF 2.0", least)
	}
	return nil
}

// showLooseMeshes gives each mesh a node, in a file that has nothing but meshes.
func (d *document) showLooseMeshes() {
	if len(d.Scenes) == 0 && len(d.Nodes) == 0 {
		for i := range d.Meshes {
			d.Nodes = append(d.Nodes, nodeJSON{Mesh: new(integer(i))})
		}
	}
}
