package paged

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestClonesKeepTheirElementsAndKnowTheirDifferences(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	lists, models := []List[int]{{}}, [][]*int{nil}
	for range 200 {
		from := len(lists) - 1 - r.IntN(min(3, len(lists)))
		list, model, changed := lists[from].Clone(), slices.Clone(models[from]), map[int]bool{}
		for range r.IntN(12) {
			index := min(r.IntN(2*len(model)+1), len(model))
			if index == len(model) {
				model = append(model, nil)
			}
			model[index], changed[index] = new(index), true
			list.Set(int32(index), model[index])
		}
		list.Seal()
		count := 0
		for _, now := range Differences(&lists[from], &list) {
			if count++; !changed[*now] {
				t.Fatalf("element %d is said to differ", *now)
			}
		}
		if count != len(changed) {
			t.Fatalf("%d differences, want %d", count, len(changed))
		}
		lists, models = append(lists, list), append(models, model)
	}
	for i, model := range models {
		for index, want := range model {
			if lists[i].At(int32(index)) != want || int(lists[i].Len()) != len(model) {
				t.Fatalf("list %d has lost element %d", i, index)
			}
		}
	}
}
