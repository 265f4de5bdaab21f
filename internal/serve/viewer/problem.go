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
	// Agent is the agent that the message names, if any.
	Agent string `json:"agent,omitempty"`
	diag.Diagnostic
}

// problemsOf lists the gravest problems first. The viewer's own are the problems that it met in reading the level.
func problemsOf(builds Builds, own []*diag.Diagnostic) []Problem {
	problems, warnings := []Problem{}, []Problem{}
	for _, d := range builds.Failure {
		problems = append(problems, builds.problem("error", *d))
	}
	if len(builds.Failure) == 0 { // what stopped a build has stopped the viewer too, and is told once
		for _, d := range own {
			warnings = append(warnings, builds.problem("warning", *d))
		}
	}
	if builds.Report != nil {
		for _, d := range builds.Report.Warnings {
			if check.IsFailure(d) {
				problems = append(problems, builds.problem("check", d))
			} else {
				warnings = append(warnings, builds.problem("warning", d))
			}
		}
	}
	return append(problems, warnings...)
}

// problem finds the agent by the message, since a diagnostic has no field for one.
func (b Builds) problem(kind string, d diag.Diagnostic) Problem {
	p := Problem{Kind: kind, Diagnostic: d}
	if b.Last != nil {
		for _, mesh := range b.Last.Meshes {
			if strings.Contains(d.Message, fmt.Sprintf("agent %q", mesh.Agent())) {
				p.Agent = mesh.Agent()
			}
		}
	}
	return p
}
