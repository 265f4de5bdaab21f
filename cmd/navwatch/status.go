package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"navwatch/build"
	"navwatch/internal/base/english"
	"navwatch/internal/source/convert"
	"navwatch/manifest"
)

// How much a summary names, so that it fits a screen however much has changed.
const (
	mostReasons       = 20
	mostObjectsOfFile = 5
	mostTilesOfReason = 6
)

func (a *app) statusCommand() *cobra.Command {
	var all bool
	var options build.Options
	var method manifest.Method
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Say which tiles are dirty, and why",
		Long: `Status says which tiles a build would change, and which file, object or setting is the reason. It builds and
writes nothing.

The exit code is 0 if the store is up to date, and 1 if it is stale.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := a.loadManifest()
			if err != nil {
				return err
			}
			status, err := build.Inspect(cmd.Context(), m.WithMethod(method), options)
			if err != nil {
				return err
			}
			return a.printAnswer(!status.Stale, status, statusLines(status, all)...)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every dirty tile with its reasons, in place of a summary")
	registerMemory(cmd, &options.Memory)
	registerMethod(cmd, &method)
	return cmd
}

func statusLines(status *build.Status, all bool) []string {
	if !status.Stale {
		tiles := 0
		for _, agent := range status.Agents {
			tiles += agent.Tiles
		}
		return []string{fmt.Sprintf("generation %d is up to date: %s", status.Generation, english.Count(tiles, "tile"))}
	}
	state := fmt.Sprintf("generation %d is stale", status.Generation)
	if status.Generation == 0 {
		state = "the store is empty"
	}
	if reasons := status.Agents[0].Reasons; len(reasons) > 0 && reasons[0].Code == string(convert.ErrNotConverted) {
		return unconvertedLines(state, reasons)
	}
	lines, describe := []string{state + ": " + workAhead(status.Agents...)}, linesByReason
	if all {
		describe = linesByTile
	}
	for _, agent := range status.Agents {
		if len(status.Agents) > 1 {
			lines = append(lines, fmt.Sprintf("agent %q: %s", agent.Name, workAhead(agent)))
		}
		for _, reason := range agent.Reasons { // these concern the whole navmesh
			lines = append(lines, "  "+reason.Message)
		}
		for _, line := range describe(agent) {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

// unconvertedLines counts no tiles, since nothing tells which of them the files change.
func unconvertedLines(state string, reasons []build.Reason) []string {
	lines := []string{fmt.Sprintf(`%s: %s to convert; run "navwatch build"`, state, english.Count(len(reasons), "file"))}
	for _, reason := range reasons {
		lines = append(lines, "  "+reason.File)
	}
	return lines
}

// workAhead reads like "2 tiles to build, 1 cached, 45 unchanged, 1 to remove".
func workAhead(agents ...build.AgentStatus) string {
	tiles, actions := 0, map[string]int{}
	for _, agent := range agents {
		tiles += agent.Tiles
		for _, t := range agent.Dirty {
			actions[t.Action]++
		}
	}
	return english.Count(actions["build"], "tile") + " to build" + ifAny(actions["cached"], "cached") +
		ifAny(tiles-actions["build"]-actions["cached"], "unchanged") + ifAny(actions["remove"], "to remove")
}

func linesByTile(agent build.AgentStatus) (lines []string) {
	for _, t := range agent.Dirty {
		for _, reason := range t.Reasons {
			lines = append(lines, fmt.Sprintf("tile %d,%d (%s): %s", t.Tile[0], t.Tile[1], t.Action, reason.Message))
		}
	}
	return lines
}

// linesByReason gives the reasons with most tiles first.
func linesByReason(agent build.AgentStatus) (lines []string) {
	tiles := tilesByReason(agent)
	messages := slices.SortedFunc(maps.Keys(tiles), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(tiles[b]), len(tiles[a])), cmp.Compare(a, b))
	})
	for _, message := range messages[:min(len(messages), mostReasons)] {
		line := fmt.Sprintf("%s (%s:", message, english.Count(len(tiles[message]), "tile"))
		for _, at := range tiles[message][:min(len(tiles[message]), mostTilesOfReason)] {
			line += " " + formatTile(at)
		}
		if len(tiles[message]) > mostTilesOfReason {
			line += " ..."
		}
		lines = append(lines, line+")")
	}
	if more := len(messages) - mostReasons; more > 0 {
		lines = append(lines, fmt.Sprintf("and %s; --all lists everything", english.Count(more, "more reason")))
	}
	return lines
}

// tilesByReason returns the dirty tiles under the message of each reason.
func tilesByReason(agent build.AgentStatus) map[string][][2]int {
	shared, tiles := sharedMessages(agent.Dirty), map[string][][2]int{}
	for _, t := range agent.Dirty {
		for _, reason := range t.Reasons {
			if slices.Contains(agent.Reasons, reason) {
				continue
			}
			message := cmp.Or(shared[fileChange{reason.File, reason.Code}], reason.Message)
			if known := tiles[message]; len(known) == 0 || known[len(known)-1] != t.Tile {
				tiles[message] = append(known, t.Tile)
			}
		}
	}
	return tiles
}

// fileChange is one kind of change to a file's objects.
type fileChange struct{ file, code string }

// sharedMessages returns one message for each change that has too many objects to name.
func sharedMessages(dirty []build.DirtyTile) map[fileChange]string {
	objects, example, seen := map[fileChange]int{}, map[fileChange]string{}, map[build.Reason]bool{}
	for _, t := range dirty {
		for _, reason := range t.Reasons {
			if !seen[reason] {
				change := fileChange{reason.File, reason.Code}
				seen[reason], example[change] = true, cmp.Or(example[change], reason.Object)
				objects[change]++
			}
		}
	}
	messages := map[fileChange]string{}
	for change, count := range objects {
		if verb, ok := strings.CutPrefix(change.code, "object_"); ok && count > mostObjectsOfFile {
			messages[change] = fmt.Sprintf("%s: %d objects %s, such as %q", change.file, count, verb, example[change])
		}
	}
	return messages
}
