package jsdash

import (
	"unsafe"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/internal/flood"
)

// The features describe the cave as it stands: no frame is ever played ahead to make them. They use what the screen
// hides, which a bot can work out from the screens before. eval/jsbot/js/features.js must give the same numbers in
// the same order; any change to either needs a new featureVersion.
const (
	featureVersion = 1

	sight      = 5 // how far the window reaches from the player
	windowSide = 2*sight + 1

	windowKinds  = 12
	featureCount = 4065
	maxActive    = windowSide*windowSide + 200
)

// windowKind numbers the things that the window tells apart. Dirt, the commonest, is left out, as is the player.
var windowKind = [cellKinds]int{
	Empty: 0, Dirt: -1, Steel: 1, Player: -1, Brick: 2, Boulder: 3, Diamond: 4, FallingBoulder: 5, FallingDiamond: 6,
	Butterfly: 7, 8, 9, 10, Explosion: 11, 11, 11, 11,
}

// terrain makes a walk through a diamond not clean: a hunter would rather leave it for the streak.
var terrain = flood.Terrain{Empty: flood.Free, Dirt: flood.Free, Diamond: flood.Costly, FallingDiamond: flood.Costly}

// codes is Cells as bytes, for the routines that go through many at once.
func (w *World) codes() []byte { return unsafe.Slice((*byte)(&w.Cells[0]), len(w.Cells)) }

// An observer turns a world into features. They come in groups, each of which owns the next range of numbers.
type observer struct {
	*World
	walks    flood.Map
	features []env.Feature
	base     int // the first number of the group being written

	diamonds        []target
	butterflies     []int
	chamber, places []int
}

func (o *observer) observe(w *World, features []env.Feature) []env.Feature {
	o.World, o.features, o.base = w, features, 0
	o.walks.Fill(w.codes(), w.Width, w.Player, &terrain)
	o.window()
	o.neighbours()
	o.clocks()
	o.describeDiamonds()
	o.describeButterflies()
	return o.features
}

// set activates a feature of the current group.
func (o *observer) set(index int) { o.features = append(o.features, env.Feature(o.base+index)) }

// one writes a group of size features, of which the one nearest to value is active.
func (o *observer) one(value, size int) {
	o.set(clamp(value, size))
	o.base += size
}

// perMove writes a group with size features for each direction, and activates value for those in the set of moves.
func (o *observer) perMove(moves, value, size int) {
	for m := range 4 {
		if moves>>m&1 != 0 {
			o.set(m*size + clamp(value, size))
		}
	}
	o.base += 4 * size
}

func clamp(value, size int) int { return max(0, min(value, size-1)) }

// coarse maps a count or a distance to one of coarseSteps buckets that widen as it grows.
func coarse(n int) int { return int(coarseBuckets[min(n, len(coarseBuckets)-1)] - 'a') }

const (
	coarseBuckets = "abcdeffgghhhiiiijjjjkkkkkkkkllllllllllllm"
	coarseSteps   = 13
)

func (o *observer) window() {
	px, py := o.Player%o.Width, o.Player/o.Width
	left, right := max(0, px-sight), min(o.Width-1, px+sight)
	n := len(o.features)
	features := append(o.features, make([]env.Feature, windowSide*windowSide)...)
	for y := max(0, py-sight); y <= min(o.Height-1, py+sight); y++ {
		first := o.base + ((y-py+sight)*windowSide+left-px+sight)*windowKinds
		for x, c := range o.Cells[y*o.Width+left : y*o.Width+right+1] {
			kind := windowKind[c]
			features[n] = env.Feature(first + x*windowKinds + kind)
			n += 1 + kind>>8 // keeps it unless the kind is -1, without a branch
		}
	}
	o.features = features[:n]
	o.base += windowSide * windowSide * windowKinds
}

// neighbours describes, for each move, what threatens the cell that it leads to.
func (o *observer) neighbours() {
	o.butterflies = o.AppendButterflies(o.butterflies[:0])
	for m := range Move(Moves) {
		threat, butterfly, exits := 0, 0, 0
		if o.CanMove(m) {
			to := o.Player + o.offsets[m]
			threat = 1 + o.overhead(to)
			butterfly = o.butterflyThreat(to)
			for onward := range Stay {
				if o.Cells[to+o.offsets[onward]].IsOpen() {
					exits |= 1 << onward
				}
			}
		}
		o.one(threat*16+exits, (1+overheadKinds)*16)
		o.one(butterfly, butterflyThreats)
	}
}

const butterflyThreats = 1 + 4*5*2

// butterflyThreat describes the nearest butterfly that is within three moves of cell i: how far it is, how far the cell
// that it heads for is, and whether it is updated before the player.
func (o *observer) butterflyThreat(i int) int {
	nearest, threat := 4, 0
	for _, b := range o.butterflies {
		if distance := o.Distance(b, i); distance < nearest {
			nearest, threat = distance, 1+(distance*5+o.Distance(o.heading(b), i))*2
			if b < o.Player {
				threat++
			}
		}
	}
	return threat
}

// heading is the cell that the butterfly at i is turned towards, or i if it is blocked.
func (o *observer) heading(i int) int {
	facing := o.Cells[i] - Butterfly
	for _, move := range [...]Cell{(facing + 3) % 4, facing} {
		if to := i + o.offsets[move]; o.Cells[to] == Empty {
			return to
		}
	}
	return i
}

// What hangs over a cell.
const (
	overheadNothing = iota
	overheadResting // a boulder or diamond lies right on it
	overheadDropping
	overheadRolling
	overheadKinds
)

// overhead says what is above the inner cell i, or about to be.
func (o *observer) overhead(i int) int {
	cells, above := o.Cells, i-o.Width
	switch {
	case cells[above].IsLoose():
		return overheadResting
	case cells[above] == Player && cells[above-o.Width].IsLoose():
		return overheadResting
	case cells[above] != Empty:
		return overheadNothing
	case cells[above-o.Width].IsLoose():
		return overheadDropping
	case cells[i] == Empty && (cells[above-1].IsLoose() && cells[i-1].isRound() ||
		cells[above+1].IsLoose() && cells[i+1].isRound()):
		return overheadRolling
	}
	return overheadNothing
}

func (o *observer) clocks() {
	seconds := (o.FramesLeft + DefaultFPS - 1) / DefaultFPS // as exact as the status line
	o.one(seconds/5, 25)
	o.one(min(o.Butterflies, 3)*13+min(seconds/10, 12), 4*13)
	o.one(min(o.Butterflies, 3)*coarseSteps+coarse(o.Streak), 4*coarseSteps)
	o.one(o.Streak/3, 28)
	o.one(o.StreakTimer, StreakFrames+1)
	o.one(coarse(o.idleFrames()/2), coarseSteps)
	huntLeft := 0
	if o.hunting() {
		huntLeft = 1 + (o.milestones.huntEnds-o.Frame)/25
	}
	o.one(huntLeft, 12)
	o.one(o.Player%o.Width*10/o.Width, 10)
	o.one(o.Player/o.Width*8/o.Height, 8)
	o.one(coarse(o.walks.Reached()/4), coarseSteps)
}
