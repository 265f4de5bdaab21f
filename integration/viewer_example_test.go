//go:build integration

package integration

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"navwatch/examples"

	"github.com/chromedp/chromedp"
)

const (
	anyPort = "127.0.0.1:0"
	// fromTheTop shows the example from above, with viewHeight metres from the top of the view to its bottom.
	fromTheTop = "/#camera=top&pose=0,0,0,0.5,0.8,50"
	viewHeight = 45
)

// props is a file that tests add to. Its one box is buried in the ground.
var props = boxOBJ("Footing", [3]float64{20, -0.4, -16}, [3]float64{21, -0.2, -15})

// project is a copy of the example.
type project struct {
	t                     *testing.T
	dir, manifest, design string
}

func newProject(t *testing.T) *project {
	dir := t.TempDir()
	p := &project{t: t, dir: dir, manifest: filepath.Join(dir, "manifest.toml")}
	p.design = "[[agent]]\nname = 'human'\n[[source]]\npath = 'yard.gltf'\n[[source]]\npath = 'props.obj'\n" + examples.YardDesign()
	p.save("yard.gltf", examples.Yard())
	p.save("props.obj", props)
	p.save("manifest.toml", p.design)
	return p
}

// save replaces a file in one step.
func (p *project) save(name, text string) {
	p.t.Helper()
	temporary := filepath.Join(p.dir, ".saving")
	if err := os.WriteFile(temporary, []byte(text), 0o666); err != nil {
		p.t.Fatal(err)
	}
	if err := os.Rename(temporary, filepath.Join(p.dir, name)); err != nil {
		p.t.Fatal(err)
	}
}

// watch opens the viewer of a watch, once that has built the project.
func (p *project) watch(path string) *page {
	p.t.Helper()
	url, _ := serve(p.t, anyPort, "watch", "-m", p.manifest)
	tab := newPage(p.t, url)
	tab.open(path)
	tab.waitForText("#agent", "human")
	return tab
}

// versions returns the versions of the store's tiles, by "I/J".
func (p *project) versions() map[string]string {
	p.t.Helper()
	versions := map[string]string{}
	for _, tile := range decode[struct {
		Tiles []struct {
			Tile    [2]int
			Version string
		}
	}](p.t, run(p.t, "", navwatch, "query", "tiles", "--json", "-m", p.manifest))[0].Tiles {
		versions[fmt.Sprintf("%d/%d", tile.Tile[0], tile.Tile[1])] = tile.Version
	}
	return versions
}

// boxOBJ returns a box to append to an OBJ file.
func boxOBJ(name string, low, high [3]float64) string {
	text := "o " + name + "\n"
	for _, y := range []float64{low[1], high[1]} {
		text += fmt.Sprintf("v %[1]g %[5]g %[2]g\nv %[1]g %[5]g %[4]g\nv %[3]g %[5]g %[4]g\nv %[3]g %[5]g %[2]g\n",
			low[0], low[2], high[0], high[2], y)
	}
	return text + "f -8 -7 -3 -4\nf -7 -6 -2 -3\nf -6 -5 -1 -2\nf -5 -8 -4 -1\nf -8 -5 -6 -7\nf -4 -3 -2 -1\n"
}

// pixelOf returns where the view from the top shows a place.
func (p *page) pixelOf(x, z float64) (px, py float64) {
	p.t.Helper()
	view := evaluate[struct{ X, Y, Width, Height float64 }](p,
		`document.querySelector('#view').getBoundingClientRect().toJSON()`)
	perMetre := view.Height / viewHeight
	return view.X + view.Width/2 + x*perMetre, view.Y + view.Height/2 + z*perMetre
}

func (p *page) clickAt(x, z float64, options ...chromedp.MouseOption) {
	p.t.Helper()
	px, py := p.pixelOf(x, z)
	p.do(chromedp.MouseClickXY(px, py, options...))
}

// hueOf names a pixel's colour, if it is one that the tests look for.
func hueOf(picture image.Image, x, y int) string {
	r, g, b, _ := picture.At(x, y).RGBA()
	red, green, blue := int(r>>8), int(g>>8), int(b>>8)
	switch {
	case blue > red+70 && green > red+40:
		return "ground"
	case red > 240 && green > 210 && blue < 110:
		return "path"
	case red > green+30 && green > blue+80:
		return "water"
	case max(red, green, blue) < 40:
		return "nothing"
	case max(red, green, blue)-min(red, green, blue) < 20:
		return "level"
	}
	return fmt.Sprintf("#%02x%02x%02x", red, green, blue)
}

// wantHue looks at the screen around a place, and lets a thin line cross it.
func (p *page) wantHue(want string, x, z float64) {
	p.t.Helper()
	px, py := p.pixelOf(x, z)
	picture, hues := p.screenshot(), map[string]int{}
	for k := range 25 {
		hues[hueOf(picture, int(px)+k%5-2, int(py)+k/5-2)]++
	}
	if hues[want] < 10 {
		p.t.Errorf("the pixels at %g, %g show %v, want %s", x, z, hues, want)
	}
}

// number reads the number that follows a word in an element.
func (p *page) number(selector, word string) (value float64) {
	p.t.Helper()
	text := p.text(selector)
	_, rest, _ := strings.Cut(text, word)
	if _, err := fmt.Sscan(rest, &value); err != nil {
		p.t.Fatalf("%s has no number after %q: %q", selector, word, text)
	}
	return value
}
