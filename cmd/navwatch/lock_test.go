package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"navwatch/store"
)

func TestASecondWriterWaitsAndSaysForWhom(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder := t.TempDir()
	navwatch := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), "navwatch", args...) // TestMain has put it on the path
		command.Dir = folder
		return command
	}
	check(os.WriteFile(filepath.Join(folder, "manifest.toml"), []byte("[[source]]\npath = 'floor.obj'\n"), 0o666))
	check(os.WriteFile(filepath.Join(folder, "floor.obj"), []byte("v 2 0 2\nv 2 0 10\nv 10 0 10\nv 10 0 2\nf 1 2 3 4\n"), 0o666))
	check(navwatch("build").Run())
	for _, name := range []string{"build", "gc"} {
		holder := store.NewWriter(filepath.Join(folder, ".navwatch", "tiles.db"))
		check(holder.Lock(t.Context(), func(string) { t.Error("the store is held") }))
		second := navwatch(name)
		pipe, err := second.StderrPipe()
		check(err)
		check(second.Start())
		said, _ := bufio.NewReader(pipe).ReadString('\n')
		if !strings.HasPrefix(said, "waiting") || !strings.Contains(said, fmt.Sprintf("process %d on", os.Getpid())) {
			t.Errorf("%s said %q", name, said)
		}
		check(navwatch("query", "nearest", "--at", "5,0,5").Run())
		check(navwatch("status").Run())
		holder.Unlock()
		_, err = io.Copy(io.Discard, pipe)
		check(err)
		check(second.Wait())
	}
}
