package check

import (
	"encoding/xml"
	"io"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the result as a JUnit report, with a suite for the markers and one for the routes. A stale
// store adds a third, which fails.
func (r *Result) WriteJUnit(w io.Writer) error {
	all := junitSuites{junitCounts: junitCounts{Name: "navwatch"}, Suites: []junitSuite{suiteOf("markers", r.Markers), suiteOf("routes", r.Routes)}}
	for _, problem := range r.Stale {
		all.Suites = append(all.Suites, suiteOf("store", []Outcome{{Name: "up to date", Agent: "all", Diagnostic: problem}}))
	}
	for _, suite := range all.Suites {
		all.Tests, all.Failures = all.Tests+suite.Tests, all.Failures+suite.Failures
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}

func suiteOf(name string, outcomes []Outcome) junitSuite {
	suite := junitSuite{junitCounts: junitCounts{Name: name, Tests: len(outcomes)}}
	for _, o := range outcomes {
		c := junitCase{Name: o.Name, Class: name + "." + o.Agent, File: o.File, Line: o.Line}
		if !o.Passed {
			c.Failure = &junitFailure{o.Code, o.Message, o.Error()}
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	return suite
}
