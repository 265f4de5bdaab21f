package convert

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
)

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
