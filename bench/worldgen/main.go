// Worldgen writes a deterministic game world for measuring navmesh builders:
// rolling terrain with buildings, stairs, ramps, bridges, fences, crates, rocks
// and trees. Y is up, lengths are metres, and the world is centred on the origin.
//
//	worldgen --size METRES [--seed 1] -o DIR [--formats obj,chunks] [--move-crate DX]
//
// DIR receives:
//
//	world.obj        the whole world, one "o" per object
//	chunks/cX_Z.obj  the same objects, one file per 64 m cell
//	pairs.txt        1000 lines "x y z x y z": near, far, upstairs, near, ...
//	info.json        triangle count, bounds and the movable crate
//
// --move-crate shifts that one crate along x and changes nothing else. The crate
// keeps its chunk file, and stays on clear, level ground for shifts up to 3 m.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "worldgen:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	flags := flag.NewFlagSet("worldgen", flag.ExitOnError)
	size := flags.Int("size", 0, "side of the world in `metres`: even, at least 64")
	seed := flags.Uint64("seed", 1, "random seed")
	dir := flags.String("o", "", "output `directory`")
	formats := flags.String("formats", "obj,chunks", "comma-separated geometry formats to write")
	shift := flags.Float64("move-crate", 0, "shift the crate named in info.json by this many `metres` in x")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case *size < 2*lotSize || *size%2 != 0:
		return errors.New("--size must be an even number of metres, at least 64")
	case *dir == "":
		return errors.New("-o DIR is required")
	case !(math.Abs(*shift) <= float64(*size)):
		return errors.New("--move-crate must be no larger than --size")
	}
	return export(newWorld(*size, *seed, *shift), *dir, strings.Split(*formats, ","))
}
