package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"

	"navwatch/internal/base/diag"

	"github.com/spf13/cobra"
)

// registerProfile adds --cpuprofile to a command that has its RunE. The profile is written however that ends.
func (a *app) registerProfile(cmd *cobra.Command) {
	path := cmd.Flags().String("cpuprofile", "", "write a CPU profile, for go tool pprof, to this `FILE`")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("cpuprofile") {
			return run(cmd, args)
		}
		// With its file left out, the flag takes the next one for it. A short flag gets past checkValues.
		if *path == "" || (*path)[0] == '-' || !a.mayHoldProfile(*path) {
			return usageError(cmd, "--cpuprofile is %q, but must name a new file or an earlier profile, ending in .prof, .pprof, .pgo or .out", *path)
		}
		finish, err := startProfile(*path)
		if err != nil {
			return err
		}
		outcome := run(cmd, args)
		err = finish()
		switch {
		case err == nil:
			return outcome
		case errors.Is(outcome, errNo): // it would hide the failure
			return err
		}
		return errors.Join(outcome, err)
	}
}

// mayHoldProfile keeps "--cpuprofile level.obj" from destroying a level, even if the manifest cannot be read, and from
// taking the name of a store, an export or a report that is yet to be written. A profile is a gzip file.
func (a *app) mayHoldProfile(path string) bool {
	if !slices.Contains([]string{"", ".prof", ".pprof", ".pgo", ".out"}, strings.ToLower(filepath.Ext(path))) {
		return false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [2]byte
	_, err = file.ReadAt(magic[:], 0)
	return err == nil && magic == [2]byte{0x1f, 0x8b} && !a.isInput(path)
}

// startProfile creates the file at once, so that a bad path fails before the work.
func startProfile(path string) (finish func() error, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, diag.CannotWrite("CPU profile", path, err)
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, diag.CannotWrite("CPU profile", path, err)
	}
	var profile bytes.Buffer // pprof would ignore the errors of a file
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		_, err := profile.WriteTo(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return diag.CannotWrite("CPU profile", path, err)
		}
		return nil
	}, nil
}
