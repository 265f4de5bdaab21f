package gltf

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

type assetJSON struct{ Version, MinVersion jsontext.Value }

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
		return &json.SemanticError{JSONValue: slices.Clone(text[:min(len(text), 40)])}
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

// documentWithRoomFor guesses the lengths of the long lists from a key that their elements have. Growing them would
// allocate five times as much.
func documentWithRoomFor(text []byte) *document {
	count := func(key string) int { return bytes.Count(text, []byte(key)) }
	return &document{
		Nodes: make([]nodeJSON, 0, count(`name"`)), Meshes: make([]meshJSON, 0, count(`primitives"`)),
		Accessors: make([]accessorJSON, 0, count(`Type"`)), BufferViews: make([]viewJSON, 0, count(`Length"`)),
	}
}

// lenient takes whatever package encoding/json does. That package would take about twice as long, and parsing is much of the
// time from a save to its navmesh in a level of many objects.
var lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// parse reads the JSON, and refuses versions and extensions that would be misread. Errors get a line if the text has
// the file to itself.
func parse(text []byte, wholeFile bool) (*document, error) {
	text = bytes.TrimRight(text, "\x00") // some exporters pad the chunk with zeros
	doc := documentWithRoomFor(text)
	err := json.Unmarshal(text, doc, lenient)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		problem := syntaxProblem(text, syntax)
		if wholeFile {
			problem.Line = 1 + bytes.Count(text[:syntax.ByteOffset], []byte("\n"))
		}
		return nil, problem
	}
	if err != nil { // it may have stopped short of the version, which would explain it
		var head struct{ Asset assetJSON }
		_ = json.Unmarshal(text, &head, lenient) // at worst the version stays unknown
		doc.Asset = head.Asset
	}
	if mistyped, ok := errors.AsType[*json.SemanticError](err); ok {
		err = invalid("%s cannot be %s", strings.TrimPrefix(string(mistyped.JSONPointer), "/"), cmp.Or(string(mistyped.JSONValue), kindNames[mistyped.JSONKind]))
	}
	if err := cmp.Or(doc.Asset.check(), err); err != nil {
		return nil, err
	}
	return doc, checkExtensions(doc.ExtensionsRequired)
}

var kindNames = map[jsontext.Kind]string{'"': "a string", '0': "a number", '[': "a list", '{': "an object", 't': "true", 'f': "false"}

func syntaxProblem(text []byte, err *jsontext.SyntacticError) *diag.Diagnostic {
	rest := text[err.ByteOffset:]
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return diag.New("gltf_truncated", "the JSON is cut short; export or copy the file again")
	case bytes.HasPrefix(rest, []byte("NaN")), bytes.HasPrefix(rest, []byte("Infinity")):
		return notFinite("the number at byte %d of the JSON", err.ByteOffset+1)
	}
	return diag.New("gltf_syntax", "the JSON is broken at byte %d: %v; export the file again", err.ByteOffset+1, err.Err)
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
