package meshopt

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
)

// sample is a stream from the reference encoder, with what the reference decoder makes of it.
type sample struct {
	Stream
	Name, SHA256 string
	Data, Near   []byte
}

func samples(t testing.TB) []sample {
	var all []sample
	text, err := os.ReadFile("testdata/streams.json")
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil || len(all) == 0 {
		t.Fatalf("%d samples: %v", len(all), err)
	}
	return all
}

func TestAgreesWithTheReferenceDecoder(t *testing.T) {
	for _, s := range samples(t) {
		got, err := s.Decode(s.Data)
		if err != nil {
			t.Errorf("%s: %v", s.Name, err)
			continue
		}
		if s.Near == nil && fmt.Sprintf("%x", sha256.Sum256(got)) != s.SHA256 {
			t.Errorf("%s: the bytes differ", s.Name)
		}
		for at := 0; at < len(s.Near); at += 2 {
			if d := int16(binary.LittleEndian.Uint16(got[at:]) - binary.LittleEndian.Uint16(s.Near[at:])); d < -1 || d > 1 {
				t.Errorf("%s: component %d is off by %d", s.Name, at/2, d)
			}
		}
	}
}

func TestAStreamOfTheWrongLengthIsRefused(t *testing.T) {
	for _, s := range samples(t) {
		for _, data := range [][]byte{nil, s.Data[:1], s.Data[:len(s.Data)/2], s.Data[:len(s.Data)-1], append(slices.Clone(s.Data), 0)} {
			if _, err := s.Decode(data); err == nil {
				t.Errorf("%s: %d of its %d bytes were accepted", s.Name, len(data), len(s.Data))
			}
		}
	}
}

func TestImpossibleStreamsAreRefused(t *testing.T) {
	for _, s := range []Stream{
		{"ATTRIBUTES", "", 1 << 40, 4},
		{"ATTRIBUTES", "", -1, 4},
		{"ATTRIBUTES", "", 1, 0},
		{"ATTRIBUTES", "", 1, 6},
		{"ATTRIBUTES", "", 1, 260},
		{"ATTRIBUTES", "QUATERNION", 1, 4},
		{"ATTRIBUTES", "COLOR", 1, 4},
		{"TRIANGLES", "", 4, 2},
		{"TRIANGLES", "", 3000, 2},
		{"INDICES", "", 1000, 4},
		{"INDICES", "EXPONENTIAL", 1, 4},
		{"POINTS", "", 1, 4},
	} {
		if s.Check(100) == nil {
			t.Errorf("%v passed", s)
		}
	}
}

func FuzzDecode(f *testing.F) {
	modes, filters := []string{"ATTRIBUTES", "TRIANGLES", "INDICES"}, []string{"NONE", "EXPONENTIAL", "QUATERNION"}
	for _, s := range samples(f) {
		f.Add(uint8(slices.Index(modes, s.Mode)), uint8(slices.Index(filters, s.Filter)), s.Count, s.Stride, s.Data)
	}
	f.Fuzz(func(t *testing.T, mode, filter uint8, count, stride int, data []byte) {
		out, err := Stream{modes[mode%3], filters[filter%3], count, stride}.Decode(data)
		if err == nil && (len(out) != count*stride || len(out) > 1024*len(data)+8192) {
			t.Errorf("%d bytes gave %d, for %d elements of %d", len(data), len(out), count, stride)
		}
	})
}
