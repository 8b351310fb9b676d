package ltg

import (
	"math/bits"

	"github.com/dashgym/dashgym/internal/feature"
)

const (
	featureVersion = 1
	maxActive      = 72
)

var (
	vitalityEdges = []int{1, 2, frail + 1, 1000, 2000, 4000, 7400, 8192, 10_100, 17_200, 40_000}
	countEdges    = []int{1, 2, 3, 5, 9, 17, 33, 60, 66, 100, 140, 195, 240, 255, 256}
	turnEdges     = []int{5, 15, 30, 45, 60, 75, 90, 110, 130, 160, 200, 260, 400, 800}
	sizeEdges     = []int{2, 3, 4, 6, 8, 11, 15, 20, 30}
)

// describe needs only the moves so far, which is all that the protocol gives.
func (g *Game) describe(seat int, mine *Workshop, list *feature.List) {
	list.OneOf(seat, 2)
	list.Counted(g.state.Turn(), turnEdges)
	list.OneOf(2*g.lastMacro[seat]+feature.Bit(len(g.jobs[seat].Moves) > 0), 2*len(macros))
	describeSide(mine, list)
	describeSide(g.state.Survey(1-seat), list)

	var last Move // the foe's
	if n := len(g.moves); n > 0 {
		last = g.moves[n-1]
	}
	list.OneOf(last.number()/Slots, Moves/Slots)
	list.OneOf(bits.Len8(last.Slot), 9)
	describeField(mine.Foe.Field[last.Slot], list)
	list.Counted(mine.Foe.Field[last.Slot].size(40), sizeEdges)
}

func describeSide(w *Workshop, list *feature.List) {
	me := w.Me
	for _, n := range [...]int{me.Alive, me.Count(1, frail), me.Count(8192, maxNumber), me.Lowest(1, maxNumber), lastSlot - me.Highest(-1, 0)} {
		list.Counted(n, countEdges)
	}
	for _, slot := range [...]int{0, 1, 2, 3, lastSlot - 1, lastSlot} {
		list.Counted(int(me.Vitality[slot]), vitalityEdges)
	}
	for slot := range 3 {
		describeField(me.Field[slot], list)
	}
	list.OneOf(bits.Len(uint(w.Amount)), 17)
	list.OneOf(2*feature.Bit(w.Payload != None)+feature.Bit(w.Sweep != None && me.alive(w.Sweep)), 4)
	_, toll := w.Foe.BestStart(w.Amount)
	list.Counted(toll, countEdges)
	_, toll = w.Foe.BestStart(w.Foe.CommonAmount())
	list.Counted(toll, countEdges)
	list.Counted(feature.Bit(w.Payload != None)*w.Foe.Toll(w.Amount, w.Start), countEdges)
	for _, alive := range [...]bool{true, false} {
		_, size := me.busiest(alive)
		list.Counted(size, sizeEdges)
	}
}

func describeField(v Value, list *feature.List) {
	if n, ok := v.Number(); ok {
		list.OneOf(bits.Len(uint(n)), 17+3*int(cardCount))
	} else {
		list.OneOf(17+3*int(v.card)+int(v.count), 17+3*int(cardCount))
	}
}
