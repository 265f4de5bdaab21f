package convert

import (
	"context"
	"os"
	"path/filepath"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/source/convert/assbin"
)

// assimpRevision changes with what is made of assimp's dump.
const assimpRevision = 2

// assimpInput is a file as assimp gets it, and what assimp would get wrong.
type assimpInput struct {
	data []byte
	// root, if set, replaces the root node's transform.
	root *mesh.Transform
	// names has the right names for some of assimp's.
	names map[string]string
}

func (a assimpInput) name(given string) string {
	if name, known := a.names[given]; known {
		return name
	}
	return given
}

// assimp runs in a temporary folder, on a copy of the file that is named in, since on Windows it can open only a path
// that is all ASCII.
func assimp(in string, prepare func(*scan.File) (assimpInput, error)) *Converter {
	const out = "level.assbin"
	program := firstProgram("assimp")
	c := &Converter{Program: program, Installed: program != "", revision: assimpRevision,
		name: "assimp", command: []string{program, "export", in, out, "-fassbin"}}
	if !c.Installed {
		c.missing = diag.New("converter_missing", "reading this format takes the program assimp, which is not on the PATH; "+
			"install it (assimp-utils on Debian), or export the level as .glb")
	}
	c.convert = func(c *Converter, ctx context.Context, job Job) (glb []byte, read []string, err error) {
		input, err := prepare(job.File)
		if err != nil {
			return nil, nil, err
		}
		folder, err := temporaryFolder()
		if err != nil {
			return nil, nil, err
		}
		defer os.RemoveAll(folder)
		if err := os.WriteFile(filepath.Join(folder, in), input.data, 0o600); err != nil {
			return nil, nil, noTemporaryFiles(err)
		}
		dump, err := c.runProgram(ctx, c.command, folder, filepath.Join(folder, out))
		if err != nil {
			return nil, nil, err
		}
		scene, err := assbin.Read(dump)
		if err != nil {
			return nil, nil, err
		}
		if input.root != nil {
			scene.Nodes[0].Transform = *input.root
		}
		glb, err = scene.GLB(job.File.Pool, input.name)
		return glb, nil, err
	}
	return c
}
