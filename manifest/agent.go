package manifest

import (
	"cmp"
	"fmt"
	"math"

	"navwatch/internal/base/geom"
)

// The default agent, a person in metres. Lengths scale with the agent's height, and areas with its square.
const (
	defaultName       = "human"
	defaultHeight     = 1.8
	defaultRadius     = 0.4
	defaultStep       = 0.4
	defaultGap        = 0.1
	defaultSlope      = 45
	defaultIslandArea = 1
)

const (
	minTileVoxels = 8
	// minRadiusVoxels is the least radius for which the promised clearances hold.
	minRadiusVoxels = 1.5
	// voxelSlack is how far a count of voxels may be from what is asked of it, since 19.2 / 0.3 is not 64 in binary.
	voxelSlack = 1e-4
)

func readAgents(root, build *table) []Agent {
	const key, heading = "agent", "[[agent]]"
	tables := root.children(key, heading)
	if len(tables) == 0 {
		tables = append(tables, root.blank(key, heading))
	}
	agents := make([]Agent, len(tables))
	named := map[string]int{}
	for i, t := range tables {
		agents[i] = readAgent(t, build)
		if line, taken := named[agents[i].Name]; !taken {
			named[agents[i].Name] = t.place("name")
		} else if agents[i].Name != "" {
			t.reject("name", "the agent on line %d is also named %q; give each agent a name of its own", line, agents[i].Name)
		}
	}
	return agents
}

func (m *Manifest) agentNames() (names []string) {
	for _, agent := range m.Agents {
		names = append(names, agent.Name)
	}
	return names
}

func readAgent(t, build *table) Agent {
	a := Agent{Name: t.text("name", defaultName), Height: t.number("height", defaultHeight, positive)}
	scale := a.Height / defaultHeight
	a.Radius = t.number("radius", float64(defaultRadius*scale), nonNegative)
	a.MaxStep = t.number("max_step", float64(defaultStep*scale), nonNegative)
	a.MaxGap = t.number("max_gap", float64(defaultGap*scale), nonNegative)
	a.MaxSlope = t.number("max_slope", defaultSlope, slope)
	a.MaxDrop, a.MaxJump = t.number("max_drop", 0, nonNegative), t.number("max_jump", 0, nonNegative)
	a.MaxClimb = t.number("max_climb", 0, nonNegative)
	if a.MaxStep >= a.Height {
		t.reject("max_step", "max_step %s is not below the agent's height of %s; lower it, or raise height",
			show(a.MaxStep), show(a.Height))
	}

	voxel := a.Radius / 2
	if a.Radius == 0 {
		voxel = a.Height / 9
	}
	a.VoxelSize = build.number("voxel_size", voxel, positive)
	a.VoxelHeight = build.number("voxel_height", a.VoxelSize/2, positive)
	a.TileVoxels = readTileVoxels(build, a)
	a.Method = choice(build, "method", MethodVoxels, methods...)
	a.OptimiseThreshold = build.number("optimise_threshold", a.defaultThreshold(), nonNegative)
	a.MinIslandArea = build.number("min_island_area", float64(defaultIslandArea*scale*scale), nonNegative)
	checkVoxelSize(t, build, a)
	checkVoxelHeight(t, build, a)
	return a
}

// defaultTileVoxels grows with a large radius, since each tile also builds a margin of that width around itself.
func (a Agent) defaultTileVoxels() int {
	switch radius := a.Radius/a.VoxelSize - voxelSlack; {
	case radius > 64:
		return 512
	case radius > 32:
		return 256
	}
	return 64
}

func readTileVoxels(build *table, a Agent) int {
	size := build.number("tile_size", math.NaN(), positive)
	voxels := size / a.VoxelSize
	if math.IsNaN(voxels) {
		return a.defaultTileVoxels()
	}
	whole := max(minTileVoxels, min(geom.MaxTileVoxels, math.Round(voxels)))
	if math.Abs(voxels-whole) <= voxelSlack {
		return int(whole)
	}
	problem := fmt.Sprintf("tile_size %s is %.7g voxels of %s", show(size), voxels, show(a.VoxelSize))
	if !build.has("voxel_size") {
		problem += fmt.Sprintf(" for agent %q", a.Name)
	}
	if whole == math.Round(voxels) {
		problem += ", not a whole number"
	} else {
		problem += fmt.Sprintf(", outside %d to %d", minTileVoxels, geom.MaxTileVoxels)
	}
	build.reject("tile_size", "%s; the nearest size that fits is %s", problem, show(whole*a.VoxelSize))
	return a.defaultTileVoxels()
}

func checkVoxelSize(t, build *table, a Agent) {
	line := cmp.Or(build.line("voxel_size"), t.place("radius"))
	switch voxels := a.Radius / a.VoxelSize; {
	case a.VoxelSize < smallest, a.Height/a.VoxelSize > geom.MaxCoordinate/geom.Voxel:
		t.doc.fail(line, codeBadValue, "voxels of %s are too small to measure agent %q, who is %s tall; set voxel_size near %s",
			show(a.VoxelSize), a.Name, show(a.Height), show(max(smallest, a.Height/9, a.Radius/2)))
	case voxels > geom.MaxRadiusVoxels+voxelSlack:
		t.doc.fail(line, codeBadValue, "the radius of agent %q is %.7g voxels, and the most is %d; raise voxel_size to %s or more",
			a.Name, voxels, geom.MaxRadiusVoxels, show(a.Radius/geom.MaxRadiusVoxels))
	case a.MaxGap/a.VoxelSize > geom.MaxRadiusVoxels+voxelSlack: // it widens the margin, as the radius does
		t.doc.fail(cmp.Or(t.place("max_gap"), line), codeBadValue, "the max_gap of agent %q is %.7g voxels, and the most is %d; lower it to %s, and use max_jump for wider gaps",
			a.Name, a.MaxGap/a.VoxelSize, geom.MaxRadiusVoxels, show(a.VoxelSize*geom.MaxRadiusVoxels))
	case voxels > 0 && voxels < minRadiusVoxels-voxelSlack:
		t.doc.warn(line, codeCoarseVoxels,
			"the radius of agent %q is only %.2f voxels, so doorways may close and edges come too near walls; lower voxel_size to %s or less",
			a.Name, math.Floor(float64(100*voxels)+voxelSlack)/100, show(roundedDown(a.Radius/minRadiusVoxels)))
	}
}

// roundedDown keeps three digits of a positive number.
func roundedDown(n float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(n))-2)
	return math.Floor(n/unit+voxelSlack) * unit
}

func checkVoxelHeight(t, build *table, a Agent) {
	line := cmp.Or(build.line("voxel_height"), build.line("voxel_size"), t.place("radius"))
	// Heights are held in grid units, so a finer tolerance could not be met.
	switch unit := a.VoxelSize / geom.Voxel; {
	case a.Height/a.VoxelHeight < 2-voxelSlack:
		t.doc.fail(line, codeBadValue, "agent %q is %s tall, less than two voxel heights of %s; set voxel_height to %s or less",
			a.Name, show(a.Height), show(a.VoxelHeight), show(a.Height/2))
	case a.VoxelHeight/unit < 1-voxelSlack:
		t.doc.fail(line, codeBadValue, "voxel_height %s is finer than voxels of %s can hold; raise it to %s or more",
			show(a.VoxelHeight), show(a.VoxelSize), show(unit))
	}
}
