package shell

import (
	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/parallel"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/mesh"
)

// HashMeshes gives each mesh its hash. The shells of parts depend on one another, so they are found first and hashed
// too; any other mesh's follow from the rest.
func HashMeshes(pool *parallel.Pool, instances []mesh.Instance) error {
	var parts []mesh.Instance
	for _, instance := range instances {
		if instance.Part {
			parts = append(parts, instance)
		}
	}
	if err := Find(pool, mesh.MeshesOf(parts)...); err != nil {
		return err
	}
	meshes := mesh.MeshesOf(instances)
	return pool.Each(len(meshes), func(i int) error {
		meshes[i].Hash = Hash(meshes[i])
		return nil
	})
}

// Hash returns the value of [mesh.Mesh.Hash].
func Hash(m *mesh.Mesh) uint64 {
	hashes := []uint64{xxhash.Sum64(wire.MemoryOf(m.Vertices)), xxhash.Sum64(wire.MemoryOf(m.Triangles)), xxhash.Sum64(wire.MemoryOf(m.Shells))}
	for _, c := range m.Caps {
		hashes = append(hashes, xxhash.Sum64(wire.MemoryOf(c.Shell)), xxhash.Sum64(wire.MemoryOf(c.Rim)), uint64(len(c.Faces)))
	}
	for _, room := range m.Rooms {
		hashes = append(hashes, xxhash.Sum64(wire.MemoryOf(room.Shell)), xxhash.Sum64(wire.MemoryOf(room.Slabs[:])))
	}
	return xxhash.Sum64(wire.MemoryOf(hashes))
}
