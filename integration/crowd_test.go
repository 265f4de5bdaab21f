//go:build integration

package integration

import (
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"navwatch/crowd"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/navmesh"
	"navwatch/store"
)

var (
	tracksFolder = flag.String("tracks", "", "draw the crowds' tracks into this `folder`")
	crowdSeed    = flag.Uint64("crowd-seed", 1, "the seed of the crowds' trips, doors and obstacles")
)

// An agent on its way is stuck if it stays within stuckRadii of one place for stuckSeconds, or if it moves about for
// idleSeconds and gets no nearer.
const stuckRadii, stuckSeconds, idleSeconds = 2, 30, 90

const wanderers, wanderSeconds, stepsPerSecond, wanderDoors = 200, 300, 20, 6

func TestRealLevelsNeverStickACrowd(t *testing.T) {
	for _, level := range slices.DeleteFunc(readIndex(t, "levels"), indexEntry.isDraco) {
		t.Run(path.Dir(level.File), func(t *testing.T) {
			w := newWandering(t, level)
			for second := range wanderSeconds {
				if second%5 == 4 {
					w.changeBarriers()
				}
				for range stepsPerSecond {
					w.crowd.Step(1.0 / stepsPerSecond)
					w.draw()
				}
				for i := range w.all {
					w.watch(&w.all[i], second)
				}
			}
			t.Logf("%d trips ended at their targets and %d were blocked; the longest wait was %d s", w.arrivals, w.blocked, w.longestWait)
			if w.arrivals < wanderers/2 {
				t.Error("too few arrived")
			}
			w.saveTracks(path.Dir(level.File))
		})
	}
}

type wandering struct {
	t          *testing.T
	level      indexEntry
	rng        *rand.Rand
	mesh, view *navmesh.Mesh
	// places are on the largest island.
	places   [][3]float64
	barriers navmesh.Barriers
	crowd    *crowd.Crowd
	all      []wanderer
	tracks   *image.RGBA
	bounds   geom.Box

	arrivals, blocked, longestWait int
}

type wanderer struct {
	*crowd.Agent
	target geom.Vec
	// anchor is where it last came to another place. trail has a sighting for each second, for up to idleSeconds.
	anchor sighting
	trail  []sighting
}

type sighting struct {
	at     geom.Vec
	second int
	view   *navmesh.Mesh
}

func newWandering(t *testing.T, level indexEntry) *wandering {
	w := &wandering{t: t, level: level, rng: rand.New(rand.NewPCG(*crowdSeed, 0))}
	file := writeManifest(t, realFile(t, "levels", level.File), level.manifest("voxels"))
	w.mesh = ok(navmesh.Load(ok(store.Open(buildInProcess(t, file).Store)), ""))
	w.findPlaces()
	w.addDoors(file)
	w.crowd, w.view = crowd.New(w.mesh), w.mesh
	for range wanderers {
		w.all = append(w.all, wanderer{Agent: ok(w.crowd.Add(w.place(), crowd.Options{}))})
	}
	if *tracksFolder != "" {
		w.tracks = image.NewRGBA(image.Rect(0, 0, 1200, 1200))
	}
	return w
}

func (w *wandering) findPlaces() {
	islands := map[string][][3]float64{}
	for range 4000 {
		at, _ := w.mesh.Random(w.rng.Uint64())
		name, _ := w.mesh.Island(at.Point, [3]float64{})
		if islands[name] = append(islands[name], at.Point); len(islands[name]) > len(w.places) {
			w.places = islands[name]
		}
	}
	w.bounds = geom.EmptyBox()
	for _, at := range w.places {
		w.bounds = w.bounds.With(at)
	}
	w.bounds = w.bounds.Grown(2 * w.level.Height)
}

func (w *wandering) place() [3]float64 { return w.places[w.rng.IntN(len(w.places))] }

// addDoors builds the level again with a file of doors, since it has none.
func (w *wandering) addDoors(manifest string) {
	var doors testscene.Scene
	for i := range wanderDoors {
		at, half := geom.Vec(w.place()), geom.Vec{1, 1, 1}.Scale(w.level.Height)
		half[[2]int{0, 3 - w.mesh.UpAxis()}[i%2]] /= 10
		doors = append(doors, testscene.Box(fmt.Sprint("Door", i), at.Sub(half), at.Add(half)))
	}
	source := fmt.Sprintf("\n[[source]]\npath = 'doors.obj'\nup = '%c'\nrole = 'door'\n", "xyz"[w.mesh.UpAxis()])
	w.check(os.WriteFile(filepath.Join(filepath.Dir(manifest), "doors.obj"), doors.OBJ(), 0o600))
	w.check(os.WriteFile(manifest, append(ok(os.ReadFile(manifest)), source...), 0o600))
	w.mesh = ok(navmesh.Load(ok(store.Open(buildInProcess(w.t, manifest).Store)), ""))
}

func (w *wandering) check(err error) {
	if err != nil {
		w.t.Fatal(err)
	}
}

// changeBarriers opens or closes a door, and drops one of a few barrels on an agent.
func (w *wandering) changeBarriers() {
	if door := fmt.Sprint("Door", w.rng.IntN(wanderDoors)); w.rng.IntN(2) == 0 {
		w.barriers.Close(door)
	} else {
		w.barriers.Open(door)
	}
	at := w.all[w.rng.IntN(wanderers)].Position()
	w.check(w.barriers.Put(w.rng.Uint64N(5), navmesh.Obstacle{Shape: "cylinder", Center: at, Radius: 2 * w.level.Radius, Height: w.level.Height}))
	w.view = ok(w.barriers.On(w.mesh))
	w.check(w.crowd.SetMesh(w.view))
}

// watch checks an agent once a second, and sends it on when its trip has ended.
func (w *wandering) watch(a *wanderer, second int) {
	at := geom.Vec(a.Position())
	if _, found := w.view.Nearest(at, [3]float64{}); !found && a.State() != crowd.OnLink {
		w.t.Errorf("after %d s an agent is off the navmesh at %v", second, at)
	}
	now := sighting{at, second, w.view}
	a.trail = append(a.trail, now)
	if at.Sub(a.anchor.at).Length() > stuckRadii*w.level.Radius {
		a.anchor = now
	}
	waited := second - a.anchor.second
	w.longestWait = max(w.longestWait, waited)
	switch state := a.State(); {
	case second == 0:
	case state == crowd.Arrived:
		w.arrivals++
	case state == crowd.Blocked:
		w.blocked++
	case waited <= stuckSeconds && len(a.trail) < idleSeconds:
		return
	case waited <= stuckSeconds && a.gain() > stuckRadii*w.level.Radius:
		a.trail = nil
		return
	default:
		w.t.Errorf("after %d s an agent for %.2f is stuck at %.2f, where it has been for %d s", second, a.target, at, waited)
	}
	for a.target = w.place(); a.SetTarget(a.target) != nil; {
		a.target = w.place()
	}
	a.anchor, a.trail = now, nil
}

// gain returns by how much the agent has shortened its path along its trail, leaving out what the barriers did to it.
func (a *wanderer) gain() (gain float64) {
	from := a.trail[0].at
	for i, s := range a.trail {
		if i+1 == len(a.trail) || a.trail[i+1].view != s.view {
			length := func(from geom.Vec) float64 { return s.view.Path(from, a.target, s.view.DefaultExtents()).Length }
			gain, from = gain+length(from)-length(s.at), s.at
		}
	}
	return gain
}

// draw adds each agent's place to the tracks, seen from above: green where it walks freely, and red where it is held up.
func (w *wandering) draw() {
	if w.tracks == nil {
		return
	}
	across, size := 3-w.mesh.UpAxis(), w.bounds.Max.Sub(w.bounds.Min)
	scale := float64(w.tracks.Rect.Dx()) / math.Max(size[0], size[across])
	for _, a := range w.all {
		at := geom.Vec(a.Position()).Sub(w.bounds.Min).Scale(scale)
		x, y := int(at[0]), int(at[across])
		c := w.tracks.RGBAAt(x, y)
		if geom.Vec(a.Velocity()).Length() < w.level.Height/2 {
			c.R += (255 - c.R) / 8
		} else {
			c.G += (255 - c.G) / 4
		}
		w.tracks.SetRGBA(x, y, color.RGBA{c.R, c.G, 0, 255})
	}
}

func (w *wandering) saveTracks(name string) {
	if w.tracks != nil {
		file := ok(os.Create(filepath.Join(*tracksFolder, name+".png")))
		w.check(png.Encode(file, w.tracks))
		w.check(file.Close())
	}
}
