package scene

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/base/spelling"
	"navwatch/internal/format/mesh"
	"navwatch/manifest"
)

// properties are the checked properties of one object. Those that it lacks, or has mistyped, are empty or nil.
type properties struct {
	// settings are those of a rule, which children inherit.
	settings settings
	// isMarker, if it is false, also keeps the source's patterns from making it one.
	isMarker *bool
	// marker is the name of its marker, unless that is named after the object.
	marker string
	// farEnd names the other end of its link.
	farEnd string
	twoWay *bool
	cost   *float64
	agents []string
}

func (p *properties) describesLink() bool { return p.twoWay != nil || p.cost != nil || p.agents != nil }

// settings are what a rule or an object's properties can decide. They are empty or nil where they decide nothing.
type settings struct {
	role     manifest.Role
	solid    manifest.Solid
	area     string
	twoSided *bool
	maxSlope *float64
}

// over returns the settings, with weaker ones filling in.
func (s settings) over(weaker settings) settings {
	return settings{
		cmp.Or(s.role, weaker.role), cmp.Or(s.solid, weaker.solid), cmp.Or(s.area, weaker.area),
		cmp.Or(s.twoSided, weaker.twoSided), cmp.Or(s.maxSlope, weaker.maxSlope),
	}
}

// propertyReader checks the properties of one file's nodes.
type propertyReader struct {
	world    WorldSettings
	warnings *warningList
	// ofGroups holds the settings that each group passes to its children.
	ofGroups map[*mesh.Node]settings
	// usesNames is set once the file has named an area or an agent.
	usesNames bool
	// unknownAreas holds the names that the manifest lacks.
	unknownAreas map[string]bool
}

// settingsOf returns the settings of a node's properties and of those that it inherits.
func (r *propertyReader) settingsOf(n *mesh.Node) settings {
	own := r.read(n).settings
	if n.Parent == nil {
		return own
	}
	inherited, known := r.ofGroups[n.Parent]
	if !known {
		inherited = r.settingsOf(n.Parent)
		r.ofGroups[n.Parent] = inherited
	}
	return own.over(inherited)
}

// read returns a node's own properties, and warns of those that are wrong.
func (r *propertyReader) read(n *mesh.Node) (p properties) {
	for _, property := range n.Properties {
		if !slices.Contains(mesh.PropertyKeys, property.Key) {
			r.warnings.add(n, "unknown_property", "the property %.60q is unknown, and has no effect; %s", property.Key, keyRemedy(property.Key))
		} else if remedy := r.set(&p, property.Key, strings.TrimSpace(property.Value)); remedy != "" {
			r.warnings.add(n, "bad_property", "%s cannot be %.60q; %s", property.Key, property.Value, remedy)
		}
	}
	return p
}

// keyRemedy compares keys without their prefix, which would make any two seem alike.
func keyRemedy(key string) string {
	const prefix = "nav_"
	var bare []string
	for _, known := range mesh.PropertyKeys {
		bare = append(bare, known[len(prefix):])
	}
	key = strings.TrimLeft(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(key)), "nav"), "_-. ")
	if meant, _ := spelling.Nearest(key, bare); meant != "" {
		return fmt.Sprintf("did you mean %q?", prefix+meant)
	}
	return "use one of " + strings.Join(mesh.PropertyKeys, ", ")
}

// set returns a remedy if the value is wrong.
func (r *propertyReader) set(p *properties, key, value string) (remedy string) {
	switch key {
	case "nav_role":
		return setChoice(&p.settings.role, value, manifest.Roles)
	case "nav_solid":
		return setChoice(&p.settings.solid, value, manifest.Solids)
	case "nav_area":
		r.usesNames = true
		if _, known := r.world.Areas[value]; !known {
			r.unknownAreas[value] = true
			return choiceRemedy(value, slices.Sorted(maps.Keys(r.world.Areas))) + " (or add an [[area]] of this name to the manifest)"
		}
		p.settings.area = value
	case "nav_max_slope":
		degrees, err := strconv.ParseFloat(value, 64)
		if err != nil || !(degrees >= 0 && degrees < 90) {
			return "use degrees from 0 to less than 90"
		}
		p.settings.maxSlope = &degrees
	case "nav_two_sided":
		return setFlag(&p.settings.twoSided, value)
	case "nav_two_way":
		return setFlag(&p.twoWay, value)
	case "nav_marker":
		on, isFlag := parseFlag(value)
		p.isMarker, p.marker = new(on || !isFlag), ""
		if !isFlag {
			p.marker = value
		}
	case "nav_link":
		if value == "" {
			return "give the name of the object at the link's far end"
		}
		p.farEnd = value
	case "nav_cost":
		const most = 1e12
		cost, err := strconv.ParseFloat(value, 64)
		if err != nil || !(cost >= 0 && cost <= most) {
			return "use a number that is 0 or more"
		}
		p.cost = &cost
	case "nav_agents":
		return r.setAgents(p, value)
	}
	return ""
}

// setAgents keeps a mistyped name, which no agent has, so that a mistake does not open the link to all.
func (r *propertyReader) setAgents(p *properties, value string) (remedy string) {
	p.agents, r.usesNames = nil, true
	for name := range strings.SplitSeq(value, ",") {
		name = strings.TrimSpace(name)
		p.agents = append(p.agents, name)
		if !slices.Contains(r.world.Agents, name) {
			remedy = choiceRemedy(name, r.world.Agents)
		}
	}
	return remedy
}

func setChoice[Word ~string](into *Word, value string, words []Word) (remedy string) {
	if slices.Contains(words, Word(value)) {
		*into = Word(value)
		return ""
	}
	var known []string
	for _, word := range words {
		known = append(known, string(word))
	}
	return choiceRemedy(value, known)
}

func choiceRemedy(value string, known []string) string {
	if meant, _ := spelling.Nearest(value, known); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return "use one of " + english.Quoted(known)
}

// parseFlag takes 1 and 0 too, which is how entities and older versions of Blender write flags.
func parseFlag(value string) (on, ok bool) {
	switch strings.ToLower(value) {
	case "true", "1", "1.0":
		return true, true
	case "false", "0", "0.0":
		return false, true
	}
	return false, false
}

func setFlag(into **bool, value string) (remedy string) {
	on, ok := parseFlag(value)
	if !ok {
		return "use true or false"
	}
	*into = &on
	return ""
}

// warningList collects the warnings about one file. A mistake in a prefab is in every copy, so each message is given
// once, for the first object that has it.
type warningList struct {
	file     string
	warnings []diag.Diagnostic
	given    map[string]bool
}

func (l *warningList) add(n *mesh.Node, code, format string, args ...any) {
	warning := diag.New(code, format, args...).In(l.file, n.Line)
	if !l.given[warning.Message] {
		warning.Object = nameOf(n)
		l.warnings, l.given[warning.Message] = append(l.warnings, *warning), true
	}
}

// nameOf returns a node's path or name, or else that of its nearest ancestor with one.
func nameOf(n *mesh.Node) string {
	for n.Name == "" && n.Parent != nil {
		n = n.Parent
	}
	return cmp.Or(n.Path, n.Name)
}
