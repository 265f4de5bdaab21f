package manifest

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"navwatch/internal/base/diag"
)

// strayByte matches the library's naming of the first byte of a wide character as if it were a character itself.
var strayByte = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:? U\+00[89A-F][0-9A-F]( '.')?`) })

// syntaxError rewords the TOML library's complaint and adds the likeliest remedy.
func syntaxError(err error, text []byte, file string) error {
	problem := strayByte().ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), "")
	number, line := 0, ""
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		number, _ = placed.Position()
		if lines := strings.Split(string(text), "\n"); number >= 1 && number <= len(lines) {
			line = strings.TrimSuffix(lines[number-1], "\r")
		}
	}
	return diag.New(codeSyntax, "not valid TOML: %s; %s", strings.ToValidUTF8(problem, "?"), syntaxRemedy(problem, line)).
		In(file, number)
}

const slashRemedy = `write paths with forward slashes, as in "levels/yard.obj", or put them in single quotes`

// slips are the ways in which people commonly mistype a line, most telling first. The patterns are compiled only for a
// bad manifest, which spares every other start.
var slips = []struct{ line, remedy string }{
	{`\x00`, "save the file as UTF-8"},
	{`\r`, "save the file with LF or CRLF line endings"},
	{`^(<{7}|={7}|>{7})`, "resolve the merge conflict"},
	{"^```", "remove this line, which belongs to the page that the text was copied from"},
	{`^\s*(//|;)`, "start a comment with #"},
	{`^[^#]*=\s*"[^"]*\\`, slashRemedy},
	{`^[^#]*[“”‘’]`, `use straight quotes (") in place of curly ones`},
	{`^[^#"']*[^\x00-\x7F]`, "retype the line, which holds a special space, dash or other sign"},
	{`^[^#=]*=\s*[-+]?\d+,\d+\s*(#|$)`, "write decimals with a point, as in 0.4"},
	{`^[^#=]*=\s*(\(|[-+]?[\d.]+\s*,)`, "put a list in square brackets, as in [1, 2, 3]"},
	{`^[^#"']*([^\w.]\.\d|\d\.(\D|$))`, "put a digit on both sides of the point, as in 0.5"},
	{`^[^#=]*=\s*[-+]?[\d.]+\s*[a-zA-Z]+\s*(#|$)`, "write the number alone, without a unit"},
	{`^[^#=]*=\s*(?i:true|false|yes|no)\s*(#|$)`, "write true or false, in lower case"},
	{`^[^#=]*=\s*[a-zA-Z./*]`, `put text in quotes, as in up = "y"`},
}

func syntaxRemedy(problem, line string) string {
	if !utf8.ValidString(line) {
		return "save the file as UTF-8"
	}
	if strings.Contains(problem, "already") {
		return "give each key and [table] once, and head every agent [[agent]] and every source [[source]]"
	}
	for _, slip := range slips {
		if regexp.MustCompile(slip.line).MatchString(line) {
			return slip.remedy
		}
	}
	return "write key = value or a [table] heading, and close every quote and bracket here and above"
}
