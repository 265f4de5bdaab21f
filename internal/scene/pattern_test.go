package scene

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
	"navwatch/manifest"
)

func TestTheIndexMissesNoRule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters ...string) (text string) {
		letters = append(letters, "a", "A", "k", "\u212A", "ß", "ẞ", `\`)
		for range random.IntN(4) {
			text += letters[random.IntN(len(letters))]
		}
		return text
	}
	entry := &manifest.Source{}
	for range 300 {
		entry.Rules = append(entry.Rules, manifest.Rule{Object: word("*", "*", "?"), Material: word("*", "*", "?"), Class: word("*", "*")})
	}
	set, matches := newRuleSet(&source.Content{}, entry, WorldSettings{}), 0
	for range 500 {
		group := &mesh.Node{Name: word(), Parent: &mesh.Node{Name: word()}}
		instance, material := &mesh.Node{Name: word("\xff"), Class: word(), Parent: group}, word()
		candidates := set.index.candidates(instance, material)
		for i := range set.rules {
			if r := &set.rules[i]; r.material.matches(material) && r.takes(instance) {
				matches++
				if !slices.Contains(candidates, i) {
					t.Fatalf("%+v is not tried on %+v of %q", *r.Rule, instance, material)
				}
			}
		}
	}
	if matches < 1000 {
		t.Errorf("only %d matches", matches)
	}
}

func TestAnObjectMeetsFewOfManyRules(t *testing.T) {
	for _, form := range []string{"crate_%d_big", "CRATE_%d_*", "*_%d_big", "crate*_%d_*big"} {
		var rules []manifest.Rule
		for i := range 4000 {
			rules = append(rules, manifest.Rule{Object: fmt.Sprintf(form, i), Material: "wood"})
		}
		index := newRuleIndex(rules)
		if got := index.candidates(&mesh.Node{Name: "crate_1234_big"}, "wood"); !slices.Equal(got, []int{1234}) {
			t.Errorf("%s: %d rules are tried", form, len(got))
		}
	}
}
