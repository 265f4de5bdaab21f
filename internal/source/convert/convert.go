// Package convert runs the programs that turn other formats into GLB, and keeps what they make.
//
// A [Converter] is a user's command, Blender or assimp. It works in a temporary folder, without a shell and within a
// time limit. A [Keeper] keeps Blender running from one file to the next. A [Cache] holds results under keys that its
// caller makes from all that decides them.
package convert

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/process"
	"navwatch/internal/base/realpath"
	"navwatch/internal/base/wire"
	"navwatch/internal/config/sourceformat"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/manifest"
)

const (
	defaultTimeout = 5 * time.Minute
	// mostAtOnce holds however many cores there are: each program may take gigabytes, and start threads of its own.
	mostAtOnce = 4
)

var running = semaphore.NewWeighted(mostAtOnce)

// Converter makes a GLB of a file. It is safe for concurrent use.
type Converter struct {
	// Program is the absolute path of the program, whose bytes stand for its version, which it would otherwise have to
	// be started to tell. Unless it is Installed, the path is where the command expects it, or empty.
	Program   string
	Installed bool
	// Scripts are the absolute paths of the scripts among its arguments.
	Scripts []string

	// name stands for the program wherever it is installed.
	name    string
	command []string
	dir     string
	timeout time.Duration
	// missing is set if the program was not found.
	missing   *diag.Diagnostic
	isBlender bool
	// revision changes with what convert does besides running the command.
	revision uint64
	convert  func(c *Converter, ctx context.Context, job Job) (glb []byte, read []string, err error)
}

// Job is a file to convert.
type Job struct {
	// Path is absolute, so that no program can take it for an option. Name is for people.
	Path, Name string
	// File has its bytes, and says which hidden objects are wanted.
	File *scan.File
}

// New returns an entry's converter, or if it has no command the built-in one for a format, or nil.
// The command runs in dir.
func New(entry manifest.Converter, format sourceformat.Format, dir string) *Converter {
	var c *Converter
	switch {
	case len(entry.Command) > 0:
		c = custom(entry.Command, dir)
	case format == sourceformat.Blend:
		c = blender()
	case format == sourceformat.Collada:
		c = assimp("level.dae", prepareCollada)
	case format == sourceformat.FBX:
		c = assimp("level.fbx", prepareFBX)
	default:
		return nil
	}
	c.dir, c.timeout = dir, cmp.Or(entry.Timeout, defaultTimeout)
	return c
}

func custom(command []string, dir string) *Converter {
	c := &Converter{name: command[0], command: command, convert: (*Converter).runCustom}
	program := strings.ReplaceAll(command[0], `\`, "/")
	if strings.Contains(program, "/") {
		program = realpath.From(dir, program)
	}
	// A program that is not found gets its error when it is started.
	if found, err := exec.LookPath(program); err == nil {
		c.Program, c.Installed = found, true
	} else if filepath.IsAbs(program) {
		c.Program = program
	}
	// Not every file among the arguments will do: one may be the program's log.
	scripts := strings.Fields(".py .sh .js .mjs .cjs .rb .pl .lua .ps1 .bat .cmd .jar")
	for _, argument := range command[1:] {
		if _, value, ok := strings.Cut(argument, "="); ok && strings.HasPrefix(argument, "-") {
			argument = value
		}
		if slices.Contains(scripts, strings.ToLower(filepath.Ext(argument))) {
			c.Scripts = append(c.Scripts, realpath.From(dir, argument))
		}
	}
	return c
}

// Describe writes what decides the converter's results, apart from the files that it reads and its program's place and bytes.
func (c *Converter) Describe(w *wire.Writer) {
	w.Uint(c.revision)
	w.Bytes([]byte(c.name))
	w.Count(len(c.command))
	for _, word := range c.command[1:] {
		w.Bytes([]byte(word))
	}
}

// Run converts a file. The error is the context's or a diagnostic. With or without one, read names the other files that
// the program says it read or missed: absolute, or from the converted file's folder. The context is that of
// the file's pool, and must come from [Permit].
func (c *Converter) Run(job Job) (glb []byte, read []string, err error) {
	ctx := job.File.Pool.Context()
	if !Permitted(ctx) {
		return nil, nil, notConverted()
	}
	if c.missing != nil {
		return nil, nil, new(*c.missing)
	}
	if err := running.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	defer running.Release(1)
	defer announce(ctx, job.Name)()
	return c.convert(c, ctx, job)
}

func (c *Converter) runCustom(ctx context.Context, job Job) (glb []byte, read []string, err error) {
	folder, err := temporaryFolder()
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(folder)
	out := filepath.Join(folder, "out.glb")
	command, files := slices.Clone(c.command), strings.NewReplacer("{in}", job.Path, "{out}", out)
	for i := 1; i < len(command); i++ {
		command[i] = files.Replace(command[i])
	}
	glb, err = c.runProgram(ctx, command, c.dir, out)
	return glb, nil, err
}

func temporaryFolder() (string, error) {
	folder, err := os.MkdirTemp(realpath.OrAsIs(os.TempDir()), "navwatch-convert-")
	if err != nil {
		return "", noTemporaryFiles(err)
	}
	return folder, nil
}

func noTemporaryFiles(cause error) error {
	return diag.New("failure", "cannot make temporary files for the conversion (%v); make room, or set TMPDIR", cause)
}

// runProgram runs a command in dir, and returns the file that it has written.
func (c *Converter) runProgram(ctx context.Context, command []string, dir, out string) ([]byte, error) {
	var output tail
	err := process.Hook{
		Title: "converter", Heading: "its [[converter]]", Command: command, Dir: dir, Timeout: c.timeout, Output: &output,
	}.Run(ctx, nil)
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
		problem.Code = strings.Replace(problem.Code, "hook", "converter", 1)
		if len(output.text) > 0 {
			problem.Message += output.quote()
		}
	}
	if err != nil {
		return nil, err
	}
	return readResult(out, command[0], &output)
}

func readResult(path, program string, output *tail) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil, diag.New("converter_failed", "the converter %q wrote no GLB; check that it writes to {out}%s", program, output.quote())
	}
	if err := mesh.CheckSize(info.Size()); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
