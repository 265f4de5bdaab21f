package diff

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/export/picture"
)

// colors are from Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
var colors = map[Change]color.RGBA{
	Lost: {0xd5, 0x5e, 0x00, 255}, Gained: {0x00, 0x9e, 0x73, 255}, CutOff: {0xcc, 0x79, 0xa7, 255},
	Joined: {0x56, 0xb4, 0xe9, 255}, Repainted: {0xf0, 0xe4, 0x42, 255},
}

// mostListed is how many regions of one kind are named in text, and numbered in a picture.
const mostListed = 10

// Listed returns the regions that are named. Their numbers count from 1.
func (a *Agent) Listed() (listed []Region) {
	counts := map[Change]int{}
	for _, r := range a.Regions {
		counts[r.Change]++
		if counts[r.Change] <= mostListed {
			listed = append(listed, r)
		}
	}
	return listed
}

// String returns the change in words.
func (c Change) String() string { return strings.ReplaceAll(string(c), "_", " ") }

// ShowArea writes four digits, or all before the point.
func ShowArea(area float64) string {
	if area >= 1000 {
		return strconv.FormatFloat(math.Round(area), 'f', -1, 64)
	}
	return strconv.FormatFloat(area, 'g', 4, 64)
}

// WritePNG draws the first agent that differs, or else the first.
func (r *Result) WritePNG(w io.Writer) error {
	a := r.Agents[max(0, slices.IndexFunc(r.Agents, (*Agent).Differs))]
	highlights := picture.Highlights{Title: a.Name + ": " + a.Status}
	for _, change := range Changes {
		tint := picture.Tint{Label: fmt.Sprintf("%v %s", change, ShowArea(a.Areas[change])), Color: colors[change]}
		for _, region := range a.Regions {
			if region.Change == change {
				for _, p := range region.patches {
					tint.Polygons = append(tint.Polygons, p)
				}
			}
		}
		if len(tint.Polygons) > 0 {
			highlights.Tints = append(highlights.Tints, tint)
		}
	}
	for i, region := range a.Listed() {
		highlights.Pins = append(highlights.Pins, picture.Pin{Label: strconv.Itoa(i + 1), At: a.world.Frame.In(region.At), Color: colors[region.Change]})
	}
	return picture.WriteHighlights(w, a.world, highlights)
}
