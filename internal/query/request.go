package query

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"navwatch/internal/diag"
)

// The operations.
const (
	OpNearest = "nearest"
	OpPath    = "path"
)

// Request is one query. Only the points that its operation takes have meaning.
type Request struct {
	// ID is any JSON value, which the answer repeats.
	ID json.RawMessage
	Op string
	// Agent is "" for the default.
	Agent        string
	At, From, To [3]float64
	// Extents is nil for the agent's default.
	Extents *[3]float64
}

// requiredPoints lists the points that each operation needs.
var requiredPoints = map[string][]string{OpNearest: {"at"}, OpPath: {"from", "to"}}

// optionalFields are those that any request may have. A null is the same as leaving one out.
var optionalFields = []string{"extents", "agent", "id"}

func badRequest(format string, args ...any) error { return diag.New("bad_request", format, args...) }

// Decode reads and checks a request. Along with an error it returns the request's ID, if it got that far.
//
// Decoding straight into a struct would accept "AT" for "at", two or four numbers for a point, and null for 0.
func Decode(text []byte) (Request, error) {
	const example = `write one object, such as {"op":"nearest","at":[0,0,0]}`
	var fields map[string]json.RawMessage
	switch {
	case !utf8.Valid(text):
		return Request{}, badRequest("the request is not UTF-8; change its encoding")
	case !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		return Request{}, badRequest("the request is not a JSON object; %s", example)
	}
	if err := json.Unmarshal(text, &fields); err != nil {
		return Request{}, badRequest("the request is not valid JSON (%v); %s", err, example)
	}
	r := Request{ID: fields["id"]}
	err := r.fill(fields)
	return r, err
}

func (r *Request) fill(fields map[string]json.RawMessage) error {
	if json.Unmarshal(fields["op"], &r.Op) != nil || r.Op == "" {
		return badRequest(`the request has no "op"; set it to one of %s`, listOps())
	}
	required, known := requiredPoints[r.Op]
	if !known {
		return badRequest("unknown op %.40q; use one of %s", r.Op, listOps())
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name != "op" && !slices.Contains(required, name) && !slices.Contains(optionalFields, name) {
			return badRequest("unknown field %.40q; %q takes %s", name, r.Op, list(slices.Concat(required, optionalFields)))
		}
	}
	points := map[string]*[3]float64{"at": &r.At, "from": &r.From, "to": &r.To}
	for _, name := range required {
		if !decodePoint(fields[name], points[name]) {
			return badRequest(`%q needs %q as three numbers; write it as [x,y,z]`, r.Op, name)
		}
	}
	if text := fields["extents"]; text != nil && string(text) != "null" {
		if r.Extents = new([3]float64); !decodePoint(text, r.Extents) || slices.Min(r.Extents[:]) < 0 {
			return badRequest(`"extents" must be three half-sizes, none negative; write them as [x,y,z]`)
		}
	}
	if text := fields["agent"]; text != nil && json.Unmarshal(text, &r.Agent) != nil {
		return badRequest(`"agent" must be a name; put it in quotes`)
	}
	return nil
}

// decodePoint reads valid JSON, in which whatever parses as a number is one.
func decodePoint(text json.RawMessage, p *[3]float64) (ok bool) {
	if len(text) == 0 || text[0] != '[' {
		return false
	}
	*p, ok = ParsePoint(string(text[1 : len(text)-1]))
	return ok
}

// ParsePoint reads three finite numbers written as x,y,z.
func ParsePoint(text string) (p [3]float64, ok bool) {
	parts := strings.SplitN(text, ",", len(p)+1)
	if len(parts) != len(p) {
		return p, false
	}
	for axis, part := range parts {
		number, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return p, false
		}
		p[axis] = number
	}
	return p, true
}

func listOps() string { return list(slices.Sorted(maps.Keys(requiredPoints))) }

func list(names []string) string { return `"` + strings.Join(names, `", "`) + `"` }
