package model

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"navwatch/internal/base/geom"
	"navwatch/internal/source"
)

// WriteOBJ writes the model in the manifest's frame, less an origin that is given in that frame.
func (m *Model) WriteOBJ(to io.Writer, origin geom.Vec) error {
	w := bufio.NewWriterSize(to, 1<<16)
	up := map[geom.Frame]string{geom.YUp: "y", geom.ZUp: "z"}[m.Frame]
	text := fmt.Appendf(nil, "# %s: %s, %s up", source.ExportMark, m.Title, up)
	if origin != (geom.Vec{}) {
		text = fmt.Appendf(text, "\n# Add %v to get world coordinates.", origin)
	}
	// The writer keeps its first error, and Flush returns it.
	endLine := func() {
		text = append(text, '\n')
		_, _ = w.Write(text)
		text = text[:0]
	}
	endLine()
	base := int64(1)
	for i := range m.Objects {
		o := &m.Objects[i]
		text = append(text, "o "+objName(o.Name)...)
		endLine()
		for _, vertex := range o.Vertices {
			text = append(text, 'v')
			for _, value := range m.Frame.Out(o.Transform.Apply(vertex)).Sub(origin) {
				text = appendDecimal(append(text, ' '), value, m.decimals)
			}
			endLine()
		}
		first, mirrors := 0, o.Transform.Mirrors()
		for _, run := range o.Runs {
			text = append(text, "usemtl "+objName(run.Material.Name)...)
			endLine()
			for _, triangle := range o.Triangles[first:run.End] {
				text = append(text, 'f')
				for _, vertex := range corners(triangle, mirrors) {
					text = strconv.AppendInt(append(text, ' '), base+int64(vertex), 10)
				}
				endLine()
			}
			first = run.End
		}
		base += int64(len(o.Vertices))
	}
	return w.Flush()
}

// objName replaces what would end a line, continue it or start a comment, since OBJ has no escapes.
func objName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '#' || r == '\\' || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) {
			return '_'
		}
		return r
	}, name)
}

// appendDecimal appends value with no exponent and no trailing zeros, rounded unless decimals is 0.
func appendDecimal(text []byte, value float64, decimals int) []byte {
	// A scaled value under 2^50, as any on the grid is, has no stray digits in its shortest form.
	if scale := math.Pow10(decimals); decimals > 0 && math.Abs(value*scale) < 1<<53 {
		value = math.Round(value*scale) / scale
	}
	return strconv.AppendFloat(text, value+0, 'f', -1, 64) // adding 0 turns -0 into 0
}
