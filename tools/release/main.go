// Release builds the release archives and their checksums. "make dist" runs it from the root of a checkout.
//
// Equal sources, version and Go release give equal bytes: the archives hold no owner, and every file has the time of
// the last commit.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const program = "./cmd/navwatch"

func main() {
	var r release
	flag.StringVar(&r.folder, "o", "dist", "the `folder` to write to")
	flag.StringVar(&r.version, "version", "", "the release's `name` (default: from git describe)")
	flag.Parse()
	if err := r.build(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

type release struct {
	folder, version string
	time            time.Time
	// common holds the files that every archive has.
	common []file
}

var (
	versionPattern = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]*$`)
	targetPattern  = regexp.MustCompile(`^[a-z0-9]+/[a-z0-9]+$`)
)

// build takes targets such as "linux/arm64".
func (r *release) build(targets []string) (err error) {
	r.askGit()
	if !versionPattern.MatchString(r.version) {
		return fmt.Errorf("the version %q cannot be part of a file's name; use letters, digits and .+_-", r.version)
	}
	for _, target := range targets {
		if !targetPattern.MatchString(target) {
			return fmt.Errorf("%q is no target; write the system and the processor, as in linux/arm64", target)
		}
	}
	if r.common, err = commonFiles(); err != nil {
		return err
	}
	if err := os.MkdirAll(r.folder, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		system, processor, _ := strings.Cut(target, "/")
		name, archive, err := r.archive(system, processor)
		if err != nil {
			return err
		}
		if err := r.save(name, archive); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return r.save("SHA256SUMS", sums)
}

// askGit does without git in a copy of the sources that has no history.
func (r *release) askGit() {
	if r.version == "" {
		r.version = "devel"
		if described, err := output(nil, "git", "describe", "--tags", "--always", "--dirty"); err == nil {
			r.version = string(bytes.TrimSpace(described))
		}
	}
	r.time = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // the earliest that a zip file holds
	committed, _ := output(nil, "git", "log", "-1", "--format=%ct")
	if seconds, err := strconv.ParseInt(string(bytes.TrimSpace(committed)), 10, 64); err == nil {
		r.time = time.Unix(seconds, 0).UTC()
	}
}

func (r *release) save(name string, content []byte) error {
	fmt.Println(filepath.Join(r.folder, name))
	return os.WriteFile(filepath.Join(r.folder, name), content, 0o666)
}

func (r *release) archive(system, processor string) (name string, content []byte, err error) {
	// The levels are the baseline ones, whatever the environment asks for.
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + processor, "GOAMD64=v1", "GOARM64=v8.0"}
	binary, err := r.compile(env)
	if err != nil {
		return "", nil, err
	}
	licenses, err := thirdPartyLicenses(env)
	if err != nil {
		return "", nil, err
	}
	name = fmt.Sprintf("navwatch_%s_%s_%s", r.version, system, processor)
	files := append([]file{{"navwatch", binary, 0o755}, licenses}, r.common...)
	if system == "windows" {
		files[0].name += ".exe"
		content, err = zipOf(name, files, r.time)
		return name + ".zip", content, err
	}
	content, err = tarOf(name, files, r.time)
	return name + ".tar.gz", content, err
}

func (r *release) compile(env []string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "navwatch-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "navwatch")
	if _, err := output(env, "go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+r.version, "-o", path, program); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// output runs a command with some more variables in its environment.
func output(env []string, command ...string) ([]byte, error) {
	cmd := exec.Command(command[0], command[1:]...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &stderr)
	}
	return out, nil
}
