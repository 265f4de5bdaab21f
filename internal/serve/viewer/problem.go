package viewer

import (
	"fmt"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/check"
)

// Problem is a diagnostic, whose position is in the manifest's frame. Its kind is "error", "check" or "warning".
type Problem struct {
	Kind string `json:"kind"`
	// Agent is the one that the message names, if any.
	Agent string `json:"agent,omitempty"`
	diag.Diagnostic
}

// problemsOf lists the gravest first. The viewer's own faults are those it met in reading the level.
func problemsOf(builds Builds, own []*diag.Diagnostic) []Problem {
	problems := []Problem{}
	for _, fault := range builds.Failure {
		problems = append(problems, Problem{Kind: "error", Diagnostic: *fault})
	}
	var warnings []Problem
	if len(builds.Failure) == 0 { // what stopped a build has stopped the viewer too, and is told once
		for _, fault := range own {
			warnings = append(warnings, Problem{Kind: "warning", Diagnostic: *fault})
		}
	}
	if builds.Report != nil {
		for _, warning := range builds.Report.Warnings {
			if check.IsFailure(warning) {
				problems = append(problems, Problem{Kind: "check", Diagnostic: warning})
			} else {
				warnings = append(warnings, Problem{Kind: "warning", Diagnostic: warning})
			}
		}
	}
	problems = append(problems, warnings...)
	if builds.Last != nil {
		for _, mesh := range builds.Last.Meshes {
			noteAgent(problems, mesh.Agent())
		}
	}
	return problems
}

// noteAgent goes by the message, since a diagnostic has no field for an agent.
func noteAgent(problems []Problem, agent string) {
	mention := fmt.Sprintf("agent %q", agent)
	for i := range problems {
		if strings.Contains(problems[i].Message, mention) {
			problems[i].Agent = agent
		}
	}
}
