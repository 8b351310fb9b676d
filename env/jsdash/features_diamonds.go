package jsdash

import (
	"github.com/dashgym/dashgym/env/internal/flood"
)

// A target is a diamond that the player can walk to.
type target struct {
	x, y int
	walk flood.Walk
	// remoteness is its distance from the middle of all targets. A streak lasts longest if it takes the remote ones
	// on the way and leaves no straggler to come back for.
	remoteness int
}

const (
	nearestTargets = 6
	rings          = 3

	// harvestFeatures is the size of the groups that are left out during the hunt.
	harvestFeatures = 1115
)

func (o *observer) describeDiamonds() {
	px, py := o.Player%o.Width, o.Player/o.Width
	midX, midY := o.findTargets(px, py)
	o.one(len(o.diamonds)/3, 28)
	o.one((len(o.diamonds)+o.Streak)/3, 28)
	o.one(coarse(o.Diamonds-len(o.diamonds)), coarseSteps)
	if o.hunting() { // the rest would only distract, and take time
		o.base += harvestFeatures
		return
	}
	o.one((midX-px+21)/2, 22)
	o.one((midY-py+11)/2, 12)

	reach := flood.MaxLength // how far a diamond can be without the streak breaking
	if o.Streak > 0 {
		reach = o.StreakTimer - 1
	}
	o.nearest(reach, abs(midX-px)+abs(midY-py))
	// One way not to leave stragglers is to sweep the cave from the end that the player is nearer to.
	side := 1
	if px < midX {
		side = -1
	}
	for _, pull := range [...][2]int{{2, 0}, {5, 0}, {0, 3}, {1, 6}, {0, 16}} {
		o.outlier(reach, pull[0], side*pull[1])
	}
	o.behind(px, side)
	o.spread(px, py)
}

// findTargets lists the targets, nearest first, and returns their middle.
func (o *observer) findTargets(px, py int) (midX, midY int) {
	var starts [flood.MaxLength + 1]int // of each length, for a counting sort
	o.places = o.appendPlaces(o.appendPlaces(o.places[:0], Diamond), FallingDiamond)
	for _, i := range o.places {
		starts[o.walks.To(i).Length]++ // 0 if there is no walk
	}
	count := 0
	for length := 1; length < len(starts); length++ {
		starts[length], count = count, count+starts[length]
	}
	if o.diamonds = resize(o.diamonds, cap(o.places))[:count]; count == 0 {
		return px, py
	}
	for _, i := range o.places {
		if k := o.walks.To(i); k.Exists() {
			d := &o.diamonds[starts[k.Length]] // set in place: copying a struct that has just been built stalls
			d.x, d.y, d.walk = int(uint32(i)%uint32(o.Width)), int(uint32(i)/uint32(o.Width)), k
			midX, midY = midX+d.x, midY+d.y
			starts[k.Length]++
		}
	}
	midX, midY = midX/count, midY/count
	for i := range o.diamonds {
		d := &o.diamonds[i]
		d.remoteness = abs(d.x-midX) + abs(d.y-midY)
	}
	return midX, midY
}

// nearest describes the few nearest targets.
func (o *observer) nearest(reach, ownRemoteness int) {
	for rank := range 2 {
		var k flood.Walk
		slack := 0
		if rank < len(o.diamonds) {
			k = o.diamonds[rank].walk
			slack = 1 + clamp(reach-k.Length+2, 22)
		}
		o.perMove(k.Moves(), coarse(k.Length), coarseSteps)
		o.one(slack, 23)
	}
	// These share one group, so that what is learned of one holds for the others.
	const outwardSteps = 7
	base := o.base
	for _, d := range o.diamonds[:min(nearestTargets, len(o.diamonds))] {
		o.base = base
		outward := clamp((d.remoteness-ownRemoteness+10)/3, outwardSteps)
		o.perMove(d.walk.Moves(), coarse(d.walk.Length)*outwardSteps+outward, coarseSteps*outwardSteps)
	}
	o.base = base + 4*coarseSteps*outwardSteps
}

// behind describes the targets between the player and its end of the cave.
func (o *observer) behind(px, side int) {
	count, farthest := 0, 0
	for _, d := range o.diamonds {
		if beyond := side * (d.x - px); beyond > 0 {
			count, farthest = count+1, max(farthest, beyond)
		}
	}
	o.one((side+1)/2*coarseSteps+coarse(count), 2*coarseSteps)
	o.one(coarse(farthest), coarseSteps)
}

// outlier describes the target within reach that is nearest, allowing a quarter of a move for each unit of pull
// outwards and to the right.
func (o *observer) outlier(reach, outwards, rightwards int) {
	var best flood.Walk
	bestCost := 0
	for i, d := range o.diamonds {
		if i > 0 && d.walk.Length > reach {
			break
		}
		if cost := 4*d.walk.Length - outwards*d.remoteness - rightwards*d.x; i == 0 || cost < bestCost {
			best, bestCost = d.walk, cost
		}
	}
	o.perMove(best.Moves(), coarse(best.Length), coarseSteps)
	o.perMove(best.CleanMoves(), 0, 1)
	o.one(reach-best.Length+1, 8)
}

// spread counts the targets that each move leads towards, near and far, and those in each quarter of the cave.
func (o *observer) spread(px, py int) {
	var towards [rings][16]int
	var quarters [4]int
	for _, d := range o.diamonds {
		towards[min(d.walk.Length/10, rings-1)][d.walk.Moves()]++
		quarters[(px-d.x)>>31&1+(py-d.y)>>31&2]++
	}
	for ring := range rings {
		for m := range 4 {
			count := 0
			for moves, n := range &towards[ring] {
				count += n * (moves >> m & 1)
			}
			o.one(coarse(count), coarseSteps)
		}
	}
	for _, count := range quarters {
		o.one(coarse(count), coarseSteps)
	}
}
