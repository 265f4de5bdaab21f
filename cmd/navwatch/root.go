package main

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"navwatch/internal/base/diag"
)

// app holds the streams and the flags that every command shares.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	manifestPath   string
	json           bool
	// started is set once the command line has been accepted. Any error before that is an error of usage.
	started bool
	// warned holds the warnings that the current build has printed.
	warned diag.Set
}

// commands are in the order of the help text.
var commands = []struct {
	name string
	make func(*app) *cobra.Command
}{
	{"init", (*app).initCommand},
	{"build", (*app).buildCommand},
	{"watch", (*app).watchCommand},
	{"status", (*app).statusCommand},
	{"check", (*app).checkCommand},
	{"verify", (*app).verifyCommand},
	{"diff", (*app).diffCommand},
	{"query", (*app).queryCommand},
	{"explain", (*app).explainCommand},
	{"export", (*app).exportCommand},
	{"serve", (*app).serveCommand},
	{"gc", (*app).gcCommand},
	{"worker", (*app).workerCommand},
	{"version", (*app).versionCommand},
}

// rootFor has only the command with which a command line starts, if it does, since making the others takes time.
func (a *app) rootFor(args []string) *cobra.Command {
	root := a.bareRoot()
	for _, command := range commands {
		if len(args) > 0 && args[0] == command.name {
			root.AddCommand(command.make(a))
			root.CompletionOptions.DisableDefaultCmd = true
			return root
		}
	}
	for _, command := range commands {
		root.AddCommand(command.make(a))
	}
	a.registerCompletions(root)
	return root
}

func (a *app) bareRoot() *cobra.Command {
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
			// Cobra would make the first two checks only after this hook.
			err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), checkValues(cmd))
			a.started = err == nil
			return err
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	flags := root.PersistentFlags()
	flags.StringVarP(&a.manifestPath, "manifest", "m", "", "the manifest `FILE` (default: manifest.toml here or in a parent folder)")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	a.registerVersion(root)
	return root
}

// urlSecret matches the credentials of a URL, which cobra quotes if it is in the wrong place.
var urlSecret = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://.*@`) })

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
