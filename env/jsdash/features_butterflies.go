package jsdash

import (
	"slices"

	"github.com/dashgym/dashgym/env/feature"
	"github.com/dashgym/dashgym/env/internal/flood"
)

const (
	maxChamber = 32 // cells of a butterfly's chamber that are looked at
	maxDig     = 4  // the most dirt between a chamber and a boulder that still makes a trap

	chamberSight            = 3    // how far from the player a chamber's cells are marked
	belowWidth, belowHeight = 7, 8 // of the area in which a butterfly is located exactly while the player holds up a rock
)

// describeButterflies describes the nearest butterfly, the empty chamber that it flies in, and the traps over that.
func (o *observer) describeButterflies() {
	var prey, other flood.Walk
	place := -1
	for _, b := range o.butterflies {
		switch k := o.walkBeside(b); {
		case !k.Exists():
		case !prey.Exists() || k.Length < prey.Length:
			prey, other, place = k, prey, b
		case !other.Exists() || k.Length < other.Length:
			other = k
		}
	}
	o.approach(&groups.prey, prey)
	o.approach(&groups.otherPrey, other)

	dx, dy := 0, 0
	o.chamber = o.chamber[:0]
	if place >= 0 {
		dx = 1 + clamp(place%o.Width-o.Player%o.Width+10, 21)
		dy = 1 + clamp(place/o.Width-o.Player/o.Width+10, 21)
		o.findChamber(place)
	}
	o.one(groups.preyX, dx)
	o.one(groups.preyY, dy)
	exposed := 0 // the sides on which the chamber touches the player
	for m := range Stay {
		if slices.Contains(o.chamber, o.Player+o.offsets[m]) {
			exposed |= 1 << m
		}
	}
	o.one(groups.exposed, exposed)
	o.one(groups.chamberSize, coarse(len(o.chamber)))
	o.traps(place)
	o.markChamber(place)
}

// markChamber adds to the window which of the cells near the player a butterfly can get to, and which it heads for.
func (o *observer) markChamber(butterfly int) {
	mark := func(cells feature.Cells, i int) {
		dx, dy := i%o.Width-o.Player%o.Width, i/o.Width-o.Player/o.Width
		if abs(dx) <= chamberSight && abs(dy) <= chamberSight {
			o.features = append(o.features, cells.At(dx, dy, 0))
		}
	}
	if butterfly >= 0 && o.Distance(butterfly, o.Player) <= 4*chamberSight {
		for _, i := range o.chamber {
			mark(groups.chamber, i)
		}
	}
	overhead := 0
	if butterfly >= 0 {
		mark(groups.heading, o.heading(butterfly))
		overhead = o.overhead(butterfly)*overheadKinds + o.overhead(o.heading(butterfly))
	}
	o.one(groups.overPrey, overhead)
}

// walkBeside returns the shortest walk to a neighbour of the cell, if there is one.
func (o *observer) walkBeside(i int) flood.Walk {
	var best flood.Walk
	for m := range Stay {
		if k := o.walks.To(i + o.offsets[m]); k.Exists() && (!best.Exists() || k.Length < best.Length) {
			best = k
		}
	}
	return best
}

func (o *observer) findChamber(butterfly int) {
	if o.chamber == nil {
		o.chamber = make([]int, 0, maxChamber+3)
	}
	o.chamber = append(o.chamber, butterfly)
	for head := 0; head < len(o.chamber) && len(o.chamber) < maxChamber; head++ {
		for m := range Stay {
			if i := o.chamber[head] + o.offsets[m]; o.Cells[i] == Empty && !slices.Contains(o.chamber, i) {
				o.chamber = append(o.chamber, i)
			}
		}
	}
}

// traps describes the best place to dig so that a boulder drops into the chamber, and whether the player already
// holds one up over it.
func (o *observer) traps(butterfly int) {
	var best flood.Walk
	bestDig, holding := 0, 0
	for _, floor := range o.chamber {
		i, dig := floor-o.Width, 0
		for ; dig < maxDig && (o.Cells[i] == Dirt || o.Cells[i] == Player || dig > 0 && o.Cells[i] == Empty); dig++ {
			i -= o.Width
		}
		if dig == 0 || !o.Cells[i].IsLoose() {
			continue
		}
		prop := i + o.Width
		if prop == o.Player {
			holding = dig
		} else if k := o.walks.To(prop); k.Exists() && (!best.Exists() || k.Length+3*dig < best.Length+3*bestDig) {
			best, bestDig = k, dig
		}
	}
	o.approach(&groups.trap, best)
	o.one(groups.dig, bestDig)
	o.one(groups.holding, holding)

	// Whether to let go depends on just where the butterfly is and which way it faces.
	below := 0
	if butterfly >= 0 && o.Cells[o.Player-o.Width].IsLoose() {
		dx, dy := butterfly%o.Width-o.Player%o.Width+belowWidth/2, butterfly/o.Width-o.Player/o.Width+1
		if dx >= 0 && dx < belowWidth && dy >= 0 && dy < belowHeight {
			below = 1 + (dy*belowWidth+dx)*4 + int(o.Cells[butterfly]-Butterfly)
		}
	}
	o.one(groups.below, below)
}
