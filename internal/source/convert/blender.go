package convert

import (
	"context"
	_ "embed"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
)

//go:embed blender.py
var blenderScript string

func blender() *Converter {
	program, missing := findBlender()
	// The factory settings leave out the user's add-ons, and any preference that trusts a file's scripts.
	command := []string{program, "--background", "--factory-startup", "--disable-autoexec", "-noaudio", "--python-exit-code", "1"}
	return &Converter{Program: program, Installed: missing == nil, convert: (*Converter).runBlender,
		name: "blender", isBlender: true, command: command, missing: missing, revision: blenderRevision()}
}

var blenderRevision = sync.OnceValue(func() uint64 { return xxhash.Sum64String(blenderScript + mesh.ProxyNames) })

func findBlender() (string, *diag.Diagnostic) {
	if named := os.Getenv("NAVWATCH_BLENDER"); named != "" {
		if program := firstProgram(named, filepath.Join(named, "blender"), filepath.Join(named, "Contents/MacOS/Blender")); program != "" {
			return program, nil
		}
		return "", diag.New("converter_missing", "NAVWATCH_BLENDER is %q, which is not a program; set it to the path of Blender, or unset it", named)
	}
	if program := firstProgram("blender"); program != "" {
		return program, nil
	}
	for _, pattern := range blenderPlaces(runtime.GOOS) {
		found, _ := filepath.Glob(pattern) // a home folder whose name spoils the pattern only hides this place
		slices.SortFunc(found, func(a, b string) int { return slices.Compare(numbersIn(b), numbersIn(a)) })
		if program := firstProgram(found...); program != "" {
			return program, nil
		}
	}
	return "", diag.New("converter_missing", "reading a .blend file takes Blender, which is neither on the PATH nor in its usual "+
		"folders; install it, set NAVWATCH_BLENDER to its path, or export the level as .glb")
}

// firstProgram returns the absolute path of the first that can be run, or "".
func firstProgram(names ...string) string {
	for _, name := range names {
		if program, err := exec.LookPath(name); err == nil {
			if program, err = filepath.Abs(program); err == nil {
				return program
			}
		}
	}
	return ""
}

// blenderPlaces returns globs for where installers, Steam and unpacked archives put Blender.
func blenderPlaces(system string) []string {
	home, _ := os.UserHomeDir() // without one, those places are just not found
	switch system {
	case "windows":
		return []string{
			os.Getenv("ProgramFiles") + `\Blender Foundation\Blender*\blender.exe`,
			os.Getenv("ProgramFiles(x86)") + `\Steam\steamapps\common\Blender\blender.exe`,
			home + `\scoop\apps\blender\current\blender.exe`,
		}
	case "darwin":
		const inside = "/Blender*.app/Contents/MacOS/Blender"
		return []string{"/Applications" + inside, home + "/Applications" + inside,
			home + "/Library/Application Support/Steam/steamapps/common/Blender" + inside}
	}
	return []string{"/usr/bin/blender", "/usr/local/bin/blender", "/opt/blender*/blender", home + "/blender*/blender",
		home + "/.local/share/Steam/steamapps/common/Blender/blender", "/snap/bin/blender"}
}

// numbersIn makes versions comparable, so that 4.10 comes after 4.9.
func numbersIn(path string) (numbers []int) {
	for digits := range strings.FieldsFuncSeq(path, func(c rune) bool { return c < '0' || c > '9' }) {
		n, _ := strconv.Atoi(digits) // one that is too long counts as the largest
		numbers = append(numbers, n)
	}
	return numbers
}

// blenderReport is what the script says of one file.
type blenderReport struct {
	Unreadable string
	Read       []string
	Missing    []struct{ Library, Name string }
	// Growth is how many bytes more the process has held, at most, than at its start.
	Growth int64
}

func (r *blenderReport) problem() error {
	switch {
	case r.Unreadable != "":
		return diag.New("converter_failed", "Blender cannot open it (%q), so it is cut short, damaged or from a newer Blender; "+
			"save or copy it again, or set NAVWATCH_BLENDER to the version that saved it", r.Unreadable)
	case len(r.Missing) > 0:
		return diag.New("source_missing", "it links %q from %q, which is missing, unreadable or no longer has that; "+
			"restore the library, or fix the link in Blender", r.Missing[0].Name, r.Missing[0].Library)
	}
	return nil
}

// runBlender hands the file to a waiting Blender if there is one. If that has died or does not answer, the cause may lie
// in an earlier file, so a new Blender tries again.
func (c *Converter) runBlender(ctx context.Context, job Job) (glb []byte, read []string, err error) {
	keeper := keeperOf(ctx)
	if keeper == nil {
		keeper = NewKeeper(ctx)
		defer keeper.Close()
	}
	if waiting := keeper.take(c); waiting != nil {
		glb, read, err = waiting.convert(ctx, job, waiting.patience(), c.timeout)
		lost := !waiting.answered && ctx.Err() == nil && !errors.Is(err, errTimeout)
		keeper.put(waiting)
		if !lost {
			return glb, read, err
		}
	}
	started, err := keeper.start(c)
	if err != nil {
		return nil, nil, err
	}
	defer keeper.put(started)
	return started.convert(ctx, job, math.MaxInt64, c.timeout)
}
