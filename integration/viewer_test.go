//go:build integration

package integration

import (
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestViewerShowsAndExplainsTheExample(t *testing.T) {
	tab := newProject(t).watch(fromTheTop)
	tab.wantHue("ground", 10, 14)
	tab.wantHue("water", 2, 7)
	tab.wantHue("nothing", 0, -20)
	tab.wantText("#labels", "gate", "lookout")
	tab.wantText("#legend", "ground", "water")
	tab.press("2")
	tab.wantHue("level", 10, 14)
	tab.press("2")

	tab.clickAt(2, 7)
	tab.wantText("#selection", "Walkable", "Polygon", "water", "FountainStep", "Pond", "0, 0, built in", "yard.gltf")
	tab.clickAt(6.5, 17.5)
	tab.wantText("#selection", "No navmesh here", "wall of 'YardWallSouthEast'", "radius is 0.4")

	// The slice takes the roof off the hall, for the eye and for a click.
	tab.clickAt(-6, -6)
	tab.wantText("#selection", "HallRoof")
	tab.press(strings.Repeat("[", 24))
	tab.clickAt(-6, -6)
	tab.wantText("#selection", "Walkable", "Ground")
	tab.press(strings.Repeat("[", 16))
	tab.wantText("#notice", "slice hides")

	// Each layer and each colouring makes a picture of its own.
	tab.press(kb.Escape + strings.Repeat("]", 46))
	seen := map[string]rune{tab.canvas(): ' '}
	for _, key := range "345679mmm18" {
		tab.press(string(key))
		picture := tab.canvas()
		if earlier, same := seen[picture]; same {
			t.Errorf("the key %c gives the picture of %q", key, earlier)
		}
		seen[picture] = key
	}
}

func TestViewerFollowsSaves(t *testing.T) {
	project := newProject(t)
	tab := project.watch(fromTheTop)
	tab.press("p")
	tab.clickAt(3, 15.9)
	tab.wantText("#path", "Now click the goal")
	tab.clickAt(10, 15.9)
	straight := tab.number("#path", "Length")
	if math.Abs(straight-7) > 0.2 {
		t.Errorf("the path is %g long, want 7", straight)
	}
	tab.wantHue("path", 6.5, 15.9)
	tab.press("pp")

	const name = `<script>window.ran=1</script><img/src=x/onerror=window.ran=1>`
	evaluate[bool](tab, `(new MutationObserver(() => {
		window.mostFlashing = Math.max(window.mostFlashing ?? 0, document.querySelector('#view').dataset.flashing);
	}).observe(document.querySelector('#view'), {attributes: true}), true)`)
	navmeshes, levels := len(tab.tilesFetched("navmesh")), len(tab.tilesFetched("level"))
	versions := project.versions()
	project.save("props.obj", props+boxOBJ(name, [3]float64{6.2, 0, 14.9}, [3]float64{6.8, 3, 16.9}))
	tab.waitFor("window.mostFlashing")
	tab.settle()
	// A neighbour has a new version too, if the way that it joins the built tile has changed.
	changed := project.versions()
	maps.DeleteFunc(changed, func(tile, version string) bool { return versions[tile] == version })
	got, want := slices.Sorted(slices.Values(tab.tilesFetched("navmesh")[navmeshes:])), slices.Sorted(maps.Keys(changed))
	if len(want) > 4 || !slices.Equal(got, want) {
		t.Errorf("fetched the navmesh of %v again, want %v", got, want)
	}
	if got := tab.tilesFetched("level")[levels:]; !slices.Equal(got, []string{"0/1"}) {
		t.Errorf("fetched the geometry of %v again, want 0/1", got)
	}
	if flashed := evaluate[int](tab, "window.mostFlashing"); flashed != 1 {
		t.Errorf("%d tiles flashed, want 1", flashed)
	}
	tab.wantText("#builds li", "1 tile")
	tab.wantHue("level", 6.5, 15.9)
	if around := tab.number("#path", "Length"); around < straight+0.4 {
		t.Errorf("the path is %g long, and so does not go round the new wall", around)
	}
	tab.clickAt(6.5, 15.9)
	tab.wantText("#selection", "No navmesh here", name)

	// A broken save is told with its place, and leaves the navmesh.
	project.save("props.obj", "v 0 0 0\nf 1 2 9\n")
	tab.waitForText("#problems", "props.obj:2")
	tab.wantText("#status", "Build failed")
	tab.wantText("#builds li", "failed: 1 error")
	tab.wantHue("ground", 6, 3)
	project.save("props.obj", props)
	tab.waitForText("#status", "Live")

	// A failed check leads to its place.
	marker := fmt.Sprintf("\n[[marker]]\nname = '%s'\nposition = [8, 14, 4]\n", "<script>window.ran=1</script>")
	project.save("manifest.toml", project.design+marker)
	tab.waitForText("#problems", "Failed check")
	tab.wantText("#problems", "manifest.toml:", "<script>")
	tab.wantText("#labels", "<script>window.ran=1</script>")
	tab.do(chromedp.Click(chromedp.CSS("button.problem")))
	tab.waitFor(`location.hash.includes('pose=8,14,4,')`)
	if evaluate[bool](tab, `'ran' in window || document.scripts.length > 1 || document.images.length > 1`) {
		t.Error("a name became markup")
	}
}

func TestViewerSendsACrowdAcrossASave(t *testing.T) {
	project := newProject(t)
	pen := boxOBJ("West", [3]float64{8, 0, 12}, [3]float64{8.4, 3, 17}) + boxOBJ("East", [3]float64{12, 0, 12}, [3]float64{12.4, 3, 17}) +
		boxOBJ("South", [3]float64{8, 0, 16.6}, [3]float64{12.4, 3, 17})
	project.save("props.obj", props+pen+boxOBJ("North", [3]float64{8, 0, 12}, [3]float64{12.4, 3, 12.4}))
	tab := project.watch(fromTheTop)
	tab.press("pp")
	tab.clickAt(3, 14)
	tab.wantText("#crowd", "Now click the goal")
	tab.clickAt(10, 15)
	tab.waitForText("#crowd", "Blocked")
	tab.wantText("#crowd", "0 of 50 arrived")

	project.save("props.obj", props+pen+boxOBJ("North", [3]float64{8, 0, 12}, [3]float64{10.4, 3, 12.4}))
	tab.waitForText("#crowd", "Worst jam")
	tab.wantText("#labels", "Worst jam")
	tab.waitFor(`/^[1-9]\d of 50 arrived/.test(document.querySelector('#crowd').innerText)`)
	tab.press(kb.Escape)
	tab.wantText("#crowd", "click a start and a goal")
}

func TestViewerKeysCamerasAndAddress(t *testing.T) {
	project := newProject(t)
	tab := project.watch("/")
	project.save("manifest.toml", project.design+"\n[[agent]]\nname = 'giant'\nheight = 3\nradius = 1.2\n"+
		"[viewer.keys]\ntoggle_grid = ['k', 'shift+right_click']\n")
	tab.waitForText("#key-grid", "k")
	wantGrid := func(after string, want bool) {
		t.Helper()
		if got := evaluate[bool](tab, `document.querySelector('#layer-grid').checked`); got != want {
			t.Errorf("after %s the grid is on: %v", after, got)
		}
	}
	tab.press("4")
	wantGrid("the old key", false)
	tab.clickAt(0, 0, chromedp.ButtonRight, chromedp.ButtonModifiers(kb.ModifierShift))
	wantGrid("the new button", true)
	tab.press("kk")
	wantGrid("the new key twice", true)
	tab.press("k")
	wantGrid("the new key", false)
	tab.press("?")
	tab.wantText("#help[open]", "toggle_grid", "shift+right_click")
	tab.press(kb.Escape)

	// After a click on a control, the arrows are the camera's again.
	tab.do(chromedp.Click(chromedp.CSS("label:has(#camera-orbit)")))
	tab.press(kb.ArrowRight)
	if !evaluate[bool](tab, `document.querySelector('#camera-orbit').checked`) {
		t.Error("an arrow chose another camera")
	}

	x, y := tab.pixelOf(0, 0)
	wheel := func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, -100 } // a zero would be left out, and is required
	drag := chromedp.Steps(
		chromedp.MouseEvent(chromedp.MousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(chromedp.MouseMoved, x+60, y+10, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, x+60, y+10, chromedp.ButtonLeft),
	)
	for _, step := range []struct {
		name   string
		action chromedp.Action[chromedp.Void]
	}{
		{"a drag", drag},
		{"the wheel", chromedp.MouseEvent(chromedp.MouseWheel, x, y, wheel)},
		{"a move by key", chromedp.KeyEvent("w")},
		{"a turn by key, in flight", chromedp.KeyEvent("c" + kb.ArrowLeft)},
		{"the next agent", chromedp.KeyEvent("n")},
		{"the view from the top", chromedp.KeyEvent("c")},
	} {
		evaluate[bool](tab, `(window.before = document.querySelector('#view').toDataURL(), true)`)
		tab.do(step.action)
		t.Log(step.name)
		tab.waitFor(`document.querySelector('#view').toDataURL() !== window.before`)
		tab.settle()
	}
	tab.press("k" + kb.Enter)
	tab.wantText("#selection", "Point")

	// The address alone brings the same view back.
	tab.waitFor(`/camera=top.*grid.*agent=giant/.test(location.hash)`)
	address := evaluate[string](tab, "location.hash")
	tab.do(chromedp.Reload())
	picture := tab.canvas()
	other := newPage(t, tab.server)
	other.open("/" + address)
	other.waitFor(`document.querySelector('#agent').value === 'giant' && location.hash === %q`, address)
	if other.canvas() != picture {
		t.Errorf("%s shows another picture in another browser", address)
	}
	other.open("/viewer/#camera=constructor&pose=1,2,NaN,4,5,6&layers=navmesh,toString&agent=elf&slice=&range=-3")
	other.waitFor(`document.querySelector('#agent').value === 'human' && location.hash.startsWith('#camera=orbit')`)
}

func TestViewerShowsAStoreAloneAndReconnects(t *testing.T) {
	project := newProject(t)
	run(t, "", navwatch, "build", "-m", project.manifest)
	command := []string{"serve", "--store", filepath.Join(project.dir, ".navwatch", "tiles.db")}
	url, stop := serve(t, anyPort, command...)
	tab := newPage(t, url)
	tab.excused = "net::ERR_"
	tab.open(fromTheTop)
	tab.wantHue("ground", 6.5, 15)
	tab.wantHue("water", 2, 7)
	tab.wantHue("nothing", 0, 7) // the fountain
	tab.wantText("#legend", "water")
	tab.waitFor(`document.querySelector('#layer-level').disabled`)
	picture := tab.canvas()
	tab.press("8")
	if tab.canvas() != picture {
		t.Error("the key of a layer that is not there changed the picture")
	}
	tab.clickAt(2, 7)
	tab.wantText("#selection", "Walkable", "water", "yard.gltf")

	stop()
	tab.waitForText("#status", "Reconnecting")
	tab.waitForText("#notice", "out of date")
	project.save("props.obj", props+boxOBJ("Wall", [3]float64{6.2, 0, 14}, [3]float64{6.8, 3, 16}))
	run(t, "", navwatch, "build", "-m", project.manifest)
	serve(t, strings.TrimPrefix(url, "http://"), command...)
	tab.waitForText("#status", "Live")
	tab.wantHue("nothing", 6.5, 15)
}

func TestViewerAsksForTheToken(t *testing.T) {
	url, _ := serve(t, anyPort, "watch", "-m", newProject(t).manifest, "--token", "open sesame")
	tab := newPage(t, url)
	tab.excused = "401"
	result(tab, chromedp.Navigate(url+"/?token=barley"+fromTheTop[1:]))
	tab.waitFor(`document.querySelector('#login').open`)
	tab.wantText("#login", "wrong")
	tab.press("open sesame" + kb.Enter)
	tab.waitForText("#agent", "human")
	tab.wantHue("ground", 10, 14)
	if address := evaluate[string](tab, "location.href"); strings.Contains(address, "token") {
		t.Errorf("a shared address would carry the token: %s", address)
	}
}

func TestViewerLooksIntoASealedLevelWithZUp(t *testing.T) {
	project := newProject(t)
	project.save("room.obj", boxOBJ("Floor", [3]float64{20, -1, 2}, [3]float64{30, 0, 12}))
	project.save("sky.obj", boxOBJ("sky", [3]float64{10, 3, -8}, [3]float64{40, 4, 22}))
	project.save("manifest.toml", `up = "z"
		agent = [{name = "human"}]
		source = [{path = "room.obj", up = "y"}, {path = "sky.obj", up = "y", role = "obstacle"}]`)
	tab := project.watch("/")
	tab.waitFor(`document.querySelector('#layer-xray').checked`)
	tab.press("cc" + "f" + kb.Enter)
	tab.wantText("#selection", "Walkable", "Floor", "25, -7, 0")
	tab.press("x" + kb.Enter)
	tab.wantText("#selection", "No navmesh here", "'sky' in sky.obj", "25, -7, 4")

	// The rim of the floor has no navmesh, and the X-ray lets a click reach it.
	tab.open("/viewer/#camera=top&pose=20.1,0,7,0,0,20&layers=level,navmesh,xray")
	tab.press(kb.Enter)
	tab.wantText("#selection", "No navmesh here", "Floor", "20.1, -7, 0")
}

func TestViewerFitsANarrowWindow(t *testing.T) {
	tab := newProject(t).watch("/")
	tab.do(chromedp.EmulateViewport(520, 800))
	if width := evaluate[int](tab, `document.querySelector('#view').clientWidth`); width != 520 {
		t.Errorf("the view is %d wide, want all 520", width)
	}
}

func TestViewerShowsAFailedCheckIndoorsForItsAgent(t *testing.T) {
	project := newProject(t)
	project.save("manifest.toml", project.design+"\n[[agent]]\nname = 'giant'\nheight = 3\nradius = 1.2\n"+
		"[[check]]\nfrom = [-6, 0, -6]\nto = 'gate'\nagent = 'giant'\n")
	tab := project.watch("/")
	tab.waitForText("#problems", `agent "giant"`)
	evaluate[bool](tab, `(document.querySelector('button.problem').focus(), true)`)
	tab.press(kb.Enter)
	// The hall's ceiling is at 2.8.
	tab.waitFor(`/pose=-6,0,-6,.*agent=giant&slice=[012]\./.test(location.hash)`)
	tab.waitForText("#selection", "No navmesh here")
	if !evaluate[bool](tab, `document.activeElement.matches('button.problem')`) {
		t.Error("the list of problems lost the focus")
	}
}
