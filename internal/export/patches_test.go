package export

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/export/picture"
	"navwatch/internal/scene"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// pictureOf draws a level with no navmesh.
func pictureOf(t *testing.T, level testscene.Scene, brushes string) image.Image {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "level.obj"), level.OBJ(), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, manifest.FileName), []byte("source = [{path = 'level.obj'}]\n"+brushes), 0o666))
	m, err := manifest.Load(filepath.Join(dir, manifest.FileName))
	must(t, err)
	options := picture.Options{Width: picture.MinWidth}
	options.Level, err = scene.Load(t.Context(), m, 1)
	must(t, err)
	options.Patches, err = (&Exporter{Manifest: m, Jobs: 2}).loadPatches(t.Context(), "")
	must(t, err)
	var file bytes.Buffer
	must(t, picture.Write(&file, &tile.World{Grid: geom.Grid{VoxelSize: 0.2, TileVoxels: 64}}, options))
	img, err := png.Decode(&file)
	must(t, err)
	return img
}

func TestAPictureShowsBrushesAsIfTheyWereModelled(t *testing.T) {
	box := func(x0, y0, z0, x1, y1, z1 float64) testscene.Object {
		return testscene.Box("box", geom.Vec{x0, y0, z0}, geom.Vec{x1, y1, z1})
	}
	const brushes = `brush = [{shape = "box", op = "subtract", center = [12, 0, 10], size = [6, 4, 30]},
		{shape = "box", op = "add", center = [22, 0.5, 12], size = [4, 1, 4]}]`
	slab := testscene.Scene{box(0, -1, 0, 30, 0, 20)}
	modelled := pictureOf(t, testscene.Scene{box(0, -1, 0, 9, 0, 20), box(15, -1, 0, 30, 0, 20), box(20, 0, 10, 24, 1, 14)}, "")
	unlike := func(img image.Image) (share float64) {
		size := modelled.Bounds().Size()
		for n := range size.X * size.Y {
			got, _, _, _ := img.At(n%size.X, n/size.X).RGBA()
			if want, _, _, _ := modelled.At(n%size.X, n/size.X).RGBA(); max(got, want)-min(got, want) > 0x400 {
				share += 1 / float64(size.X*size.Y)
			}
		}
		return share
	}
	// The lines along the tops of walls may differ.
	if with, without := unlike(pictureOf(t, slab, brushes)), unlike(pictureOf(t, slab, "")); with > 0.01 || without < 0.1 {
		t.Errorf("%.3f of the pixels differ with brushes, and %.3f without", with, without)
	}
}
