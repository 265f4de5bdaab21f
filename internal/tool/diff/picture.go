package diff

import (
	"fmt"
	"image/color"
	"io"
	"slices"
	"strconv"

	"navwatch/internal/export/picture"
)

// colors are from Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
var colors = map[Change]color.RGBA{
	Lost: {0xd5, 0x5e, 0x00, 255}, Gained: {0x00, 0x9e, 0x73, 255}, CutOff: {0xcc, 0x79, 0xa7, 255},
	Joined: {0x56, 0xb4, 0xe9, 255}, Repainted: {0xf0, 0xe4, 0x42, 255},
}

// WritePNG draws the first agent that differs, or else the first.
func (r *Result) WritePNG(w io.Writer) error {
	return r.Agents[max(0, slices.IndexFunc(r.Agents, (*Agent).Differs))].WritePNG(w)
}

// WritePNG draws the newer navmesh with the changes on it, numbered as in [Agent.Lines].
func (a *Agent) WritePNG(w io.Writer) error {
	highlights := picture.Highlights{Title: a.Name + ": " + a.Status}
	for _, change := range Changes {
		tint := picture.Tint{Label: fmt.Sprintf("%v %s", change, showArea(a.Areas[change])), Color: colors[change]}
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
	for i, region := range a.listed() {
		highlights.Pins = append(highlights.Pins, picture.Pin{Label: strconv.Itoa(i + 1), At: a.world.Frame.In(region.At), Color: colors[region.Change]})
	}
	return picture.WriteHighlights(w, a.world, highlights)
}
