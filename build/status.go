package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/manifest"
	"navwatch/store"
	"navwatch/tiling/tracker"
)

// Status says how a store differs from what a build would make of it. It marshals to what "navwatch status --json"
// prints.
type Status struct {
	// Generation is the store's current generation, or 0 if it has none.
	Generation uint64 `json:"generation"`
	// Stale is set if the store differs from a clean build. Some agent then has a reason or a dirty tile.
	Stale  bool          `json:"stale"`
	Agents []AgentStatus `json:"agents"`
}

// AgentStatus is one agent's part of a [Status].
type AgentStatus struct {
	Name string `json:"name"`
	// Tiles counts the tiles that see geometry now.
	Tiles int `json:"tiles"`
	// Reasons concern the whole navmesh, such as a setting that has changed.
	Reasons []Reason `json:"reasons"`
	// Dirty is ordered row by row.
	Dirty []DirtyTile `json:"dirty"`
}

// DirtyTile is a tile that a build would replace or remove.
type DirtyTile struct {
	Tile [2]int `json:"tile"`
	// Action is "build", "remove", or "cached" if its new version is in the store or will be built for another agent.
	Action  string   `json:"action"`
	Reasons []Reason `json:"reasons"`
}

// Reason is a change since the last build.
type Reason struct {
	// Code is one of "not_built", "agent_removed", "default_agent", "setting_changed", "object_added", "object_removed",
	// "object_changed", "source_changed" (its entry in the manifest), "source_renamed", "not_converted" and "unknown".
	Code    string `json:"code"`
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	// Line is where the object now stands in a file that has lines, such as a map.
	Line    int    `json:"line,omitempty"`
	Object  string `json:"object,omitempty"`
	Setting string `json:"setting,omitempty"`
}

// Inspect finds the tiles that a build would change, and why, by the build's own plan. It builds and writes nothing,
// starts no converter, and does not wait for a build that is under way. Of the options, only Jobs and Memory apply.
func Inspect(ctx context.Context, m *manifest.Manifest, options Options) (*Status, error) {
	if err := checkManifest(m); err != nil {
		return nil, err
	}
	stored, err := store.Inspect(ctx, m.Store)
	if err != nil {
		return nil, err
	}
	t := tracker.Restore(bake.Traits, stored.Summaries())
	t.Limit(tracker.Budget{Bytes: geometryBytes(options.Memory, stored.UsedBytes())})
	if err := t.Update(ctx, tracker.Sources{Manifest: m}, options.Jobs); err != nil {
		return statusBeforeConversion(m, stored, err)
	}
	return InspectTracked(m, t, stored)
}

// InspectAsBuilt is [Inspect] under the method, if any, that replaced the manifest's in the last build. It is not
// promised to other programs.
func InspectAsBuilt(ctx context.Context, m *manifest.Manifest) (*Status, error) {
	method, err := store.Get(ctx, m.Store, func(r *store.Reader) (manifest.Method, error) {
		return manifest.Method(r.Summary(methodSummary)), nil
	})
	if err != nil {
		return nil, err
	}
	return Inspect(ctx, m.WithMethod(method), Options{})
}

// InspectTracked is [Inspect] for navwatch's own tools, which hold an up-to-date tracker and so need read no source
// again. The tiles' reasons go back to when the tracker was restored or saved. It is not promised to other programs.
func InspectTracked(m *manifest.Manifest, t *tracker.Tracker, stored *store.Contents) (*Status, error) {
	current := stored.Current()
	plans, err := newLevel(t, m).plan(current, nil, false)
	if err != nil {
		return nil, err
	}
	findMissing(plans, stored.Has)
	status := &Status{Generation: current.Number, Stale: wouldChange(current, plans)}
	before := decodeSettings(stored.Summaries()[settingsSummary])
	for i, p := range plans {
		e := explainer{plan: p}
		if status.Stale { // a new setting that changes nothing, such as wider bounds, is no reason
			e.compareSettings(before)
			e.compareSources()
		}
		if i == 0 && p.old.Records != nil && current.Meshes[0].Agent.Name != p.agent.Name {
			e.reasons = append(e.reasons, Reason{Code: "default_agent", Message: "this agent has become the default"})
		}
		status.Agents = append(status.Agents, e.status())
	}
	for _, old := range current.Meshes {
		if !slices.ContainsFunc(m.Agents, func(a manifest.Agent) bool { return a.Name == old.Agent.Name }) {
			status.Agents = append(status.Agents, removedAgent(old, current.Frame))
		}
	}
	if status.Stale && !slices.ContainsFunc(status.Agents, func(a AgentStatus) bool { return len(a.Reasons)+len(a.Dirty) > 0 }) {
		status.Agents[0].Reasons = []Reason{otherChange(current, plans)}
	}
	return status, nil
}

// wouldChange reports whether some plans differ from the current generation in anything that verify compares.
func wouldChange(current *store.Generation, plans []*plan) bool {
	l := plans[0].level
	return current.Frame != l.Frame() || !slices.Equal(current.Areas, l.areas()) || !hasAgentsOf(current, plans) ||
		slices.ContainsFunc(plans, func(p *plan) bool { return len(p.next.Records) > 0 || p.next.Settings != p.old.Settings })
}

func hasAgentsOf(g *store.Generation, plans []*plan) bool {
	return slices.EqualFunc(g.Meshes, plans, func(m store.Mesh, p *plan) bool { return m.Agent.Name == p.agent.Name })
}

// otherChange gives the reason for a difference that no agent's settings or tiles show.
func otherChange(current *store.Generation, plans []*plan) Reason {
	if !hasAgentsOf(current, plans) {
		return Reason{Code: "setting_changed", Setting: "agents", Message: "the order of the agents changed"}
	}
	return Reason{Code: "unknown", Message: "the store was built with other settings, links, doors, markers or checks"}
}

func removedAgent(old store.Mesh, frame geom.Frame) AgentStatus {
	reasons := []Reason{{Code: "agent_removed", Message: "the manifest no longer has this agent"}}
	status := AgentStatus{Name: old.Agent.Name, Reasons: reasons, Dirty: []DirtyTile{}}
	for _, coord := range slices.SortedFunc(maps.Keys(old.Records), geom.Coord.Compare) {
		status.Dirty = append(status.Dirty, DirtyTile{frame.TileOut(coord), "remove", reasons})
	}
	return status
}

// explainer gives the reasons for one agent's plan.
type explainer struct {
	*plan
	// reasons concern the whole navmesh, and ofTiles are those of them that can change a tile.
	reasons, ofTiles []Reason
	// allPlaced is set if every object has been placed anew, so that no source is to blame for that.
	allPlaced bool
}

func (e *explainer) compareSettings(before map[settingOf]string) {
	if e.old.Records == nil {
		e.reasons = []Reason{{Code: "not_built", Message: "the navmesh has not been built yet"}}
		e.ofTiles = e.reasons
		return
	}
	for _, s := range e.level.settings(e.agent) {
		was, known := before[settingOf{e.agent.Name, s.name}]
		if !known || was == s.value {
			continue
		}
		reason := Reason{Code: "setting_changed", Setting: s.name, Message: fmt.Sprintf("%s changed from %s to %s", s.name, was, s.value)}
		if s.list {
			reason.Message = fmt.Sprintf("the %s changed", s.name)
		}
		e.reasons = append(append(e.reasons, reason), e.level.markupReasons(s.name)...)
		if !s.stitching {
			e.ofTiles = append(e.ofTiles, reason)
		}
		e.allPlaced = e.allPlaced || s.placing
	}
}

// markupReasons names the objects of the sources that have changed a list of settings, if that is of links or markers.
func (l *level) markupReasons(list string) (reasons []Reason) {
	var causes []tracker.Cause
	switch list {
	case "links":
		causes = l.LinkChanges()
	case "markers":
		causes = l.MarkerChanges()
	}
	const most = 20 // a new source may bring thousands
	for _, cause := range causes[:min(len(causes), most)] {
		reasons = append(reasons, reasonOf(cause, fmt.Sprintf("%s %q", strings.TrimSuffix(list, "s"), cause.Object)))
	}
	return reasons
}

// reasonOf says what became of a subject, such as: object "Wall".
func reasonOf(cause tracker.Cause, subject string) Reason {
	place := cause.File
	if cause.Line > 0 {
		place += fmt.Sprint(":", cause.Line)
	}
	message := fmt.Sprintf("%s: %s %s", place, subject, cause.Change)
	return Reason{Code: "object_" + string(cause.Change), Message: message, File: cause.File, Line: cause.Line, Object: cause.Object}
}

// compareSources names a file that tiles now list for geometry that is the same, or else one that they no longer list.
func (e *explainer) compareSources() {
	for _, coord := range slices.SortedFunc(maps.Keys(e.next.Records), geom.Coord.Compare) {
		old, next := e.old.Records[coord], e.next.Records[coord]
		if next == nil || next.Key != old.Key {
			continue
		}
		file := cmp.Or(firstNotIn(next.Sources, old.Sources), firstNotIn(old.Sources, next.Sources))
		message := file + ": a file was renamed, or objects moved between files, so tiles list other sources"
		e.reasons = append(e.reasons, Reason{Code: "source_renamed", File: file, Message: message})
		return
	}
}

func firstNotIn(names, others []string) string {
	for _, name := range names {
		if !slices.Contains(others, name) {
			return name
		}
	}
	return ""
}

func (e *explainer) status() AgentStatus {
	actions := map[geom.Coord]string{}
	for _, t := range e.dirty {
		actions[t.coord] = "cached"
	}
	for _, coord := range e.missing {
		actions[coord] = "build"
	}
	for _, coord := range e.removed {
		actions[coord] = "remove"
	}
	status := AgentStatus{Name: e.agent.Name, Tiles: e.grid.Len(), Reasons: append([]Reason{}, e.reasons...), Dirty: []DirtyTile{}}
	for _, coord := range slices.SortedFunc(maps.Keys(actions), geom.Coord.Compare) {
		status.Dirty = append(status.Dirty, DirtyTile{e.level.Frame().TileOut(coord), actions[coord], e.reasonsFor(coord)})
	}
	return status
}

func (e *explainer) reasonsFor(coord geom.Coord) []Reason {
	reasons := slices.Clip(e.ofTiles)
	if e.old.Records == nil {
		return reasons
	}
	for _, cause := range e.grid.Causes(coord) {
		var reason Reason
		switch {
		case cause.Change == tracker.Placed && e.allPlaced:
			continue
		case cause.Shape && cause.Change == tracker.Added && len(e.ofTiles) > 0:
			continue // shapes are remembered for each set of settings, so under a new one all seem new
		case cause.Change == tracker.Placed:
			reason = Reason{Code: "source_changed", File: cause.File, Message: cause.File + ": its [[source]] changed"}
		case cause.Shape:
			reason = reasonOf(cause, cause.Object)
		case cause.Object == "":
			reason = reasonOf(cause, "geometry")
		default:
			reason = reasonOf(cause, fmt.Sprintf("object %q", cause.Object))
		}
		if len(reasons) == 0 || reasons[len(reasons)-1] != reason {
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) == 0 {
		return []Reason{{Code: "unknown", Message: "the store has no sound record of what the tile was built from"}}
	}
	return reasons
}
