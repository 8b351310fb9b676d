package ltg

// A tool is a loop that stays in a slot, so that it can be run again in a few moves. It takes the counter's first value.
type tool uint8

const (
	sweepTool  tool = iota // run by a zombie, it makes each of the foe's slots help itself to death
	volleyTool             // slot i pays for an attack on the foe's slot 254-i
	pumpTool               // one slot helps itself again and again, and gains a tenth of each payment
	growTool               // each slot helps itself once
	decTool
	reviveTool
	incTool
	toolCount
)

var toolNames = [toolCount]string{"sweep", "volley", "pump", "grow loop", "dec loop", "revive loop", "inc loop"}

// How many slots the limit on applications lets a loop reach, if it pays an amount and if it does not.
const (
	payingReach = 65
	freeReach   = 109
)

func (t tool) term(amount, slot Term) Term {
	next := Apply(Succ, counter)
	switch t {
	case sweepTool:
		return sweep(amount, slot)
	case volleyTool:
		return looping(Apply(Attack, counter, next, amount), Get, slot, next)
	case pumpTool:
		return looping(Apply(Help, counter, counter, amount), Get, slot, counter)
	case growTool:
		return looping(Apply(Help, counter, counter, amount), Get, slot, next)
	}
	return looping(Apply([...]Card{Dec, Revive, Inc}[t-decTool], counter), Get, slot, next)
}

// The payloads of a gun fetch the sweep and its start from the gun's owner, so one gun serves for every shot.
// The slot that holds the start is the gun's sight. The payload is shorter if the sweep is in the slot after that.
func farPayload(sweepSlot, sight Term) Term {
	return Lambda(ignored, Apply(Lambda(counter, Apply(Copy, sweepSlot, Apply(Copy, counter))), sight))
}

func nearPayload(sight Term) Term {
	return Lambda(ignored, Apply(Lambda(counter, Apply(Copy, Apply(Succ, counter), Apply(Copy, counter))), sight))
}

// gun is a function that takes 1 from a slot of the foe's and plants the payload there, all in one move. Reviving
// that slot therefore does not stop it.
func gun(payload Term) Term {
	return Lambda(counter, Apply(Dec, counter, Apply(Zombie, counter), payload))
}

var (
	farGunPattern  = gun(farPayload(hole{}, hole{}))
	nearGunPattern = gun(nearPayload(hole{}))
	toolPatterns   = func() (patterns [toolCount]Term) {
		for t := range toolCount {
			patterns[t] = t.term(hole{}, hole{})
		}
		return patterns
	}()
)

// A kit is what a player has built. A slot is None for a thing that it lacks.
type kit struct {
	tools      [toolCount]struct{ slot, amount int }
	gun, sight int
}

// read finds the side's tools, and the gun for its sweep. Of several, it takes the highest living one.
func (k *kit) read(me *Side) {
	k.gun, k.sight = None, None
	for t := range k.tools {
		k.tools[t].slot, k.tools[t].amount = None, 0
	}
	found, candidates := make([]int, 0, 2), make([]int, 0, 16)
	holds := func(slot int, pattern Term) bool {
		found = found[:0]
		return matches(pattern, me.Field[slot], &found)
	}
	better := func(slot, than int) bool { return than == None || me.alive(slot) || !me.alive(than) }
	for slot := range me.Field {
		field := &me.Field[slot]
		if field.count != 2 || field.card != S {
			continue
		}
		if last := field.arguments[1].card; last == K {
			candidates = append(candidates, slot)
			continue
		}
		for t, pattern := range toolPatterns {
			if have := &k.tools[t]; holds(slot, pattern) && found[len(found)-1] == slot && better(slot, have.slot) {
				have.slot, have.amount = slot, found[0]
				break
			}
		}
	}
	sweepSlot := k.tools[sweepTool].slot
	for _, slot := range candidates {
		if (holds(slot, nearGunPattern) && found[0]+1 == sweepSlot || holds(slot, farGunPattern) && found[0] == sweepSlot) &&
			found[len(found)-1] < Slots && better(slot, k.gun) {
			k.gun, k.sight = slot, found[len(found)-1]
		}
	}
}

// kept lists the slots that hold a tool or the gun.
func (k *kit) kept(slots []int) []int {
	for _, t := range k.tools {
		if t.slot != None {
			slots = append(slots, t.slot)
		}
	}
	if k.gun != None {
		slots = append(slots, k.gun)
	}
	return slots
}
