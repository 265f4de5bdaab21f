package tile

import (
	"reflect"
	"testing"

	"navwatch/internal/base/geom"
)

func FuzzDecodeDirectory(f *testing.F) {
	sample := &Directory{
		Doors:  []Door{{"Gate", 7, []Prism{{[]geom.Point{{X: -4, Z: 9}}, -3, 800}}}},
		Links:  []NamedLink{{"vent", []geom.Coord{{I: -1, J: 2}}}},
		Inlets: Inlets{2, [][2]geom.Coord{{{I: 5}, {J: -6}}}},
	}
	if back, err := DecodeDirectory(sample.Encode()); err != nil || !reflect.DeepEqual(back, sample) {
		f.Fatalf("a directory is read back as %+v, %v", back, err)
	}
	f.Add(sample.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		d, err := DecodeDirectory(data)
		if err != nil {
			return
		}
		if again, err := DecodeDirectory(d.Encode()); err != nil || !reflect.DeepEqual(again, d) {
			t.Errorf("%+v is read back as %+v, %v", d, again, err)
		}
	})
}
