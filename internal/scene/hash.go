package scene

import (
	"io"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/scene/mesh"
	"navwatch/internal/scene/shell"
	"navwatch/internal/work"
)

// hashBlock is how much of a file one worker hashes at a time; it stays in the core's cache from reading to hashing. A
// small file is read in less, since fresh memory is slow to touch.
const hashBlock, smallHashRead = 256 << 10, 32 << 10

var hashBuffers = sync.Pool{New: func() any { return new([hashBlock]byte) }}

// Hash returns a hash of a file's bytes, in a tenth of the time that [Read] takes. It fails as that does.
func Hash(pool *work.Pool, file File) (hash uint64, err error) {
	err = withFile(pool, file, func(opened io.ReaderAt) error {
		hash, err = hashOf(pool, opened, file.Stamp.Size)
		return err
	})
	return hash, err
}

func hashOf(pool *work.Pool, file io.ReaderAt, size int64) (uint64, error) {
	blocks := make([]uint64, (size+hashBlock-1)/hashBlock)
	read := min(max(size/64, smallHashRead), hashBlock)
	err := pool.Each(len(blocks), func(i int) error {
		buffer, digest := hashBuffers.Get().(*[hashBlock]byte), xxhash.New()
		defer hashBuffers.Put(buffer)
		// If the file has shrunk, its stamp will show that.
		_, err := io.CopyBuffer(digest, io.NewSectionReader(file, int64(i)*hashBlock, min(hashBlock, size-int64(i)*hashBlock)), buffer[:read])
		blocks[i] = digest.Sum64()
		return err
	})
	return xxhash.Sum64(bytesOf(blocks)), err
}

// hashMeshes gives each mesh its hash. The shells of parts depend on one another, so they are found first and hashed
// too; any other mesh's follow from the rest.
func hashMeshes(pool *work.Pool, instances []mesh.Instance) error {
	var meshes, parts []*mesh.Mesh
	seen := map[*mesh.Mesh]bool{}
	for _, instance := range instances {
		if seen[instance.Mesh] {
			continue
		}
		meshes, seen[instance.Mesh] = append(meshes, instance.Mesh), true
		if instance.Part {
			parts = append(parts, instance.Mesh)
		}
	}
	if err := shell.Find(pool, parts...); err != nil {
		return err
	}
	return pool.Each(len(meshes), func(i int) error {
		meshes[i].Hash = hashMesh(meshes[i])
		return nil
	})
}

func hashMesh(m *mesh.Mesh) uint64 {
	hashes := []uint64{xxhash.Sum64(bytesOf(m.Vertices)), xxhash.Sum64(bytesOf(m.Triangles)), xxhash.Sum64(bytesOf(m.Shells))}
	for _, c := range m.Caps {
		hashes = append(hashes, xxhash.Sum64(bytesOf(c.Shell)), xxhash.Sum64(bytesOf(c.Rim)), uint64(len(c.Faces)))
	}
	return xxhash.Sum64(bytesOf(hashes))
}

// bytesOf returns the memory of numbers. These hashes only spare work and reach no key, so byte order is of no account.
func bytesOf[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}
