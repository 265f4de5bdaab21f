package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"navwatch/internal/tool/initproject"
	"navwatch/manifest"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [LEVEL...]",
		Short: "Write a manifest for your levels, or for an example",
		Long: `Write a commented manifest.toml in this folder, or at the path given with -m, that builds the given files,
folders or globs. It reads them to propose the up axis, an agent that suits their units and a size for each heightmap,
and says what it assumed. With no level, take the main scene of the Godot project that this folder lies in, or else
write a small example level too. For a Godot scene, it takes the agent from its NavigationMesh, and sets up an export.
Nothing is ever overwritten.`,
		Example: "  navwatch init\n  navwatch init town.obj props.obj\n  navwatch init \"levels/**/*.obj\"",
		RunE: func(cmd *cobra.Command, levels []string) error {
			project, err := initproject.Create(cmd.Context(), cmp.Or(a.manifestPath, manifest.FileName), levels)
			if err != nil {
				return err
			}
			a.printWarnings(project.Warnings)
			return a.printResult(project, nextSteps(project))
		},
	}
}

func nextSteps(project *initproject.Project) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Wrote %s.\n", strings.Join(project.Created, " and "))
	if !project.IsExample {
		fmt.Fprintf(&text, "It builds %s.\n\nAssumed, so change the manifest where your level differs:\n", strings.Join(project.Sources, ", "))
		for _, assumption := range project.Assumptions {
			fmt.Fprintf(&text, "  %s\n", assumption)
		}
	}
	flag := ""
	if project.Manifest != manifest.FileName {
		flag = " -m " + shellWord(project.Manifest)
	}
	fmt.Fprintf(&text, "\nNext:\n  navwatch build%s\n", flag)
	if project.IsExample {
		fmt.Fprintf(&text, "  navwatch query path --from 0,0,16 --to -13,6,-12%s\n", flag)
	}
	fmt.Fprintf(&text, "  navwatch export -o navmesh.png%s\n", flag)
	text.WriteString("\nBuilds are kept in .navwatch/ beside the manifest. Leave that folder out of version control.")
	return text.String()
}

// shellWord quotes a path, where it needs it, so that a suggested command can be pasted.
func shellWord(path string) string {
	path = printable(filepath.ToSlash(path))
	switch {
	case strings.ContainsAny(path, "\"$`\\!"):
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	case strings.ContainsAny(path, " \t\n'&|;<>()[]{}*?#~^%,="):
		return `"` + path + `"` // the quotes that every shell knows
	}
	return path
}
