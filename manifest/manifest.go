// Package manifest reads manifest.toml into checked settings.
//
// Lengths are in the level's own units, angles in degrees, and positions in the frame that Up names. Only the shapes of
// brushes and volumes are already in navwatch's internal frame, which is Y-up.
//
// Other programs can rely on [Load], [Diagnostic], [Diagnostics], [Method] and [Manifest.WithMethod], and on the fields that
// the examples show. The rest is exported for navwatch's own packages, and may change.
package manifest

import (
	"path/filepath"
	"time"

	"navwatch/internal/base/geom"
)

// Manifest is a checked manifest with every default filled in. Get one from [Load] and treat it as read-only: its
// fields depend on each other, and a build does not check them again.
type Manifest struct {
	// Path is the manifest's file as it was named, for messages.
	Path string
	// Dir is the absolute folder from which relative paths start.
	Dir string
	Up  Axis
	// Store is the absolute path of the tile store.
	Store string
	// CacheSize limits the earlier tile versions that the store keeps, in bytes. It is -1 when not set, since the
	// default follows the size of the navmesh.
	CacheSize int64
	// Bounds is the volume to build, or nil for everything.
	Bounds *Bounds
	// Agents has at least one entry; the first is the default.
	Agents  []Agent
	Sources []Source
	// Brushes and Volumes apply after the sources, in order.
	Brushes []Brush
	Volumes []Volume
	// Areas starts with "ground". The declared ones follow in order, and then any that are only used.
	Areas   []Area
	Links   []Link
	Markers []Marker
	Checks  []Check
	Keep    Keep
	// KeepFrom has patterns for the markers that [KeepReachable] starts from, or is nil for all. KeepLine is where it stands, or else Keep.
	KeepFrom []string
	KeepLine int
	// Accept lists the codes of the warnings that do not fail a strict build.
	Accept []string
	// Converters are in the order written; the last that matches a file converts it.
	Converters []Converter
	Exports    []Export
	Hooks      Hooks
	Viewer     Viewer
	// Warnings are about settings that are allowed but unwise.
	Warnings []Diagnostic
	// MethodOverride is the method that [Manifest.WithMethod] has put in place of the file's own, or "".
	MethodOverride Method

	// thresholdSet tells that optimise_threshold is not the method's default.
	thresholdSet bool
}

// Place returns the absolute path of the manifest's file.
func (m *Manifest) Place() string { return filepath.Join(m.Dir, filepath.Base(m.Path)) }

// Axis names the up axis of a right-handed frame.
type Axis string

// The up axes.
const (
	UpY Axis = "y"
	UpZ Axis = "z"
)

// Frame returns the frame that has this up axis.
func (a Axis) Frame() geom.Frame {
	if a == UpZ {
		return geom.ZUp
	}
	return geom.YUp
}

// Bounds is an axis-aligned box.
type Bounds struct{ Min, Max [3]float64 }

// Agent is one [[agent]] together with the [build] settings, whose defaults scale with it.
type Agent struct {
	Name                              string
	Height, Radius, MaxStep, MaxSlope float64
	Method                            Method
	VoxelSize, VoxelHeight            float64
	// TileVoxels is tile_size in voxels.
	TileVoxels        int
	OptimiseThreshold float64
	MinIslandArea     float64
	// MaxGap is the widest gap in the floor that counts as floor.
	MaxGap float64
	// MaxDrop, MaxJump and MaxClimb limit the links that are generated. Zero generates none.
	MaxDrop, MaxJump, MaxClimb float64
}

// Source is one [[source]]: a file or a glob, placed in the world.
type Source struct {
	// Path is a file or a glob with forward slashes, absolute or relative to the manifest's folder.
	Path string
	// Line is where the source's path stands in the manifest.
	Line int
	// Up is the file's own frame, or "" for that of its format or else the manifest's. The file is turned into the
	// manifest's frame, and there scaled, rotated about x, then y, then z, and moved.
	Up                        Axis
	Position, Rotation, Scale [3]float64
	// Size is a heightmap's extent from the origin, in the file's frame, or zero if it is not set.
	Size [3]float64
	// Samples holds the columns and rows of a raw heightmap, or zeros for a square one.
	Samples  [2]int
	Role     Role
	Solid    Solid
	TwoSided bool
	// Area names the area of the source's ground, or is empty.
	Area string
	// MaxSlope replaces each agent's max_slope, unless it is nil.
	MaxSlope *float64
	// Markers are patterns, as in a [Rule], for the entity classes and empty nodes that become markers.
	Markers []string
	// NoConventions turns off collision proxies, and the volumes, doors and links that a format's conventions make.
	NoConventions bool
	// Hidden takes the objects that the editor hides, too.
	Hidden bool
	// CollisionLayers are the layers, from 1 to 32, whose colliders count in a Godot scene. Nil is all.
	CollisionLayers []int
	// GameMode decides which entities of a .map file exist. Empty is [GameNormal].
	GameMode GameMode
	// Rules apply in order, so the last that matches and has a setting decides it.
	Rules []Rule
}

// GameMode is a way to play a level.
type GameMode string

// The game modes. The first three are the skills of a single player.
const (
	GameEasy       GameMode = "easy"
	GameNormal     GameMode = "normal"
	GameHard       GameMode = "hard"
	GameDeathmatch GameMode = "deathmatch"
)

// Rule is one [[source.rule]]: settings for some of a source's geometry.
type Rule struct {
	Line int
	// A rule matches what fits all of these patterns that are not empty. In them * stands for any characters and ? for
	// one, and case does not count.
	Object, Material, Class, Group string
	// The settings are empty or nil where the rule leaves them alone.
	Role     Role
	Solid    Solid
	TwoSided *bool
	Area     string
	MaxSlope *float64
}

// Role says what geometry is for.
type Role string

// The roles.
const (
	RoleGround   Role = "ground"
	RoleObstacle Role = "obstacle" // blocks, and is never walked on
	RoleDoor     Role = "door"     // blocks only while it is closed
	RoleVolume   Role = "volume"   // blocks nothing, and gives its area to the ground inside it
	RoleIgnore   Role = "ignore"
)

// Roles lists the roles.
var Roles = []Role{RoleGround, RoleObstacle, RoleDoor, RoleVolume, RoleIgnore}

// Solid says what counts as the inside of an object.
type Solid string

// The solid modes.
const (
	SolidAuto    Solid = "auto"    // closed meshes are solid inside
	SolidHull    Solid = "hull"    // each object is its convex hull
	SolidTerrain Solid = "terrain" // as auto, and a brush finds solid ground under open surfaces
	SolidOff     Solid = "off"
)

// Solids lists the solid modes.
var Solids = []Solid{SolidAuto, SolidHull, SolidTerrain, SolidOff}

// Export is one [[export]]: a file that builds keep up to date.
type Export struct {
	// Path is absolute, and its extension names the format.
	Path string
	// PerTile tells that the path has {i} and {j} in it, and names a file for each tile.
	PerTile bool
	// Line is where the export's path stands in the manifest.
	Line int
	// Agent is the name of one of the manifest's agents, or "" for a .db file that holds them all.
	Agent string
	Layer Layer
	// Bounds cut the layers "voxels" and "surface", unless they are nil.
	Bounds *Bounds
	// Origin is subtracted from every position.
	Origin [3]float64
	// DetourRefs is the bits of a reference in a .navmesh file: 32 or 64.
	DetourRefs int
}

// Layer says what an export holds.
type Layer string

// The layers.
const (
	LayerNavmesh Layer = "navmesh"
	LayerScene   Layer = "scene"   // the placed sources
	LayerVoxels  Layer = "voxels"  // the exposed faces of the solid voxels
	LayerSurface Layer = "surface" // their marching-cubes mesh
)

// Hooks are the programs that run after a build.
type Hooks struct {
	OnBuild, OnError Hook
	// Timeout is how long each may run.
	Timeout time.Duration
}

// Hook is a program that runs in the manifest's folder, without a shell.
type Hook struct {
	// Command holds the program and its arguments, or nothing if the hook is not set.
	Command []string
	// Line is where the hook stands in the manifest.
	Line int
}
