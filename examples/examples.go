// Package examples holds the level that the repository's manifest builds and that "navwatch init" writes.
//
// It is not a public interface, and may change.
//
// The level is generated: change yard_test.go, and run "go test ./examples -update". That also writes yard.obj, the same
// geometry without its markup, for benchmarks and tests that need OBJ.
package examples

import _ "embed"

//go:embed yard.gltf
var yard string

// Yard returns the example level as the text of a glTF file, in metres, with its pond and ladder. Its layout may change.
func Yard() string { return yard }

//go:embed yard.toml
var design string

// YardDesign returns the part of a manifest that gives the example level its brush, areas, markers and check.
func YardDesign() string { return design }
