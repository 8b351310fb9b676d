package ltg

import (
	"fmt"
	"math/bits"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/feature"
)

// This file has the features of version 2. They tell the foe's programs apart only by their size. A network that knew
// the foe's tools would take an opponent who builds anything else for one who has built nothing.

var (
	tollEdges      = []int{1, 2, 3, 5, 9, 17, 33, 50, 62, 90}
	placeEdges     = []int{0, 1, 2, 3, 4, 8, 32, 64, 128, 192, 248, 254, 255}
	healthEdges    = []int{1, 2, frail + 1, 900, 1900, 3700, 5500, 7400, 8192, 10_100, 14_700, 17_200, 40_000}
	agoEdges       = []int{2, 5, 10, 20, 40, 100, 400}
	programEdges   = []int{4, 6, 8, 11, 15, 20, 30, 45, 70}
	watchedSlots   = [...]int{0, 1, 2, 3, 4, lastSlot - 1, lastSlot}
	toolConditions = []string{"none", "dead", "living"}
)

var (
	sightLayout feature.Layout
	sight       = declareSight(&sightLayout)
)

type sightGroups struct {
	seat                           feature.Group
	turn, lead, unfinished         counts
	lastMacro, lastCard            feature.Table
	sides                          [2]censusGroups
	tools                          [toolCount]feature.Group
	gun, amount, far               feature.Table
	door, possible                 counts
	shots, starts                  [shotCount]counts
	loops                          [8]counts
	targetPlaces, targetVitalities [len(foeTargets)]counts
}

type censusGroups struct {
	slots      [4]counts
	places     [3]counts
	vitalities [len(watchedSlots) + 2]counts
	fields     [3]feature.Table
	sizes      [4]counts
	number     feature.Table
	ago        [2]counts
}

func declareSight(l *feature.Layout) (g sightGroups) {
	g.seat, g.turn = l.Choice("seat", "first", "second"), l.Counts("turn", turnEdges...)
	g.lead = l.Counts("lead in living slots", -128, -64, -16, -3, 0, 1, 4, 17, 65, 129)
	g.lastMacro, g.unfinished = l.Table("", feature.OneOf("last macro", choiceNames()...)), l.Counts("moves left of it", 1, 4, 8, 16, 32)
	g.lastCard = l.Table("foe's last move", feature.OneOf("card", cardNames[:]...), feature.OneOf("applied", "left", "right"))
	g.sides = [2]censusGroups{declareCensus(l, "own "), declareCensus(l, "foe's ")}
	for t, name := range toolNames {
		g.tools[t] = l.Choice(name, toolConditions...)
	}
	g.gun = l.Table("", feature.OneOf("gun", "none", "broken", "ready"), feature.OneOf("sweep", "none", "unfit", "fit"), feature.OneOf("door", "shut", "frail", "open"))
	g.amount = l.Table("sweep", feature.Named(numberSizes, func(size int) string { return "amount=" + nameSize(size) }))
	g.far = l.Table("", feature.OneOf("far sweep", "no", "yes"), feature.OneOf("far gun", "no", "yes"))
	g.door, g.possible = l.Counts("door", placeEdges...), l.Counts("slots that one amount would kill", countEdges...)
	for i, name := range shotNames {
		g.shots[i], g.starts[i] = l.Counts("a shot "+name+": toll", tollEdges...), l.Counts("a shot "+name+": start", placeEdges...)
	}
	for i := range g.loops {
		name := [...]string{"dec loop", "revive loop", "light volley", "heavy volley"}[i/2]
		g.loops[i] = l.Counts(name+" "+aimNames[i%2]+": toll", tollEdges...)
	}
	for i, target := range foeTargets {
		g.targetPlaces[i], g.targetVitalities[i] = l.Counts(target.name+" target: slot", placeEdges...), l.Counts(target.name+" target: vitality", healthEdges...)
	}
	return g
}

func declareCensus(l *feature.Layout, whose string) (g censusGroups) {
	for i, name := range [...]string{"living slots", "frail slots", "strong slots", "runs of equal vitality"} {
		g.slots[i] = l.Counts(whose+name, countEdges...)
	}
	for i, name := range [...]string{"lowest dead slot", "highest dead slot", "lowest sturdy slot"} {
		g.places[i] = l.Counts(whose+name, placeEdges...)
	}
	for i, slot := range watchedSlots {
		g.vitalities[i] = l.Counts(fmt.Sprint(whose, "slot ", slot, ": vitality"), healthEdges...)
	}
	for i, name := range [...]string{"greatest", "commonest"} {
		g.vitalities[len(watchedSlots)+i] = l.Counts(whose+name+" vitality", healthEdges...)
	}
	for slot := range g.fields {
		g.fields[slot] = l.Table(fmt.Sprint(whose, "slot ", slot), feature.OneOf("holds", "a card", "a small number", "an index", "an amount", "a small program", "a large program"))
	}
	for i, name := range [...]string{"busiest living slot: size", "busiest dead slot: size", "programs: total size"} {
		g.sizes[i] = l.Counts(whose+name, programEdges...)
	}
	g.sizes[3] = l.Counts(whose+"programs", 1, 2, 3, 4, 6)
	g.number = l.Table(whose+"largest number", feature.Named(numberSizes, nameSize))
	g.ago = [2]counts{l.Counts(whose+"turns since a death", agoEdges...), l.Counts(whose+"turns since a revival", agoEdges...)}
	return g
}

// see needs only the moves so far and the seat's own macros.
func (g *Game) see(list []env.Feature, seat int, s *survey) []env.Feature {
	f, sweep := &sight, s.tools[sweepTool]
	list = append(list, f.seat.At(seat), f.turn.Of(g.state.Turn()), f.lead.Of(s.me.Alive-s.foe.Alive),
		f.lastMacro.At(g.lastMacro[seat][2]), f.unfinished.Of(len(s.unfinished.Moves)), f.lastCard.At(g.moves.last().number()/Slots))
	list = f.sides[0].describe(list, s.me, &s.mine, g.changes[seat], g.state.Played)
	list = f.sides[1].describe(list, s.foe, &s.theirs, g.changes[1-seat], g.state.Played)
	for t, have := range s.tools {
		list = append(list, f.tools[t].At(grade(have.slot != None, have.slot != None && s.me.alive(have.slot))))
	}
	list = append(list,
		f.gun.Of(grade(s.gun != None, s.armed), grade(sweep.slot != None, sweep.slot != None && sweepFits(s)), grade(s.door != None || s.theirs.frail > 0, s.door != None)),
		f.amount.At(bits.Len(uint(sweep.amount))), f.far.Of(feature.Bit(sweep.slot >= farSite), feature.Bit(s.gun >= farSite)),
		f.door.Of(s.door), f.possible.Of(s.possibleToll))
	for i, shot := range s.shots {
		list = append(list, f.shots[i].Of(shot.gain/wins), f.starts[i].Of(shot.start))
	}
	for i, aims := range [...][2]aim{s.decs, s.revives, s.volleys[0].aims, s.volleys[1].aims} {
		list = append(list, f.loops[2*i].Of(aims[0].gain/wins), f.loops[2*i+1].Of(aims[1].gain/wins))
	}
	for i, target := range &foeTargets {
		if slot := target.slot(s); slot != None {
			list = append(list, f.targetPlaces[i].Of(slot), f.targetVitalities[i].Of(int(s.foe.Vitality[slot])))
		}
	}
	return list
}

// grade is 0, 1 if a thing is there, and 2 if it is of use too.
func grade(there, useful bool) int { return feature.Bit(there) + feature.Bit(useful) }

func (f *censusGroups) describe(list []env.Feature, side *Side, c *census, changed changes, played int) []env.Feature {
	for i, n := range [...]int{side.Alive, c.frail, c.strong, len(c.runs)} {
		list = append(list, f.slots[i].Of(n))
	}
	for i, slot := range [...]int{c.lowestDead, c.highestDead, c.lowestSturdy} {
		list = append(list, f.places[i].Of(slot))
	}
	for i, slot := range watchedSlots {
		list = append(list, f.vitalities[i].Of(int(side.Vitality[slot])))
	}
	list = append(list, f.vitalities[len(watchedSlots)].Of(c.most), f.vitalities[len(watchedSlots)+1].Of(c.common))
	for slot := range f.fields {
		list = append(list, f.fields[slot].At(coarseKind(side.Field[slot])))
	}
	for i, n := range [...]int{c.busiestSize, c.busiestDeadSize, c.totalSize, c.programs} {
		list = append(list, f.sizes[i].Of(n))
	}
	for i, when := range [...]int{changed.fell, changed.rose} {
		if when > 0 {
			list = append(list, f.ago[i].Of((played-when)/2))
		}
	}
	return append(list, f.number.At(bits.Len(uint(c.maxNumber))))
}

func coarseKind(v Value) int {
	if n, ok := v.Number(); ok {
		return 1 + feature.Bit(n >= 8) + feature.Bit(n >= Slots)
	} else if v.count == 0 {
		return 0
	}
	return 4 + feature.Bit(v.size(10) >= 10)
}
