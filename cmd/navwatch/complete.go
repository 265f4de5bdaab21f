package main

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"navwatch/internal/config/exportformat"
	"navwatch/manifest"
	"navwatch/store"
)

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

func filesEnding(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

// registerCompletions says what the shell should offer for flags, which mean the same in every command that has them.
func (a *app) registerCompletions(root *cobra.Command) {
	byFlag := map[string]cobra.CompletionFunc{
		"manifest":    filesEnding("toml"),
		"store":       filesEnding("db"),
		"png":         filesEnding("png"),
		"report":      filesEnding("html"),
		"junit":       filesEnding("xml"),
		"output":      filesEnding(exportformat.Names()...),
		"method":      oneOf(string(manifest.MethodVoxels), string(manifest.MethodBSP)),
		"layer":       oneOf(layers...),
		"detour-refs": oneOf("32", "64"),
		"agent":       a.completeName(func(n names) []string { return n.agents }, ""),
		"avoid":       a.completeName(func(n names) []string { return n.areas }, ""),
		"cost":        a.completeName(func(n names) []string { return n.areas }, "="),
	}
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		register := func(flag *pflag.Flag) {
			complete := byFlag[flag.Name]
			if complete == nil && !strings.Contains(flag.Usage, "`FILE`") {
				complete = cobra.NoFileCompletions
			}
			if complete != nil {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // fails only for a flag that has one
			}
		}
		cmd.Flags().VisitAll(register)
		cmd.PersistentFlags().VisitAll(register)
		if cmd.ValidArgsFunction == nil && cmd.Args != nil && cmd.Args(cmd, []string{"file"}) != nil {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(root)
	addCompletionCommand(root)
}

// addCompletionCommand adds cobra's, which would print its help for an unknown shell, and so into the user's script.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = func(*cobra.Command, []string) error {
			return usageError(cmd, "name a shell: bash, zsh, fish or powershell")
		}
	}
}

// names holds the names of a project's agents and areas.
type names struct{ agents, areas []string }

func (a *app) completeName(choose func(names) []string, suffix string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (offers []cobra.Completion, directive cobra.ShellCompDirective) {
		// Some of the shells' scripts expand what they are offered, so a name with a dollar or a backtick could run a command.
		special := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) && !strings.ContainsRune("_-.", r) }
		for _, name := range choose(a.namesAtHand(cmd, args)) {
			if !strings.ContainsFunc(name, special) && !slices.Contains(offers, name+suffix) {
				offers = append(offers, name+suffix)
			}
		}
		if suffix != "" {
			directive = cobra.ShellCompDirectiveNoSpace
		}
		return offers, directive | cobra.ShellCompDirectiveNoFileComp
	}
}

// namesAtHand reads the names in the stores on the command line, or else the manifest's. What cannot be read offers none.
func (a *app) namesAtHand(cmd *cobra.Command, stores []string) (n names) {
	if flag := cmd.Flag("store"); flag != nil && flag.Changed {
		stores = []string{flag.Value.String()}
	}
	for _, path := range stores {
		if g, err := store.Get(cmd.Context(), path, (*store.Reader).Generation); err == nil {
			n.agents = append(n.agents, g.Agents()...)
			for _, area := range g.Areas {
				n.areas = append(n.areas, area.Name)
			}
		}
	}
	if m := a.manifestAtHand(nil); m != nil && len(stores) == 0 {
		for _, agent := range m.Agents {
			n.agents = append(n.agents, agent.Name)
		}
		for _, area := range m.Areas {
			n.areas = append(n.areas, area.Name)
		}
	}
	return n
}
