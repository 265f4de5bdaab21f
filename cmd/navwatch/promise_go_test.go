package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/testing/apirecord"
)

func TestPromisedGoAPI(t *testing.T) {
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		file, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(file)))
	})
	var lines []string
	for _, name := range []string{"manifest", "build", "store", "navmesh", "crowd"} {
		p, err := packages.Import("navwatch/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, member := range p.Scope().Names() {
			if object := p.Scope().Lookup(member); object.Exported() {
				lines = append(lines, declared(name+"."+member, object)...)
			}
		}
	}
	apirecord.Hold(t, promises+"go.txt", slices.DeleteFunc(lines, isUndocumented))
}

// documented matches all that the manual and the examples show of two packages. They export more, for navwatch's own
// packages: the manifest's parsed settings, and the store's reader and writer.
var documented = map[string]*regexp.Regexp{
	"manifest": regexp.MustCompile(`^(Load|Diagnostics|Method(Voxels|BSP)?|Manifest(\.(Dir|Store|Agents|WithMethod))?|` +
		`Agent(\.(Name|Radius|VoxelSize))?|Diagnostic(\.(Code|Message|File|Line|Object|At|Error|Is))?)$`),
	"store": regexp.MustCompile(`^(Open|Store(\.\w+)?|Err\w+)$`),
}

func isUndocumented(line string) bool {
	name, _, _ := strings.Cut(strings.NewReplacer("(*", "", ")", "").Replace(line), ":")
	pkg, member, _ := strings.Cut(name, ".")
	return name == "build.InspectTracked" || name == "build.InspectAsBuilt" || name == "navmesh.Read" || documented[pkg] != nil && !documented[pkg].MatchString(member)
}

// declared returns a line for each thing that a caller can depend on.
func declared(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s: const %s = %s", name, spelled(object.Type()), object.Val())}
	case *types.TypeName:
		return members(name, object.Type())
	}
	return []string{name + ": " + spelled(object.Type())}
}

func members(name string, of types.Type) []string {
	lines := []string{name + ": type " + spelled(of.Underlying())}
	if fields, ok := of.Underlying().(*types.Struct); ok {
		lines[0] = name + ": struct"
		if types.Comparable(of) {
			lines = append(lines, name+": comparable")
		}
		for i := range fields.NumFields() {
			if f := fields.Field(i); f.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s: %s %s", name, f.Name(), spelled(f.Type()), fields.Tag(i))))
			}
		}
	}
	for receiver, of := range map[string]types.Type{name: of, "(*" + name + ")": types.NewPointer(of)} {
		for method := range types.NewMethodSet(of).Methods() {
			if method.Obj().Exported() {
				lines = append(lines, receiver+"."+method.Obj().Name()+": "+spelled(method.Type()))
			}
		}
	}
	return lines
}

// spelled leaves out the names of parameters, on which no caller can depend.
func spelled(of types.Type) string {
	signature, ok := of.(*types.Signature)
	if !ok {
		return types.TypeString(of, (*types.Package).Name)
	}
	list := func(tuple *types.Tuple) string {
		var each []string
		for v := range tuple.Variables() {
			each = append(each, spelled(v.Type()))
		}
		return "(" + strings.Join(each, ", ") + ")"
	}
	text := "func"
	for p := range signature.TypeParams().TypeParams() {
		text += fmt.Sprintf("[%s %s]", p, p.Constraint())
	}
	text += list(signature.Params()) + " " + list(signature.Results())
	if signature.Variadic() {
		text += " variadic"
	}
	return text
}
