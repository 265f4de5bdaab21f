// Package testformat holds what the tests of the formats' readers share.
package testformat

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// Reader is a format's Read.
type Reader func(*scan.File) (*mesh.Document, error)

// Instances takes what a reader returns.
func Instances(document *mesh.Document, err error) ([]mesh.Instance, error) {
	if err != nil {
		return nil, err
	}
	return document.Instances, nil
}

// Read reads data, and fails the test unless that gives an error with a remedy or meshes that keep their contract.
func (read Reader) Read(t *testing.T, data string) ([]mesh.Instance, *diag.Diagnostic) {
	t.Helper()
	instances, err := Instances(read(scan.InMemory(parallel.NewPool(t.Context(), 2), []byte(data))))
	if err != nil {
		problem, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok || !strings.Contains(problem.Message, "; ") || problem.Code == scan.Changed().Code {
			t.Fatalf("the error does not give the problem and its remedy: %#v", err)
		}
		return nil, problem
	}
	for _, instance := range instances {
		good := make([]bool, len(instance.Mesh.Vertices))
		for _, triangle := range instance.Mesh.Triangles {
			for _, index := range triangle {
				v := instance.Mesh.Vertices[index]
				good[index] = scan.IsFinite(v[:]...)
			}
		}
		if len(good) == 0 || slices.Contains(good, false) {
			t.Fatalf("%q is empty, or has a vertex that is unused or not finite", instance.Name)
		}
	}
	return instances, nil
}

// Gives checks that data holds just these triangles, and returns its instances.
func (read Reader) Gives(t *testing.T, data string, want [][3]geom.Vec) []mesh.Instance {
	t.Helper()
	instances, problem := read.Read(t, data)
	if problem != nil || !slices.Equal(Faces(instances), want) {
		t.Fatalf("got %v and the problem %v, want %v", Faces(instances), problem, want)
	}
	return instances
}

// BadFile is a bad file, and the diagnostic that it deserves.
type BadFile struct {
	Data, Code string
	Line       int
	Says       string
}

// Refuses checks that each file gets its diagnostic.
func (read Reader) Refuses(t *testing.T, problems []BadFile) {
	t.Helper()
	for i, want := range problems {
		_, got := read.Read(t, want.Data)
		if got == nil || got.Code != want.Code || got.Line != want.Line || !strings.Contains(got.Message, want.Says) {
			t.Errorf("file %d: got %#v, want %s on line %d with %q", i, got, want.Code, want.Line, want.Says)
		}
	}
}

// RefusesBareUTF16 checks that a text in UTF-16 without a byte order mark gets an error, and is not misread.
func (read Reader) RefusesBareUTF16(t *testing.T, text string) {
	t.Helper()
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		if _, problem := read.Read(t, inUTF16(order, text)); problem == nil {
			t.Errorf("it is accepted (little-endian: %v)", order == unicode.LittleEndian)
		}
	}
}

// RefusesCuts checks that no proper prefix of a file passes for a level.
func (read Reader) RefusesCuts(t *testing.T, data string) {
	t.Helper()
	for length := 1; length < len(data); length++ {
		if _, problem := read.Read(t, data[:length]); problem == nil {
			t.Fatalf("the first %d of %d bytes are accepted", length, len(data))
		}
	}
}

// Faces returns the corners of all triangles, untransformed.
func Faces(instances []mesh.Instance) (all [][3]geom.Vec) {
	for _, instance := range instances {
		for _, t := range instance.Mesh.Triangles {
			v := instance.Mesh.Vertices
			all = append(all, [3]geom.Vec{v[t[0]], v[t[1]], v[t[2]]})
		}
	}
	return all
}

// Area returns the area of all triangles.
func Area(instances []mesh.Instance) (area float64) {
	for _, f := range Faces(instances) {
		area += f[1].Sub(f[0]).Cross(f[2].Sub(f[0])).Length() / 2
	}
	return area
}

// Savings returns a text as various editors would save it, by name.
func Savings(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string]string{
		"plain":            text,
		"no final newline": strings.TrimSpace(text),
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(text, "\n", "\r"),
		"tabs":             strings.ReplaceAll(text, " ", "\t"),
		"spaces":           strings.NewReplacer(" ", "   ", "\n", " \n\n  ").Replace(text),
		"no-break spaces":  strings.ReplaceAll(text, " ", "\u00A0"),
		"BOM":              "\uFEFF" + text,
		"DOS":              crlf + "\x1A",
		"UTF-16LE":         inUTF16(unicode.LittleEndian, "\uFEFF"+crlf),
		"UTF-16BE":         inUTF16(unicode.BigEndian, "\uFEFF"+text),
	}
}

func inUTF16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text) // it replaces what is invalid
	return encoded
}
