package report

import (
	"bytes"
	"context"
	"html/template"

	"navwatch/internal/tool/diff"
)

// changePart is how one agent's ground differs from that in the older store.
type changePart struct {
	Summary string
	Regions []string
	// Map is empty if nothing differs.
	Map template.URL
}

func (p *Page) readChanges(ctx context.Context) error {
	if p.Since == "" {
		return nil
	}
	result, err := diff.Stores(ctx, p.Since, p.Build.Store, "", 0)
	if err != nil {
		return err
	}
	p.GroundLost = result.Has([]diff.Change{diff.CutOff, diff.Lost})
	for _, agent := range result.Agents {
		lines := agent.Lines()
		part := changePart{Summary: lines[0], Regions: lines[1:]}
		if agent.Differs() {
			var png bytes.Buffer
			if err := agent.WritePNG(&png); err != nil {
				return err
			}
			part.Map = pngURL(png.Bytes())
		}
		p.Changes = append(p.Changes, part)
	}
	return nil
}
