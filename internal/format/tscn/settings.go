package tscn

import (
	"cmp"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/tscn/resource"
)

// MainScene returns the path of the scene with which a project starts.
func MainScene(pool *parallel.Pool, project *Project) (string, error) {
	data, err := project.Read(SettingsFile)
	if err != nil {
		return "", err
	}
	sections, err := resource.ParseSettings(scan.InMemory(pool, data))
	if err != nil {
		return "", err
	}
	name := fieldsOf(sections["application"]).text("run/main_scene")
	const remedy = `name the level, as in "navwatch init level.tscn"`
	if name == "" {
		return "", diag.New("source_missing", "the project has no main scene; %s", remedy)
	}
	id := resource.ParseUID(name)
	if id == 0 {
		return strings.TrimPrefix(name, scheme), nil
	}
	if path := newReader(pool, project, nil).pathsByUID()[id]; path != "" {
		return path, nil
	}
	return "", cmp.Or[error](pool.Err(), diag.New("source_missing", "no file has the uid of the main scene, %.40s; %s", name, remedy))
}

// BakeSettings are those of a NavigationMesh.
type BakeSettings struct {
	// Region is the name of the NavigationRegion3D that has it.
	Region                            string
	Height, Radius, MaxStep, MaxSlope float64
	// Layers has a bit for each collision layer that is baked.
	Layers uint32
}

// FindBakeSettings returns the settings of the scene's first NavigationMesh that navwatch did not write, or nil.
func FindBakeSettings(file *scan.File, project *Project) (*BakeSettings, error) {
	r := newReader(file.Pool, project, nil)
	root, err := r.level(file)
	if err != nil {
		return nil, err
	}
	for queue := []*node{root}; len(queue) > 0; queue = append(queue[1:], queue[0].children...) {
		if queue[0].class != "NavigationRegion3D" {
			continue
		}
		// A build needs none, so one that cannot be read is no error.
		if loaded, _ := r.load(queue[0].fields().value("navigation_mesh")); loaded != nil {
			f := fieldsOf(loaded.Properties)
			return &BakeSettings{
				Region: queue[0].name, Height: f.number("agent_height", 1.5), Radius: f.number("agent_radius", 0.5),
				MaxStep: f.number("agent_max_climb", 0.25), MaxSlope: f.number("agent_max_slope", 45),
				Layers: uint32(f.whole("geometry_collision_mask", -1)),
			}, nil
		}
	}
	return nil, nil
}
