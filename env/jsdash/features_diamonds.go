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
	outwardSteps   = 7
)

// pulls pick the outliers. Each unit is worth a quarter of a move for a cell's distance from the middle of the targets,
// or towards the player's end of the cave.
var pulls = [...]struct{ outwards, sideways int }{{2, 0}, {5, 0}, {0, 3}, {1, 6}, {0, 16}}

func (o *observer) describeDiamonds() {
	px, py := o.Player%o.Width, o.Player/o.Width
	midX, midY := o.findTargets(px, py)
	o.one(groups.targets, len(o.diamonds)/3)
	o.one(groups.possibleStreak, (len(o.diamonds)+o.Streak)/3)
	o.one(groups.buried, coarse(o.Diamonds-len(o.diamonds)))
	if o.hunting() { // the rest would only distract, and take time
		return
	}
	o.one(groups.middleX, (midX-px+21)/2)
	o.one(groups.middleY, (midY-py+11)/2)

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
	for i, pull := range &pulls {
		o.outlier(&groups.outliers[i], reach, pull.outwards, side*pull.sideways)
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
		o.perMove(groups.nearest[rank].walk, k.Moves(), coarse(k.Length), coarseSteps)
		o.one(groups.nearest[rank].slack, slack)
	}
	// These share one group, so that what is learned of one holds for the others.
	for _, d := range o.diamonds[:min(nearestTargets, len(o.diamonds))] {
		outward := clamp((d.remoteness-ownRemoteness+10)/3, outwardSteps)
		o.perMove(groups.nearFew, d.walk.Moves(), coarse(d.walk.Length)*outwardSteps+outward, coarseSteps*outwardSteps)
	}
}

// behind describes the targets between the player and its end of the cave.
func (o *observer) behind(px, side int) {
	count, farthest := 0, 0
	for _, d := range o.diamonds {
		if beyond := side * (d.x - px); beyond > 0 {
			count, farthest = count+1, max(farthest, beyond)
		}
	}
	o.one(groups.behind, (side+1)/2*coarseSteps+coarse(count))
	o.one(groups.farthestBehind, coarse(farthest))
}

// outlier describes the target within reach that is nearest, allowing a quarter of a move for each unit of pull
// outwards and to the right.
func (o *observer) outlier(to *outlierGroups, reach, outwards, rightwards int) {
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
	o.approach(&to.walkGroups, best)
	o.one(to.slack, reach-best.Length+1)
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
			o.one(groups.towards[ring][m], coarse(count))
		}
	}
	for i, count := range quarters {
		o.one(groups.quarters[i], coarse(count))
	}
}
