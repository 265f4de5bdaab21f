package navmesh_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/build"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/manifest"
	"navwatch/navmesh"
)

// teleporters returns one-way links on the plain: far or near, and free, cheap or dear.
func teleporters(r *rand.Rand, count int) (links []manifest.Link) {
	for i := range count {
		from, to := onPlain(r), onPlain(r)
		to = from.Lerp(to, []float64{1, 1, 0.2}[r.IntN(3)])
		links = append(links, manifest.Link{
			From: manifest.Place{Point: from}, To: manifest.Place{Point: to}, Name: fmt.Sprint(i), Kind: "portal",
			Cost: []float64{0, 1, 10, 80}[r.IntN(4)], HasCost: true,
		})
	}
	return links
}

func onPlain(r *rand.Rand) geom.Vec { return geom.Vec{96*r.Float64() - 48, 0, 96*r.Float64() - 48} }

// cheapestOnPlain runs Bellman and Ford's algorithm on the exits of the links.
func cheapestOnPlain(links []manifest.Link, rate float64, from, to geom.Vec) float64 {
	toExit := slices.Repeat([]float64{math.Inf(1)}, len(links))
	costTo := func(at geom.Vec) float64 {
		least := rate * at.Sub(from).Length()
		for i, link := range links {
			least = min(least, toExit[i]+rate*at.Sub(link.To.Point).Length())
		}
		return least
	}
	for settled := false; !settled; {
		settled = true
		for i, link := range links {
			if cost := costTo(link.From.Point) + link.Cost; cost < toExit[i] {
				toExit[i], settled = cost, false
			}
		}
	}
	return costTo(to)
}

func TestPathsAmongTeleportersAreTheCheapestWhateverIsLoaded(t *testing.T) {
	t.Parallel()
	r, project := rand.New(rand.NewPCG(1, 0)), teststore.New(t, smallTiles)
	s := project.Build(plain)
	refreshed, stream, taken := must(navmesh.Load(s, "")), must(navmesh.NewStream(s, "")), 0
	for _, count := range []int{1, 4, 150, 12, 0} {
		// Some blocks of the index keep their links.
		links := slices.Concat(project.Manifest.Links[:min(count, len(project.Manifest.Links))/2], teleporters(r, count))
		project.Manifest.Links = links
		project.Build(plain)
		if count == 12 { // it writes every record anew
			must(build.GC(t.Context(), s.Path(), build.Options{}))
		}
		refreshed = must(refreshed.Refresh())
		must(stream.Refresh())
		loaded := must(navmesh.Load(s, ""))
		for range 40 {
			from, to, rate := onPlain(r), onPlain(r), []float64{1, 1, 0.25, 5}[r.IntN(4)]
			ask := func(m *navmesh.Mesh) navmesh.Path {
				return must(m.With(navmesh.Filter{Costs: map[string]float64{"ground": rate}})).Path(from, to, m.DefaultExtents())
			}
			check(stream.Follow(navmesh.Sphere{Center: from, Radius: 2}))
			want := cheapestOnPlain(links, rate, from, to)
			for mesh, path := range map[string]navmesh.Path{"loaded": ask(loaded), "refreshed": ask(refreshed), "streamed": must(navmesh.Query(stream, ask))} {
				if math.Abs(path.Cost-want) > 0.03*rate {
					t.Fatalf("%s, with %d links: %+v, want a cost of %v", mesh, len(links), path, want)
				}
				for _, step := range path.Links {
					taken++
					if step.Kind != "portal" || !slices.ContainsFunc(links, func(l manifest.Link) bool {
						return l.Name == step.Name && near(l.From.Point, path.Points[step.Index], 0.02)
					}) {
						t.Errorf("%s: %+v takes an unknown link", mesh, path)
					}
				}
			}
		}
	}
	if taken < 200 {
		t.Errorf("only %d links were taken", taken)
	}
}

func TestATeleporterThatIsOfNoUseLoadsNoFurtherTile(t *testing.T) {
	loadedWith := func(links string) int {
		stream := must(navmesh.NewStream(teststore.Build(t, plain, smallTiles+links), ""))
		must(navmesh.Query(stream, func(m *navmesh.Mesh) navmesh.Path {
			return m.Path([3]float64{-40, 0, 1}, [3]float64{20, 0, 2}, m.DefaultExtents())
		}))
		return stream.Loaded()
	}
	// It ends beside the goal, so the distance from the nearest exit alone would be no guide.
	if with, without := loadedWith("[[link]]\nfrom = [45, 0, 45]\nto = [21, 0, 2]\ncost = 0"), loadedWith(""); with > without {
		t.Errorf("the query loaded %d tiles, and %d without the teleporter", with, without)
	}
}

// BenchmarkPathAmongTeleporters asks for paths of any length in a level with obstacles.
func BenchmarkPathAmongTeleporters(b *testing.B) {
	r, level := rand.New(rand.NewPCG(1, 0)), slices.Clone(plain)
	for i := range 400 {
		at := onPlain(r)
		level = append(level, testscene.Box(fmt.Sprint("post", i), at, at.Add(geom.Vec{1, 3, 1})))
	}
	project := teststore.New(b, "")
	for _, count := range []int{0, 4, 40, 1000} {
		project.Manifest.Links = teleporters(r, count)
		mesh := must(navmesh.Load(project.Build(level), ""))
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for ends := rand.New(rand.NewPCG(2, 0)); b.Loop(); {
				mesh.Path(onPlain(ends), onPlain(ends), mesh.DefaultExtents())
			}
		})
	}
}
