package viewer

import (
	"navwatch/internal/check"
	"navwatch/internal/diag"
)

// Problem is a diagnostic, whose position is in the manifest's frame. Its kind is "error", "check" or "warning".
type Problem struct {
	Kind string `json:"kind"`
	diag.Diagnostic
}

// problemsOf lists the gravest first. The viewer's own faults are those it met in reading the level.
func problemsOf(builds Builds, own []*diag.Diagnostic) []Problem {
	problems := []Problem{}
	for _, fault := range builds.Failure {
		problems = append(problems, Problem{"error", *fault})
	}
	var warnings []Problem
	if len(builds.Failure) == 0 { // what stopped a build has stopped the viewer too, and is told once
		for _, fault := range own {
			warnings = append(warnings, Problem{"warning", *fault})
		}
	}
	if builds.Report != nil {
		for _, warning := range builds.Report.Warnings {
			if check.IsFailure(warning) {
				problems = append(problems, Problem{"check", warning})
			} else {
				warnings = append(warnings, Problem{"warning", warning})
			}
		}
	}
	return append(problems, warnings...)
}
