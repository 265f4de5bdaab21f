// Package resource parses the files of Godot 4: scenes and resources, as text or binary, and settings. It loads no file
// that another one refers to, and knows nothing of what a class means.
package resource

import (
	"bytes"
	"regexp"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/scan"
)

// Properties holds values by name. A value is nil, a bool, a float64 for any number, a string for any text or node
// path, a []float64 for any vector, transform or packed array of those, a []byte, a []any, [Properties] for a
// dictionary, a [*Resource] or an [*External].
type Properties map[string]any

// Resource is an object that a file holds. Resources never form a cycle.
type Resource struct {
	Class      string
	Properties Properties
}

// External refers to the main resource of another file. It may lack either part.
type External struct {
	Path string
	UID  UID
}

// Node is a scene's entry for a node. It adds a node of a class, adds an instance, or else edits an existing node.
type Node struct {
	Name, Class string
	// Parent is a path from the root, which is ".". It is empty for the root itself.
	Parent string
	// Instance refers to a scene, or is nil.
	Instance any
	// ID stays the same when the node is renamed or moved, or is 0. ParentIDs leads to a parent inside an instance: it has
	// the ID of each instance on the way, and then the parent's.
	ID        float64
	ParentIDs []float64
	// Index is its place among its siblings, or negative for the last.
	Index      int
	Groups     []string
	Properties Properties
	// Line is 0 in a binary file.
	Line int
}

// File is a scene, which has nodes, or another resource.
type File struct {
	UID       UID
	Main      *Resource
	Nodes     []Node
	Externals []*External
}

// placeholderClass stands for an instance that only a script would load.
const placeholderClass = "InstancePlaceholder"

// maxNesting is how deep arrays and dictionaries may lie in each other.
const maxNesting = 200

// Parse reads a scene or resource. It tells text from binary by content.
func Parse(file *scan.File) (*File, error) {
	if isBinary(file) {
		return parseBinary(file)
	}
	return parseText(file)
}

func isBinary(file *scan.File) bool {
	magic, _ := file.Bytes(0, 4) // the parser meets and reports any error
	return string(magic) == plainMagic || string(magic) == compressedMagic
}

func tooOld() *diag.Diagnostic {
	return diag.New("godot_version", "this file is from Godot 3 or earlier; open it in Godot 4 and save it again")
}

func tooNew(format int) *diag.Diagnostic {
	return diag.New("godot_version", "this file has format %d, which is newer than navwatch; update navwatch, or export the level as glTF", format)
}

// UID identifies a file wherever it is moved. It is 0 if there is none.
type UID uint64

// ParseUID reads a text such as "uid://cem3c06ibf88h", and returns 0 for any other.
func ParseUID(text string) (id UID) {
	const prefix, letters, digits = "uid://", 25, 9 // Godot uses neither z nor 9
	if len(text) <= len(prefix) || text[:len(prefix)] != prefix {
		return 0
	}
	for _, c := range text[len(prefix):] {
		id *= letters + digits
		switch {
		case c >= 'a' && c <= 'z':
			id += UID(c - 'a')
		case c >= '0' && c <= '9':
			id += UID(c-'0') + letters
		default:
			return 0
		}
	}
	return id &^ (1 << 63)
}

var uidField = regexp.MustCompile(`\buid\s*=\s*"([^"]*)"`)

// UIDOf reads no more of a scene, a resource or an .import file than holds its UID. A damaged file has none.
func UIDOf(file *scan.File) UID {
	const headBytes = 1024
	if isBinary(file) {
		r, err := openBinary(file, headBytes)
		if err != nil {
			return 0
		}
		return r.header()
	}
	head, _ := file.Bytes(0, headBytes)
	head, _, _ = bytes.Cut(head, []byte("[ext_resource"))
	if found := uidField.FindSubmatch(head); found != nil {
		return ParseUID(string(found[1]))
	}
	return 0
}

// Path returns the way to the node from its scene's root, which is ".".
func (n *Node) Path() string {
	if n.Parent == "" {
		return "."
	}
	return ChildPath(n.Parent, n.Name)
}

// ChildPath returns the path of a node's child.
func ChildPath(parent, name string) string {
	if parent == "." {
		return name
	}
	return parent + "/" + name
}
