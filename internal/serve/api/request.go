package api

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/navmesh"
)

// The operations.
const (
	OpNearest   = "nearest"
	OpGround    = "ground"
	OpPath      = "path"
	OpRaycast   = "raycast"
	OpIsland    = "island"
	OpConnected = "connected"
	OpValid     = "valid"
	OpRandom    = "random"
	OpTiles     = "tiles"
	OpTile      = "tile"
)

// Request is one query. Only the fields that its operation takes have meaning.
type Request struct {
	// ID is any JSON value, which the answer repeats.
	ID json.RawMessage
	Op string
	// Agent is "" for the default.
	Agent        string
	At, From, To [3]float64
	// Goals, if there are any, take the place of To.
	Goals [][3]float64
	// Points are those of a path to check.
	Points [][3]float64
	// Island, if set, confines a search for the nearest point.
	Island string
	// MaxWork and MaxLength are 0 for no limit.
	MaxWork   int
	MaxLength float64
	// Extents is nil for the agent's default.
	Extents *[3]float64
	// Near and Radius are both set, or both nil.
	Near   *[3]float64
	Radius *float64
	// Seed is nil for any.
	Seed         *uint64
	FollowGround bool
	navmesh.Filter
	// views is set in a service.
	views *recentViews
}

// operations lists the fields of each operation, besides "op" and the common fields. A null counts as absent.
var operations = map[string]struct{ required, optional []string }{
	OpNearest:   {[]string{"at"}, []string{"extents", "island"}},
	OpGround:    {[]string{"at"}, nil},
	OpPath:      {[]string{"from", "to"}, []string{"goals", "extents", "follow_ground", "max_work", "max_length"}},
	OpIsland:    {[]string{"at"}, []string{"extents"}},
	OpConnected: {[]string{"from", "to"}, []string{"extents"}},
	OpValid:     {nil, []string{"points"}},
	OpRaycast:   {[]string{"from", "to"}, []string{"extents"}},
	OpRandom:    {nil, []string{"near", "radius", "seed"}},
	OpTiles:     {nil, []string{"near", "radius"}},
	OpTile:      {[]string{"at"}, nil},
}

var commonFields = []string{"agent", "avoid", "closed", "costs", "id", "obstacles"}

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
	op, known := operations[r.Op]
	if !known {
		return badRequest("unknown op %.40q; use one of %s", r.Op, listOps())
	}
	names := slices.AppendSeq(make([]string, 0, 16), maps.Keys(fields))
	slices.Sort(names)
	for _, name := range names {
		switch text := fields[name]; {
		case name == "op" || name == "id" || slices.Contains(op.required, name):
		case !slices.Contains(commonFields, name) && !slices.Contains(op.optional, name):
			return badRequest("unknown field %.40q; %q takes %s", name, r.Op, english.Quoted(slices.Concat(op.required, op.optional, commonFields)))
		case string(text) != "null":
			if expected := r.setOptional(name, text); expected != "" {
				return badRequest("%q must be %s", name, expected)
			}
		}
	}
	points := map[string]*[3]float64{"at": &r.At, "from": &r.From, "to": &r.To}
	for _, name := range op.required {
		if name == "to" && r.Goals != nil {
			if text := fields[name]; text != nil && string(text) != "null" {
				return badRequest(`"goals" takes the place of "to"; give only one of them`)
			}
		} else if !decodePoint(fields[name], points[name]) {
			return badRequest(`%q needs %q as three numbers; write it as [x,y,z]`, r.Op, name)
		}
	}
	if r.Op == OpValid && r.Points == nil {
		return badRequest(`%q needs "points"; write them as [[x,y,z],[x,y,z]]`, r.Op)
	}
	if (r.Near == nil) != (r.Radius == nil) {
		return badRequest(`"near" and "radius" make a sphere; give both or neither`)
	}
	return nil
}

// setOptional returns what the field must be, if it is not.
func (r *Request) setOptional(name string, text json.RawMessage) (expected string) {
	switch name {
	case "extents":
		if r.Extents = new([3]float64); !decodePoint(text, r.Extents) || slices.Min(r.Extents[:]) < 0 {
			return "three half-sizes, none negative; write them as [x,y,z]"
		}
	case "near":
		if r.Near = new([3]float64); !decodePoint(text, r.Near) {
			return "three numbers; write it as [x,y,z]"
		}
	case "radius":
		if json.Unmarshal(text, &r.Radius) != nil || *r.Radius < 0 {
			return "a number, and not negative; write it without quotes"
		}
	case "seed":
		if json.Unmarshal(text, &r.Seed) != nil {
			return "a whole number, and not negative; write it without quotes or a point"
		}
	case "goals":
		if r.Goals = decodePoints(text); r.Goals == nil {
			return somePoints
		}
	case "points":
		if r.Points = decodePoints(text); r.Points == nil {
			return somePoints
		}
	case "island":
		if json.Unmarshal(text, &r.Island) != nil || !IsIslandName(r.Island) {
			return `the name that an "island" request gave; write it as "1,-2,0"`
		}
	case "max_work":
		var work float64 // many languages write 1000.0 or 1e6
		if json.Unmarshal(text, &work) != nil || work <= 0 || work != math.Trunc(work) {
			return "a whole number above 0; leave it out for no limit"
		}
		r.MaxWork = int(min(work, math.MaxInt32))
	case "max_length":
		if json.Unmarshal(text, &r.MaxLength) != nil || r.MaxLength <= 0 {
			return "a number above 0; leave it out for no limit"
		}
	case "follow_ground":
		if json.Unmarshal(text, &r.FollowGround) != nil {
			return "true or false; write it without quotes"
		}
	case "costs":
		if r.Costs = decodeCosts(text); r.Costs == nil {
			return `a number for each area; write it as {"water":4}`
		}
	case "avoid":
		if json.Unmarshal(text, &r.Avoid) != nil || slices.Contains(r.Avoid, "") {
			return `a list of areas; write it as ["water"]`
		}
	case "closed":
		if json.Unmarshal(text, &r.Closed) != nil || slices.Contains(r.Closed, "") {
			return `a list of doors and links; write it as ["Gate"]`
		}
	case "obstacles":
		r.Obstacles, expected = decodeObstacles(text)
		return expected
	case "agent":
		if json.Unmarshal(text, &r.Agent) != nil {
			return "a name; put it in quotes"
		}
	}
	return ""
}

// decodeCosts returns nil unless each value is a number.
func decodeCosts(text json.RawMessage) map[string]float64 {
	var given map[string]*float64
	if json.Unmarshal(text, &given) != nil {
		return nil
	}
	costs := make(map[string]float64, len(given))
	for area, cost := range given {
		if cost == nil {
			return nil
		}
		costs[area] = *cost
	}
	return costs
}

var islandName = regexp.MustCompile(`^-?\d+,-?\d+,\d+(,-?\d+,-?\d+,\d+)?$`)

// IsIslandName reports whether a text has the form of an island's name.
func IsIslandName(text string) bool { return islandName.MatchString(text) }

const somePoints = "a list of one or more points; write it as [[x,y,z],[x,y,z]]"

// decodePoints returns nil unless there is a point, and nothing else.
func decodePoints(text json.RawMessage) [][3]float64 {
	var given []json.RawMessage
	if json.Unmarshal(text, &given) != nil || len(given) == 0 {
		return nil
	}
	points := make([][3]float64, len(given))
	for i := range given {
		if !decodePoint(given[i], &points[i]) {
			return nil
		}
	}
	return points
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
	if strings.Count(text, ",") != len(p)-1 {
		return p, false
	}
	for axis := range p {
		var part string
		part, text, _ = strings.Cut(text, ",")
		number, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return p, false
		}
		p[axis] = number
	}
	return p, true
}

func listOps() string { return english.Quoted(slices.Sorted(maps.Keys(operations))) }
