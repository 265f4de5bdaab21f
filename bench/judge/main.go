// Judge scores a navmesh against the scene it was built from by direct
// geometry, without voxels, so that every builder is judged alike.
//
//	judge --scene SCENE.obj --navmesh NAV.obj [--height 1.8 --radius 0.4
//	      --max-step 0.4 --max-slope 45] [--tolerance 0.1] [--samples 50000]
//	      [--seed 1]
//
// Both files are Y up. The scene's triangles are counter-clockwise from outside;
// the navmesh is already shrunk by the agent's radius and may wind either way.
//
// Safety is judged on navmesh samples with a footprint of radius - tolerance,
// and coverage on scene samples with one of radius + tolerance, so ground within
// the tolerance of the true border counts neither way. The fields of the JSON
// output are described in report.go.
//
// The judge does not see: whether the mesh is connected or its parts reachable;
// holes in the ground narrower than its probe spacing; defects smaller than the
// area per sample; or solids that are open or wound inside out.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"

	"navwatch/bench/internal/geom"
)

// settings describe the agent and the sampling.
type settings struct {
	Height    float64 `json:"height"`
	Radius    float64 `json:"radius"`
	MaxStep   float64 `json:"max_step"`
	MaxSlope  float64 `json:"max_slope"`
	Tolerance float64 `json:"tolerance"`
	Samples   int     `json:"samples"`
	Seed      uint64  `json:"seed"`
}

var defaults = settings{Height: 1.8, Radius: 0.4, MaxStep: 0.4, MaxSlope: 45, Tolerance: 0.1, Samples: 50000, Seed: 1}

func (s settings) validate() error {
	switch {
	case !(s.MaxStep > 0 && s.MaxStep < s.Height) || math.IsInf(s.Height, 0):
		return errors.New("--max-step must be above 0 and below a finite --height")
	case !(s.Radius >= 0 && s.Tolerance >= 0) || math.IsInf(s.Radius+s.Tolerance, 0):
		return errors.New("--radius and --tolerance must be finite and not negative")
	case !(s.MaxSlope >= 0 && s.MaxSlope < 90):
		return errors.New("--max-slope must be at least 0 and below 90")
	case s.Samples < 1:
		return errors.New("--samples must be at least 1")
	}
	return nil
}

// walkable reports whether an upward normal is within the slope limit.
func (s settings) walkable(normal geom.Vec) bool {
	return normal.Y > 0 && normal.Y >= (math.Cos(s.MaxSlope*math.Pi/180)-1e-6)*normal.Len()
}

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "judge:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	s := defaults
	flags := flag.NewFlagSet("judge", flag.ExitOnError)
	scenePath := flags.String("scene", "", "the scene, an OBJ `file`")
	navPath := flags.String("navmesh", "", "the navmesh, an OBJ `file`")
	flags.Float64Var(&s.Height, "height", s.Height, "the agent's height")
	flags.Float64Var(&s.Radius, "radius", s.Radius, "the agent's radius")
	flags.Float64Var(&s.MaxStep, "max-step", s.MaxStep, "the highest step the agent can take")
	flags.Float64Var(&s.MaxSlope, "max-slope", s.MaxSlope, "the steepest walkable slope, in degrees")
	flags.Float64Var(&s.Tolerance, "tolerance", s.Tolerance, "horizontal error that is forgiven either way")
	flags.IntVar(&s.Samples, "samples", s.Samples, "points drawn on the navmesh, and again on the scene")
	flags.Uint64Var(&s.Seed, "seed", s.Seed, "random seed")
	_ = flags.Parse(args) // it exits on an error
	if *scenePath == "" || *navPath == "" || flags.NArg() > 0 {
		return errors.New("usage: judge --scene SCENE.obj --navmesh NAV.obj [options]; see --help")
	}
	if err := s.validate(); err != nil {
		return err
	}
	scene, err := geom.LoadOBJ(*scenePath)
	if err != nil {
		return err
	}
	if len(scene.Faces) == 0 {
		return fmt.Errorf("%s has no triangles", *scenePath)
	}
	nav, err := geom.LoadOBJ(*navPath)
	if err != nil {
		return err
	}
	t := runTrial(scene, nav, s)
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(newReport(t))
}
