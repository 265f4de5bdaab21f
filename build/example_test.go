package build_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"navwatch/build"
	"navwatch/manifest"
)

func ExampleRun() {
	m := exampleYard()
	defer os.RemoveAll(m.Dir)

	for range 2 {
		report, err := build.Run(context.Background(), m, build.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("generation %d: built %d of %d tiles\n", report.Generation, report.Built, report.Tiles)
	}
	// Output:
	// generation 1: built 9 of 9 tiles
	// generation 1: built 0 of 9 tiles
}

func ExampleInspect() {
	m := exampleYard()
	defer os.RemoveAll(m.Dir)
	if _, err := build.Run(context.Background(), m, build.Options{}); err != nil {
		log.Fatal(err)
	}
	saveFile(m.Dir, "deck.obj", "o Deck\nv 16 3 4\nv 16 3 8\nv 20 3 8\nv 20 3 4\nf 1 2 3 4\n")

	status, err := build.Inspect(context.Background(), m, build.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, dirty := range status.Agents[0].Dirty {
		fmt.Println(dirty.Action, dirty.Tile, dirty.Reasons[0].Message)
	}
	// Output:
	// build [1 0] deck.obj: object "Deck" added
}

// exampleYard makes a project in a temporary folder, with a floor of three tiles by three.
func exampleYard() *manifest.Manifest {
	dir, err := os.MkdirTemp("", "yard")
	if err != nil {
		log.Fatal(err)
	}
	saveFile(dir, "manifest.toml", "[[source]]\npath = '*.obj'\n")
	saveFile(dir, "floor.obj", "v 2 0 2\nv 2 0 36\nv 36 0 36\nv 36 0 2\nf 1 2 3 4\n")
	m, err := manifest.Load(filepath.Join(dir, "manifest.toml"))
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func saveFile(dir, name, content string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
		log.Fatal(err)
	}
}
