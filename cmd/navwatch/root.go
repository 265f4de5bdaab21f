package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"navwatch/internal/diag"
	"navwatch/internal/lazy"
)

// app holds the streams and the flags that every command shares.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	manifestPath   string
	json           bool
	// started is set once the command line has been accepted. Any error before that is one of usage.
	started bool
	// warnedEarly holds the warnings that were printed while the last build ran.
	warnedEarly []diag.Diagnostic
}

// commands lists the commands in the order of the help text.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.initCommand(),
		a.buildCommand(),
		a.watchCommand(),
		a.statusCommand(),
		a.checkCommand(),
		a.verifyCommand(),
		a.diffCommand(),
		a.queryCommand(),
		a.explainCommand(),
		a.exportCommand(),
		a.serveCommand(),
		a.gcCommand(),
		a.workerCommand(),
		a.versionCommand(),
	}
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "navwatch",
		Short: "Build navigation meshes from level geometry, one changed tile at a time",
		Long: `Navwatch builds navigation meshes from level geometry, and rebuilds only the tiles that an edit touches.

Exit codes: 0 done; 1 the answer is no; 2 bad usage, bad input or a failure.`,
		Example:       "  navwatch init\n  navwatch build\n  navwatch export -o navmesh.png",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Cobra would check these only after this hook.
			if err := cmd.ValidateRequiredFlags(); err != nil {
				return err
			}
			if err := cmd.ValidateFlagGroups(); err != nil {
				return err
			}
			if err := checkValuesGiven(cmd); err != nil {
				return err
			}
			a.started = true
			return nil
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	flags := root.PersistentFlags()
	flags.StringVarP(&a.manifestPath, "manifest", "m", "", "the manifest `FILE` (default: manifest.toml here or in a parent folder)")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	root.AddCommand(a.commands()...)
	a.registerVersion(root)
	a.registerCompletions(root)
	return root
}

// checkValuesGiven refuses a flag that has taken the next flag for its value, as after an unset variable. It quotes no value,
// since that of --farm may hold a secret.
func checkValuesGiven(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		text, _, _ := strings.Cut(flag.Value.String(), "=")
		if name, long := strings.CutPrefix(text, "--"); long && cmd.Flags().Lookup(name) != nil {
			err = fmt.Errorf("--%s needs a value before %s", flag.Name, text)
		}
	})
	return err
}

// urlSecret matches the credentials of a URL, which cobra quotes if it is in the wrong place.
var urlSecret = lazy.Regexp(`://.*@`)

// usageError reports a mistake on the command line, and points to the command's help.
func usageError(cmd *cobra.Command, format string, args ...any) error {
	d := diag.New("usage", format, args...)
	d.Message = strings.Join(strings.Fields(urlSecret().ReplaceAllString(d.Message, "://***@")), " ") + `; see "` + cmd.CommandPath() + ` --help"`
	return d
}

// asksForJSON finds the flag on a command line whose parsing may have stopped short of it.
func asksForJSON(args []string) bool {
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}
