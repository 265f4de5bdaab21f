package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"navwatch/internal/serve/api"
	"navwatch/manifest"
)

// parsedFlag is a flag that a function parses. It never shows its value, which may hold a secret.
type parsedFlag[T any] struct {
	target *T
	// form is how the help text shows the value, unless the flag's usage names it.
	form  string
	parse func(string) (T, error)
}

func parsed[T any](target *T, form string, parse func(string) (T, error)) pflag.Value {
	return parsedFlag[T]{target, form, parse}
}

func (f parsedFlag[T]) Type() string { return f.form }

func (f parsedFlag[T]) String() string { return "" }

func (f parsedFlag[T]) Set(text string) (err error) {
	*f.target, err = f.parse(text)
	return err
}

func parsePoint(text string) (*[3]float64, error) {
	p, ok := api.ParsePoint(text)
	if !ok {
		return &p, errors.New("write three numbers with commas between, such as -3,0,4.5")
	}
	return &p, nil
}

func pointFlag(target *[3]float64) pflag.Value {
	return parsed(target, "x,y,z", func(text string) ([3]float64, error) {
		p, err := parsePoint(text)
		return *p, err
	})
}

func requirePoint(cmd *cobra.Command, name, usage string, target *[3]float64) {
	cmd.Flags().Var(pointFlag(target), name, usage)
	_ = cmd.MarkFlagRequired(name) // fails only if there is no such flag
}

func registerMethod(cmd *cobra.Command, method *manifest.Method) {
	cmd.Flags().Var(parsed(method, "method", parseMethod), "method", "use this `METHOD`, voxels or bsp (default: the manifest's)")
}

func parseMethod(text string) (manifest.Method, error) {
	if manifest.Method(text).Check() != nil {
		return "", fmt.Errorf("use %s or %s", manifest.MethodVoxels, manifest.MethodBSP)
	}
	return manifest.Method(text), nil
}

// registerJobs adds --jobs, whose value [checkValues] checks.
func registerJobs(cmd *cobra.Command, jobs *int) {
	cmd.Flags().IntVarP(jobs, "jobs", "j", 0, "use at most `N` cores (default: all)")
}

// checkValues makes the checks that concern the flags of several commands.
func checkValues(cmd *cobra.Command) (err error) {
	if jobs, _ := cmd.Flags().GetInt("jobs"); jobs < 0 { // 0 for a command without the flag
		return fmt.Errorf("--jobs is %d, but must be 1 or more, or 0 for every core", jobs)
	}
	// A flag takes the next flag for its value after an unset variable. No value is quoted, since it may hold a secret.
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		text, _, _ := strings.Cut(flag.Value.String(), "=")
		if name, long := strings.CutPrefix(text, "--"); long && cmd.Flags().Lookup(name) != nil {
			err = fmt.Errorf("--%s needs a value before %s", flag.Name, text)
		}
	})
	return err
}
