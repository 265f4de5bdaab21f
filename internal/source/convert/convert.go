// Package convert runs the programs that turn other formats into GLB, and keeps what they make.
//
// A [Converter] is a user's command, Blender or assimp. It works in a temporary folder, without a shell and within a
// time limit. A [Cache] holds results under keys that its caller makes from all that decides them.
package convert

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/process"
	"navwatch/internal/base/wire"
	"navwatch/manifest"
)

const (
	defaultTimeout = 5 * time.Minute
	// mostAtOnce holds however many cores there are: each program may take gigabytes, and start threads of its own.
	mostAtOnce = 4
)

var running = make(chan struct{}, mostAtOnce)

// Converter makes a GLB of a file. It is safe for concurrent use.
type Converter struct {
	// Up is the up axis of the GLB.
	Up manifest.Axis
	// Programs are the absolute paths of the program and of the scripts among its arguments. Their bytes stand for its
	// version, which it would otherwise have to be started to tell.
	Programs []string

	command []string
	dir     string
	timeout time.Duration
	// missing is set if the program was not found.
	missing *diag.Diagnostic
	// script is the program's standard input.
	script string
	// revision changes with what finish does to a GLB.
	revision uint64
	// finish, if set, completes the result of a program that has ended, or has failed.
	finish func(in string, result *Result, failure error) error
}

// Result is a finished conversion.
type Result struct {
	// GLB is the path of the output, until Close.
	GLB string
	// Read names the other files that the program says it read or missed: absolute, or from the converted file's folder.
	Read []string
}

// Close removes all that the conversion wrote.
func (r *Result) Close() {
	if r.GLB != "" {
		_ = os.RemoveAll(filepath.Dir(r.GLB)) // the system clears its temporary folder in the end
	}
}

var builtIn = map[string]func() *Converter{".blend": blender, ".fbx": assimpForFBX, ".dae": assimp}

// Extensions returns those that need no [[converter]].
func Extensions() []string { return slices.Sorted(maps.Keys(builtIn)) }

// New returns an entry's converter, or if it has no command the built-in one for an extension in lower case, or nil.
// The command runs in dir.
func New(entry manifest.Converter, extension, dir string) *Converter {
	var c *Converter
	switch {
	case len(entry.Command) > 0:
		c = custom(entry.Command, dir)
	case builtIn[extension] != nil:
		c = builtIn[extension]()
	default:
		return nil
	}
	c.dir, c.timeout = dir, cmp.Or(entry.Timeout, defaultTimeout)
	return c
}

func custom(command []string, dir string) *Converter {
	c := &Converter{Up: manifest.UpY, command: command}
	program := strings.ReplaceAll(command[0], `\`, "/")
	if strings.Contains(program, "/") {
		program = from(dir, program)
	}
	// A program that is not found gets its error when it is started.
	if found, err := exec.LookPath(program); err == nil {
		c.Programs = append(c.Programs, found)
	} else if filepath.IsAbs(program) {
		c.Programs = append(c.Programs, program)
	}
	// Not every file among the arguments will do: one may be the program's log.
	scripts := strings.Fields(".py .sh .js .mjs .cjs .rb .pl .lua .ps1 .bat .cmd .jar")
	for _, argument := range command[1:] {
		if _, value, ok := strings.Cut(argument, "="); ok && strings.HasPrefix(argument, "-") {
			argument = value
		}
		if slices.Contains(scripts, strings.ToLower(filepath.Ext(argument))) {
			c.Programs = append(c.Programs, from(dir, argument))
		}
	}
	return c
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Describe writes what decides the converter's results, apart from the files that it reads and its programs' bytes.
func (c *Converter) Describe(w *wire.Writer) {
	w.Uint(c.revision)
	w.Bytes([]byte(c.script))
	w.Count(len(c.command))
	for _, word := range c.command {
		w.Bytes([]byte(word))
	}
}

// Run converts the file at an absolute path, which no program can take for an option. There is a result to close even
// with an error, which is the context's or a diagnostic.
func (c *Converter) Run(ctx context.Context, in string) (*Result, error) {
	result := &Result{}
	if c.missing != nil {
		return result, new(*c.missing)
	}
	select {
	case running <- struct{}{}:
		defer func() { <-running }()
	case <-ctx.Done():
		return result, ctx.Err()
	}
	folder, err := os.MkdirTemp("", "navwatch-convert-")
	if err == nil {
		result.GLB, err = filepath.Abs(filepath.Join(folder, "out.glb"))
	}
	if err != nil {
		return result, diag.New("failure", "cannot make a temporary folder for the conversion (%v); make room, or set TMPDIR", err)
	}
	command, files := slices.Clone(c.command), strings.NewReplacer("{in}", in, "{out}", result.GLB)
	for i := 1; i < len(command); i++ {
		command[i] = files.Replace(command[i])
	}
	var output tail
	err = process.Hook{
		Title: "converter", Heading: "its [[converter]]", Command: command, Dir: c.dir, Timeout: c.timeout, Output: &output,
	}.Run(ctx, []byte(c.script))
	if fault, ok := errors.AsType[*diag.Diagnostic](err); ok {
		fault.Code = strings.Replace(fault.Code, "hook", "converter", 1)
		if len(output.text) > 0 {
			fault.Message += output.quote()
		}
	} else if err != nil {
		return result, err
	} else if info, statErr := os.Stat(result.GLB); statErr != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		err = diag.New("converter_failed", "the converter %q wrote no GLB; check that it writes to {out}%s", command[0], output.quote())
	}
	if c.finish != nil {
		err = c.finish(in, result, err)
	}
	return result, err
}

// tail keeps the end of a program's output.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const mostBytes = 1500
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-mostBytes):]
	return len(p), nil
}

// quote returns the last lines as the end of a message, without characters that a terminal would act on.
func (t *tail) quote() string {
	const mostLines = 8
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(t.text), "?"), func(c rune) bool { return c == '\n' || c == '\r' })
	if len(lines) == 0 {
		return " (it printed nothing)"
	}
	return ":\n  | " + strings.Map(func(c rune) rune {
		if c != '\n' && (c < ' ' || c >= 0x7f && c < 0xa0) {
			return ' '
		}
		return c
	}, strings.Join(lines[max(0, len(lines)-mostLines):], "\n  | "))
}
