package navmesh_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"navwatch/internal/testing/teststore"
)

const gameServer = `package main

import (
	"fmt"
	"os"

	"navwatch/navmesh"
	"navwatch/store"
)

func main() {
	s, err := store.Open(os.Args[1])
	if err != nil {
		panic(err)
	}
	mesh, err := navmesh.Load(s, "")
	if err != nil {
		panic(err)
	}
	path := mesh.Path([3]float64{0, 0, 0}, [3]float64{30, 0, 40}, mesh.DefaultExtents())
	fmt.Println(path.Status, path.Start, path.Goal, path.Points, path.Length, path.Cost, path.Links)
}
`

func TestAnotherModuleCanQueryWithNoneOfTheBuilder(t *testing.T) {
	t.Parallel()
	dir, root := t.TempDir(), must(filepath.Abs(".."))
	requirements := strings.Replace(string(must(os.ReadFile("../go.mod"))), "module navwatch", "module game", 1)
	for name, text := range map[string]string{
		"main.go": gameServer,
		"go.mod":  requirements + "\nrequire navwatch v0.0.0\nreplace navwatch => " + strconv.Quote(root) + "\n",
		"go.sum":  string(must(os.ReadFile("../go.sum"))),
	} {
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	run := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	if got := run("run", ".", teststore.Build(t, plain, "").Path()); got != "complete {[0 0 0] 0} {[30 0 40] 0} [[0 0 0] [30 0 40]] 50 50 []\n" {
		t.Errorf("got %s", got)
	}
	modules := strings.Fields(run("list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "."))
	slices.Sort(modules)
	want := []string{"game", "github.com/cespare/xxhash/v2", "github.com/gofrs/flock", "go.etcd.io/bbolt", "golang.org/x/sys", "navwatch"}
	if modules = slices.Compact(modules); !slices.Equal(modules, want) {
		t.Errorf("the program needs the modules %v", modules)
	}
	for _, builder := range []string{"navwatch/build", "navwatch/manifest", "navwatch/voxelize", "navwatch/internal/scene"} {
		if slices.Contains(strings.Fields(run("list", "-deps", ".")), builder) {
			t.Errorf("the program holds %s", builder)
		}
	}
}
