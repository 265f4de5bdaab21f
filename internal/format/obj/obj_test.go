package obj

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/testing/testformat"
)

// readText reads text whole and in tiny chunks, checks that all readings agree and keep the mesh's contract, and
// returns one.
func readText(t *testing.T, text string) ([]mesh.Instance, error) {
	t.Helper()
	whole, wholeErr := testformat.Instances(Read(scan.InMemory(parallel.NewPool(t.Context(), 1), []byte(text))))
	for _, length := range []int64{1, 23, 100} {
		cut, err := testformat.Instances(read(scan.InMemory(parallel.NewPool(t.Context(), 3), []byte(text)), length))
		if fmt.Sprint(err) != fmt.Sprint(wholeErr) || !reflect.DeepEqual(err, wholeErr) || !reflect.DeepEqual(cut, whole) {
			t.Fatalf("in chunks of %d: %v, %#v\nwhole: %v, %#v", length, testformat.Faces(cut), err, testformat.Faces(whole), wholeErr)
		}
	}
	for _, instance := range whole {
		used := map[uint32]bool{}
		for _, triangle := range instance.Mesh.Triangles {
			for _, index := range triangle {
				used[index] = scan.IsFinite(instance.Mesh.Vertices[index][0])
			}
		}
		if len(used) == 0 || len(used) != len(instance.Mesh.Vertices) {
			t.Fatalf("%d of %d vertices are used", len(used), len(instance.Mesh.Vertices))
		}
	}
	return whole, wholeErr
}

const (
	corners = "v 0 0 0\nv 0 0 1.5\nv 2 -0.25 1.5\nv 2 0 0\n"
	square  = corners + "f 1 2 3\nf 1 3 4\n"
)

func inUTF16(order binary.AppendByteOrder, text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

var spellings = map[string]string{
	"plain":            square,
	"quad":             corners + "f 1 2 3 4\n",
	"no final newline": strings.TrimSpace(square),
	"CRLF":             strings.ReplaceAll(square, "\n", "\r\n"),
	"CR":               strings.ReplaceAll(square, "\n", "\r"),
	"tabs":             strings.ReplaceAll(square, " ", "\t"),
	"spaces":           strings.NewReplacer(" ", "   ", "\n", " \n\n  ").Replace(square),
	"trailing spaces":  strings.ReplaceAll(square, "\n", " \n"),
	"BOM":              "\uFEFF" + square,
	"joined files":     corners + "\uFEFFf 1 2 3 4\n\x1A",
	"UTF-16LE":         inUTF16(binary.LittleEndian, "\uFEFF"+square),
	"UTF-16BE":         inUTF16(binary.BigEndian, "\uFEFF"+square),
	"continued":        strings.ReplaceAll(square, " ", " \\\r\n"),
	"continued tight":  strings.ReplaceAll(square, " ", "\\ \n") + "\\",
	"comments":         "# from C:\\levels\\\n" + strings.ReplaceAll(square, "\n", " # f 9 9 9 \\\n"),
	"tight comments":   strings.ReplaceAll(square, "\n", "#x\\\n"),
	"weights":          strings.ReplaceAll(corners, "\n", " 1.0\n") + "f 1 2 3 4\n",
	"colours":          strings.ReplaceAll(corners, "\n", " 0.5 nan 1\n") + "f 1 2 3 4\n",
	"numbers":          "v +0 0. .0\nv 0e5 0 15E-1\nv 2.00000000000000000000 -.25 +1.5\nv 000000000002 0 0\nf +1 2 0000000003 4\n",
	"slashes":          corners + "vt 0 0\nvn 0 1 \\\n0\nf 1/1 2/1 3/1\nf 1//1 3/-1/-1 4/1/1\n",
	"negative":         "v 9 9 9\n" + corners + "f -4 -3 -2\nv 9 9 9\nf -5/1 4 -2\n",
	"faces first":      "f 1 2 3 4\n" + corners,
	"earlier object":   "o a\n" + corners + "f 1 2 3\no b\nf 1 3 4\n",
	"other elements":   "mtllib a b.mtl\ns off\n" + square + "l 1 2\np 3\nvp 0.5\ncurv2 1 2\n",
}

func TestSpellingsOfOneSquare(t *testing.T) {
	want := [][3]geom.Vec{{{0, 0, 0}, {0, 0, 1.5}, {2, -0.25, 1.5}}, {{0, 0, 0}, {2, -0.25, 1.5}, {2, 0, 0}}}
	for name, text := range spellings {
		t.Run(name, func(t *testing.T) {
			if got, err := readText(t, text); err != nil || !slices.Equal(testformat.Faces(got), want) {
				t.Errorf("got %v, %v", testformat.Faces(got), err)
			}
		})
	}
}

func TestConcaveFace(t *testing.T) {
	instances, err := readText(t, "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nf 1 2 3 4\n")
	if area := testformat.Area(instances); err != nil || area != 6 {
		t.Errorf("the dart has an area of %v, and error %v", area, err)
	}
}

func TestNamesAndMaterials(t *testing.T) {
	const face = "f 1 2 3\n"
	instances, err := readText(t, inUTF16(binary.LittleEndian, "\uFEFF"+corners+face+"g left wall\nusemtl Material #25\n"+face+
		"g empty\no Tür🚪 # the door\n"+face+"g top\nusemtl oak\n"+face+face+"o Tür🚪\nusemtl oak\n"+face+"o b#1\n"+face))
	var got []string
	for _, i := range instances {
		var runs []string
		for _, run := range i.Mesh.Materials {
			runs = append(runs, fmt.Sprintf("{%d %s}", run.First, run.Name))
		}
		got = append(got, fmt.Sprintf("%q %v %d %v", i.Name, i.Part, len(i.Mesh.Triangles), runs))
	}
	want := []string{
		`"" true 1 [{0 }]`,
		`"left wall" true 1 [{0 Material #25}]`,
		`"Tür🚪" false 4 [{0 Material #25} {1 oak}]`,
		`"b#1" false 1 [{0 oak}]`,
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

var problems = []struct{ line, code, says string }{
	{"f 1 2 9", "obj_index", "vertex 9 of 8"},
	{"f 1/1 2/1 3/1 9/1", "obj_index", "vertex 9 of 8"},
	{"f 1 2 -5", "obj_index", "only 4 precede"},
	{"f 0 1 2", "obj_index", "count from 1"},
	{"f 1 2 4294967297", "obj_index", "not a vertex number"},
	{"f 1 2 3.5", "obj_index", "not a vertex number"},
	{"f 1 2 3-1", "obj_index", "not a vertex number"},
	{"f 1 2 3/1f 1 2 3", "obj_index", "not a vertex number"},
	{"f 1 2", "obj_syntax", "2 of at least 3"},
	{"f 1 2 ", "obj_syntax", "2 of at least 3"},
	{"v 1 2 ", "obj_syntax", "2 of its 3"},
	{"v 1 \\\n2", "obj_syntax", "2 of its 3"},
	{"v 1 2 nan", "obj_not_finite", "not finite"},
	{"v -nan(ind) 2 3", "obj_not_finite", "not finite"},
	{"v 1 -inf 3", "obj_not_finite", "not finite"},
	{"v 1 2 1e999", "obj_not_finite", "not finite"},
	{"v 1 2 1.#INF00", "obj_not_finite", "not finite"},
	{"v 1 2 3,5", "obj_number", "decimal points"},
	{"v 1 2 -", "obj_number", "not a number"},
	{"v 1 2 0x1p2", "obj_number", "not a number"},
	{"v 1 2 3 v 4 5 6", "obj_number", "not a number"},
	{"v1 2 3", "obj_syntax", "does not start"},
	{"V 1 2 3", "obj_syntax", "does not start"},
	{"<html>", "obj_syntax", "does not start"},
	{"\x00\x01\x02", "obj_binary", "binary"},
	{"surf 0 1 0 1 1 2 3 4", "obj_surface", "polygon mesh"},
}

func TestErrorsGiveLineAndRemedy(t *testing.T) {
	for _, c := range problems {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			_, err := readText(t, strings.ReplaceAll(corners+"\nf 1 \\\n2 3\n"+c.line+"\n"+square, "\n", lineEnd))
			d, ok := errors.AsType[*diag.Diagnostic](err)
			if !ok || d.Code != c.code || d.Line != 8 || !strings.Contains(d.Message, c.says) || !strings.Contains(d.Message, "; ") {
				t.Errorf("%q: got %#v", c.line, err)
			}
		}
	}
}

func TestFileThatShrinksIsAnError(t *testing.T) {
	_, err := Read(&scan.File{Pool: parallel.NewPool(t.Context(), 1), Data: strings.NewReader(square), Size: int64(len(square) + 1)})
	if d, ok := errors.AsType[*diag.Diagnostic](err); !ok || d.Code != "source_changed" {
		t.Errorf("got %v", err)
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(scan.InMemory(parallel.NewPool(ctx, 2), []byte(square))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNumbersAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		number := random.NormFloat64() * math.Pow(10, float64(random.IntN(16)-6))
		word := strconv.FormatFloat(number, "fffeg"[random.IntN(5)], random.IntN(20)-1, 64)
		want, _ := strconv.ParseFloat(word, 64)
		got, end := quickNumber([]byte(word+strings.Repeat("\n", textMargin)), 0)
		if end != len(word) || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s read as %v, up to %d", word, got, end)
		}
	}
}

func TestRunsOfLinesReadAsSingleLinesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	problems := 0
	for round := range 3000 {
		var text []byte
		lineEnd, vertices := []string{"\n", "\r\n"}[round%2], 1+random.IntN(24)
		for range vertices {
			text = append(text, 'v')
			for range 3 {
				number := random.NormFloat64() * math.Pow(10, float64(random.IntN(10)-3))
				text = strconv.AppendFloat(append(text, ' '), number, 'f', random.IntN(13), 64)
			}
			text = append(text, lineEnd...)
		}
		for width := random.IntN(10); random.IntN(20) > 0; {
			corner := func() int { return 1 + random.IntN(vertices) }
			text = fmt.Appendf(text, "f %0*d %0*d %0*d%s", width, corner(), width, corner(), width, corner(), lineEnd)
		}
		for range random.IntN(3) {
			const slips = "0.-+e /:\r\n\x01\xb1"
			text[random.IntN(len(text))] = slips[random.IntN(len(slips))]
		}
		quick, quickErr := readText(t, string(text))
		general, err := readText(t, strings.ReplaceAll(string(text), " ", "\t"))
		if !reflect.DeepEqual(err, quickErr) || !reflect.DeepEqual(general, quick) {
			t.Fatalf("%q\nwith tabs: %v, %v\nwith spaces: %v, %v", text, testformat.Faces(general), err, testformat.Faces(quick), quickErr)
		}
		if err != nil {
			problems++
		}
	}
	if problems < 500 || problems > 2000 {
		t.Errorf("%d of the texts had problems", problems)
	}
}

// FuzzRead checks that no text causes a panic, and that neither chunking nor the quick paths change the answer.
func FuzzRead(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	for _, c := range problems {
		f.Add(square + c.line)
	}
	f.Add("v 0 0 0\nv 4 0 0\nv 4 4 0\nv 2 1 0\nv 0 4 0\ng a\nusemtl b\nf 1 2 3 4 5\no c\nf 5 1 3 2 4 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		quick, quickErr := readText(t, text)
		if strings.Contains(text, "\x00") || strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
			return // a tab may change what encoding this seems to be
		}
		general, err := readText(t, strings.ReplaceAll(text, " ", "\t"))
		if !reflect.DeepEqual(err, quickErr) || !reflect.DeepEqual(general, quick) {
			t.Fatalf("with tabs: %v, %v\nwith spaces: %v, %v", testformat.Faces(general), err, testformat.Faces(quick), quickErr)
		}
	})
}

func TestBareUTF16IsRefused(t *testing.T) { testformat.Reader(Read).RefusesBareUTF16(t, square) }
