package main

import (
	"slices"

	"navwatch/bench/internal/geom"
)

// feature is what a lot is used for.
type feature int

const (
	grove feature = iota
	crag
	yard
	bridge
	platform
	house1 // house1 to house4 are buildings with that many storeys
	house2
	house3
	house4
)

// deck is dealt, shuffled, to every block of 4 by 4 lots, so that even a 128 m
// world has every feature.
var deck = [16]feature{
	house1, house2, house2, house3, house4, bridge, platform, yard,
	yard, grove, grove, grove, grove, grove, crag, crag,
}

// site is the part of a lot's plan that shapes the terrain.
type site struct {
	x, z    int
	feature feature
	center  geom.Vec // Y is the height of the pad
	yaw     float64
}

// toWorld converts from the site's own coordinates.
func (s *site) toWorld(p geom.Vec) geom.Vec { return p.Yaw(s.yaw).Add(s.center) }

func (w *world) site(x, z int) *site {
	if s, ok := w.sites[[2]int{x, z}]; ok {
		return s
	}
	s := &site{x: x, z: z, yaw: newRandom(w.seed, saltSite, x, z).angle()}
	s.center = geom.V((float64(x)+0.5)*lotSize, 0, (float64(z)+0.5)*lotSize)
	s.center.Y = w.naturalHeight(s.center.X, s.center.Z)
	if w.contains(s.center, lotSize/2) { // a lot cut by the world's edge stays a grove
		s.feature = w.deal(x, z)
	}
	w.sites[[2]int{x, z}] = s
	return s
}

// deal picks a lot's feature. Lot (0, 0) is always a yard, for the movable
// crate, and lot (-1, -1) a tall house, so the smallest world has stairs.
func (w *world) deal(x, z int) feature {
	slot := func(x, z int) int { return (z+2)&3*4 + (x+2)&3 }
	blockX, blockZ := (x+2)>>2, (z+2)>>2
	cards := deck
	r := newRandom(w.seed, saltDeck, blockX, blockZ)
	for i := len(cards) - 1; i > 0; i-- {
		j := r.intn(i + 1)
		cards[i], cards[j] = cards[j], cards[i]
	}
	pin := func(f feature, to int) {
		from := slices.Index(cards[:], f)
		cards[from], cards[to] = cards[to], cards[from]
	}
	if blockX == 0 && blockZ == 0 {
		pin(yard, slot(0, 0))
		pin(house3, slot(-1, -1))
	}
	return cards[slot(x, z)]
}
