package gltf

import (
	"slices"
	"strings"

	"navwatch/internal/base/diag"
)

const draco = "KHR_draco_mesh_compression"

var understood = []string{
	"EXT_mesh_gpu_instancing", "KHR_mesh_quantization", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_node_visibility",
}

// harmless holds how the names begin, after the vendor's prefix, of extensions that leave every triangle where it is.
var harmless = []string{
	"materials_", "texture_", "lights_", "technique", "blend", "packing_", "image_", "animation_", "audio", "xmp",
	"interactivity", "node_selectability", "node_hoverability", "physics_", "implicit_shapes",
	"mesh_features", "instance_features", "structural_metadata", "primitive_outline", "lod",
}

func checkExtensions(required []string) error {
	for _, name := range required {
		_, topic, _ := strings.Cut(name, "_")
		switch {
		case name == draco:
			return needsDraco()
		case !slices.Contains(understood, name) && !slices.ContainsFunc(harmless, func(h string) bool { return strings.HasPrefix(topic, h) }):
			return diag.New("gltf_extension", "the file requires the extension %q, which may change its geometry and is not "+
				"supported; export the level without it, or open it in a program that supports it and export plain glTF from there", name)
		}
	}
	return nil
}

// needsDraco does not suggest assimp, which fails on real levels that have Draco.
func needsDraco() *diag.Diagnostic {
	return diag.New("gltf_extension", "the file is compressed with Draco (%s), which is not supported; export it without "+
		`compression, convert it with "npx @gltf-transform/cli copy IN.glb OUT.glb", or add a [[converter]] that matches it, with `+
		`command = ["npx", "--yes", "@gltf-transform/cli", "copy", "{in}", "{out}"]`, draco)
}
