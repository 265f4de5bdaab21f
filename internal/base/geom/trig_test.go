package geom

import (
	"math"
	"testing"
)

func TestSinCosIsExactAtRightAngles(t *testing.T) {
	for quarter := -9; quarter <= 9; quarter++ {
		sin, cos := SinCos(float64(90 * quarter))
		want := [4][2]float64{{0, 1}, {1, 0}, {0, -1}, {-1, 0}}[quarter&3]
		if math.Float64bits(sin) != math.Float64bits(want[0]) || math.Float64bits(cos) != math.Float64bits(want[1]) {
			t.Errorf("SinCos(%d) = %v, %v, want %v", 90*quarter, sin, cos, want)
		}
	}
}

func TestSinCosAgreesWithPackageMath(t *testing.T) {
	for eighth := -3200; eighth <= 3200; eighth++ {
		degrees := float64(eighth) / 8
		sin, cos := SinCos(degrees)
		wantSin, wantCos := math.Sincos(degrees * math.Pi / 180)
		if math.Abs(sin-wantSin) > 2e-15 || math.Abs(cos-wantCos) > 2e-15 {
			t.Fatalf("SinCos(%v) = %v, %v, want %v, %v", degrees, sin, cos, wantSin, wantCos)
		}
	}
}
