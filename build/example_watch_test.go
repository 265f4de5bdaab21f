package build_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"navwatch/build"
)

func ExampleWatch() {
	folder, err := os.MkdirTemp("", "level")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	save := func(name, text string) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			log.Fatal(err)
		}
	}
	save("manifest.toml", `source = [{ path = "*.obj" }]`)
	save("hall.obj", "v 2 0 2\nv 2 0 9\nv 9 0 9\nv 9 0 2\nf 1 2 3 4\n")

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	err = build.Watch(ctx, filepath.Join(folder, "manifest.toml"), build.WatchOptions{}, func(event build.Event) {
		switch {
		case event.Err != nil:
			log.Print(event.Err)
		case event.Warning != nil:
			log.Print(event.Warning)
		default:
			fmt.Printf("generation %d: built %d of %d\n", event.Report.Generation, event.Report.Built, event.Report.Tiles)
			if event.Report.Generation == 1 { // a designer adds a yard
				save("yard.obj", "v 42 0 2\nv 42 0 9\nv 49 0 9\nv 49 0 2\nf 1 2 3 4\n")
			} else {
				stop()
			}
		}
	})
	if !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
	// Output:
	// generation 1: built 1 of 1
	// generation 2: built 1 of 2
}
