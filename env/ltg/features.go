package ltg

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/feature"
)

// This file has the features of version 1.

const maxActive = 72

var (
	vitalityEdges = []int{1, 2, frail + 1, 1000, 2000, 4000, 7400, 8192, 10_100, 17_200, 40_000}
	countEdges    = []int{1, 2, 3, 5, 9, 17, 33, 60, 66, 100, 140, 195, 240, 255, 256}
	turnEdges     = []int{5, 15, 30, 45, 60, 75, 90, 110, 130, 160, 200, 260, 400, 800}
	sizeEdges     = []int{2, 3, 4, 6, 8, 11, 15, 20, 30}
)

var (
	layout feature.Layout
	groups = declareGroups()

	keySlots = [...]int{0, 1, 2, 3, lastSlot - 1, lastSlot}
)

// numberSizes is how many lengths a number can have in bits.
const numberSizes = 17

type counts = feature.Buckets[int]

type featureGroups struct {
	seat                          feature.Group
	turn                          counts
	lastMacro                     feature.Table
	sides                         [2]sideGroups // the player's own, and the foe's
	lastCard, lastSlot, lastField feature.Table
	lastSize                      counts
}

type sideGroups struct {
	slots         [5]counts
	vitalities    [len(keySlots)]counts
	fields        [3]feature.Table
	amount, built feature.Table
	tolls         [3]counts
	busiest       [2]counts
}

func declareGroups() (g featureGroups) {
	g.seat = layout.Choice("seat", "first", "second")
	g.turn = layout.Counts("turn", turnEdges...)
	g.lastMacro = layout.Table("", feature.OneOf("last macro", Macros()...), feature.OneOf("", "finished", "unfinished"))
	g.sides = [2]sideGroups{declareSide("own "), declareSide("foe's ")}
	g.lastCard = layout.Table("foe's last move", feature.OneOf("card", cardNames[:]...), feature.OneOf("applied", "left", "right"))
	g.lastSlot = layout.Table("foe's last move", feature.Edges("slot", 1, 2, 4, 8, 16, 32, 64, 128))
	g.lastField = declareField("foe's last slot")
	g.lastSize = layout.Counts("foe's last slot: size", sizeEdges...)
	return g
}

func declareSide(whose string) (g sideGroups) {
	for i, name := range [...]string{"living slots", "frail slots", "strong slots", "lowest living slot", "slots above the highest dead one"} {
		g.slots[i] = layout.Counts(whose+name, countEdges...)
	}
	for i, slot := range keySlots {
		g.vitalities[i] = layout.Counts(fmt.Sprint(whose, "slot ", slot, ": vitality"), vitalityEdges...)
	}
	for slot := range g.fields {
		g.fields[slot] = declareField(fmt.Sprint(whose, "slot ", slot))
	}
	g.amount = layout.Table(whose+"sweep", feature.Named(numberSizes, func(size int) string { return "amount=" + nameSize(size) }))
	g.built = layout.Table(whose+"attack", feature.OneOf("", "no payload", "payload built"), feature.OneOf("", "no living sweep", "sweep alive"))
	for i, name := range [...]string{"sweep", "best possible sweep", "payload"} {
		g.tolls[i] = layout.Counts(whose+name+": would kill", countEdges...)
	}
	for i, name := range [...]string{"living", "dead"} {
		g.busiest[i] = layout.Counts(whose+"busiest "+name+" slot: size (3 at least)", sizeEdges...)
	}
	return g
}

func declareField(name string) feature.Table {
	return layout.Table(name, feature.Named(numberSizes+3*int(cardCount), func(i int) string {
		if i < numberSizes {
			return "holds " + nameSize(i)
		}
		i -= numberSizes
		return "holds " + cardNames[i/3] + strings.Repeat("(_)", i%3)
	}))
}

// nameSize names the numbers that have so many bits.
func nameSize(size int) string {
	if size < 2 {
		return fmt.Sprint(size)
	}
	return fmt.Sprint(1<<(size-1), "..", 1<<size-1)
}

// describe needs only the moves so far, which is all that the protocol gives.
func (g *Game) describe(list []env.Feature, seat int, mine *Workshop) []env.Feature {
	f := &groups
	list = append(list, f.seat.At(seat), f.turn.Of(g.state.Turn()), f.lastMacro.Of(g.lastMacro[seat][1], feature.Bit(len(g.jobs[seat].Moves) > 0)))
	list = f.sides[0].describe(list, mine)
	list = f.sides[1].describe(list, g.state.Survey(1-seat))

	last := g.moves.last() // the foe's
	field := mine.Foe.Field[last.Slot]
	return append(list, f.lastCard.At(last.number()/Slots), f.lastSlot.At(bits.Len8(last.Slot)),
		f.lastField.At(fieldKind(field)), f.lastSize.Of(field.size(40)))
}

func (f *sideGroups) describe(list []env.Feature, w *Workshop) []env.Feature {
	me := w.Me
	for i, n := range [...]int{me.Alive, me.Count(1, frail), me.Count(8192, maxNumber), me.Lowest(1, maxNumber), lastSlot - me.Highest(-1, 0)} {
		list = append(list, f.slots[i].Of(n))
	}
	for i, slot := range keySlots {
		list = append(list, f.vitalities[i].Of(int(me.Vitality[slot])))
	}
	for slot := range f.fields {
		list = append(list, f.fields[slot].At(fieldKind(me.Field[slot])))
	}
	armed := feature.Bit(w.Payload != None)
	_, toll := w.Foe.BestStart(w.Amount)
	_, possible := w.Foe.BestStart(w.Foe.CommonAmount())
	_, living := me.busiest(true)
	_, dead := me.busiest(false)
	return append(list, f.amount.At(bits.Len(uint(w.Amount))), f.built.Of(armed, feature.Bit(w.Sweep != None && me.alive(w.Sweep))),
		f.tolls[0].Of(toll), f.tolls[1].Of(possible), f.tolls[2].Of(armed*w.Foe.Toll(w.Amount, w.Start)),
		f.busiest[0].Of(living), f.busiest[1].Of(dead))
}

// fieldKind tells apart numbers by their size, and functions by their card and how many arguments they have.
func fieldKind(v Value) int {
	if n, ok := v.Number(); ok {
		return bits.Len(uint(n))
	}
	return numberSizes + 3*int(v.card) + int(v.count)
}
