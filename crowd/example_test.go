package crowd_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"navwatch/build"
	"navwatch/crowd"
	"navwatch/manifest"
	"navwatch/navmesh"
	"navwatch/store"
)

func Example() {
	level := loadVault()
	squad := crowd.New(level)
	var agents []*crowd.Agent
	for i := range 8 {
		agent, err := squad.Add([3]float64{2, 0, float64(1 + i)}, crowd.Options{MaxSpeed: 3.5})
		check(err)
		check(agent.SetTarget([3]float64{25, 0, 5}))
		agents = append(agents, agent)
	}
	var match navmesh.Barriers
	play := func(seconds int) {
		for range 20 * seconds {
			mesh, err := match.On(level)
			check(err)
			check(squad.SetMesh(mesh))
			squad.Step(0.05)
		}
		states := map[crowd.State]int{}
		for _, agent := range agents {
			states[agent.State()]++ // also Position and Velocity
		}
		fmt.Println(states)
	}
	play(1)
	match.Close("Gate")
	play(15)
	match.Open("Gate")
	play(20)
	// Output:
	// map[walking:8]
	// map[blocked:8]
	// map[arrived:8]
}

// loadVault builds the game server's example in a temporary folder.
func loadVault() *navmesh.Mesh {
	folder := must(os.MkdirTemp("", "vault"))
	defer os.RemoveAll(folder)
	for _, name := range []string{"manifest.toml", "vault.obj"} {
		check(os.WriteFile(filepath.Join(folder, name), must(os.ReadFile("../examples/gameserver/"+name)), 0o600))
	}
	m := must(manifest.Load(filepath.Join(folder, "manifest.toml")))
	must(build.Run(context.Background(), m, build.Options{}))
	return must(navmesh.Load(must(store.Open(m.Store)), ""))
}

func TestTheGuideShowsTheExample(t *testing.T) {
	read := func(path string) string { return strings.ReplaceAll(string(must(os.ReadFile(path))), "\r\n", "\n") }
	_, example, _ := strings.Cut(read("example_test.go"), "loadVault()\n")
	example, _, _ = strings.Cut(example, "\n}\n")
	if !strings.Contains(read("../docs/guide/crowds.md"), example) {
		t.Errorf("the guide does not show\n%s", example)
	}
}
