package ltg

import (
	"math/bits"
	"slices"
)

// None stands for no slot.
const None = -1

// SweepReach is about how many slots a sweep gets through before the limit on applications stops it.
const SweepReach = 66

const (
	counter Var = "i"
	ignored Var = "_"
)

// looping returns a function of a counter that has an effect, then fetches itself from a slot and goes on from the
// next number. Every effect results in I, which is why it can be applied to what follows.
func looping(effect Term, fetch Card, slot, next Term) Term {
	return Lambda(counter, Apply(effect, fetch, slot, next))
}

// sweep is the loop that a zombie runs. Its owner pays the amount from each slot to that slot, which in a zombie takes
// 2.1 times as much. It stops at a slot that cannot pay.
func sweep(amount, slot Term) Term {
	return looping(Apply(Help, counter, counter, amount), Copy, slot, Apply(Succ, counter))
}

// A zombie's payload starts a sweep. It holds a copy, or if the sweep's slot is dead, fetches it.
func heldPayload(loop, start Term) Term    { return Lambda(ignored, Apply(loop, start)) }
func fetchedPayload(slot, start Term) Term { return Lambda(ignored, Apply(Copy, slot, start)) }

var (
	sweepPattern   = sweep(hole{}, hole{})
	heldPattern    = heldPayload(sweepPattern, hole{})
	fetchedPattern = fetchedPayload(hole{}, hole{})
)

// A Workshop is one player's reading of the state, from which it orders jobs. It holds until the next move.
// Macros and baselines are both made of its orders.
type Workshop struct {
	Me, Foe *Side

	Sweep, Amount  int // the slot that holds a sweep, or None, and what that pays
	Payload, Start int // the slot that holds a payload for it, or None, and where that starts
	bench          int // a living slot for terms that are only run, far from those that are cheap to read
}

// Survey returns the player's workshop.
func (s *State) Survey(player int) *Workshop {
	w := &Workshop{Me: &s.Sides[player], Foe: &s.Sides[1-player], Sweep: None, Payload: None, bench: lastSlot}
	for slot := lastSlot - 1; slot >= 0; slot-- {
		if w.Me.alive(slot) {
			w.bench = slot
			break
		}
	}
	found := make([]int, 0, 3)
	holds := func(slot int, pattern Term) bool {
		found = found[:0]
		return matches(pattern, w.Me.Field[slot], &found)
	}
	for slot := range w.Me.Field {
		if w.Me.Field[slot].count == 2 && holds(slot, sweepPattern) && found[1] == slot {
			w.Sweep, w.Amount = slot, found[0]
			break
		}
	}
	for slot := 0; slot < Slots && w.Sweep != None && w.Payload == None; slot++ {
		if w.Me.Field[slot].count == 2 && w.Me.alive(slot) &&
			(holds(slot, heldPattern) && found[1] == w.Sweep || holds(slot, fetchedPattern) && found[0] == w.Sweep) {
			w.Payload, w.Start = slot, found[len(found)-1]
		}
	}
	return w
}

// An Order makes a job when it is called. It is nil if the job cannot be done.
type Order func() Job

// spare returns the nth lowest living slot that holds neither the sweep nor its payload, or else the bench.
func (w *Workshop) spare(n int) int {
	for slot := range Slots {
		if w.Me.alive(slot) && slot != w.Sweep && slot != w.Payload {
			if n--; n < 0 {
				return slot
			}
		}
	}
	return w.bench
}

func (w *Workshop) job(slot int, term Term, holds func() bool) Job {
	job := compile(w.Me, slot, term, []int{w.Sweep, w.Payload})
	job.holds = holds
	return job
}

// while orders a term that is run for its effect on a slot, for as long as that slot is alive, or dead.
func (w *Workshop) while(side *Side, slot int, alive bool, term func() Term) Order {
	holds := func() bool { return side.alive(slot) == alive }
	if slot == None || !holds() {
		return nil
	}
	return func() Job { return w.job(w.bench, term(), holds) }
}

// Wait does nothing for a few turns.
func (w *Workshop) Wait() Job {
	return Job{Moves: slices.Repeat([]Move{{true, I, uint8(w.bench)}}, 4)}
}

// Set makes a number in the slot that is cheapest to read.
func (w *Workshop) Set(n int) Order {
	if matches(Number(n), w.Me.Field[w.spare(0)], nil) {
		return nil
	}
	return func() Job { return w.job(w.spare(0), Number(n), nil) }
}

// Dec takes 1 from the foe's slot.
func (w *Workshop) Dec(target int) Order {
	return w.while(w.Foe, target, true, func() Term { return Apply(Dec, Number(lastSlot-target)) })
}

// Revive brings back a slot.
func (w *Workshop) Revive(slot int) Order {
	return w.while(w.Me, slot, false, func() Term { return Apply(Revive, Number(slot)) })
}

// Plant makes a zombie of the foe's dead slot, with the value in one of the player's slots, or with I if that is None.
// That erases what the foe had built there.
func (w *Workshop) Plant(target, from int) Order {
	holds := func() bool { return !w.Foe.alive(target) && (from == None || w.Me.alive(from)) }
	if target == None || !holds() {
		return nil
	}
	return func() Job {
		if from == None {
			return w.job(w.bench, Apply(Zombie, Number(lastSlot-target), I), holds)
		}
		job := compile(w.Me, w.bench, Apply(Zombie, Number(lastSlot-target), Apply(Get, Number(from))), []int{w.Sweep, from})
		job.holds = holds
		return job
	}
}

// Attack hurts the foe's slot by as much as kills it, or as can be paid. The first of the payers that can pays, or else
// the lowest slot that can.
func (w *Workshop) Attack(target int, payers ...int) Order {
	if target == None || !w.Foe.alive(target) {
		return nil
	}
	return w.pay(Attack, lastSlot-target, w.amountFor((int(w.Foe.Vitality[target])*10+8)/9), payers, func() bool { return w.Foe.alive(target) })
}

// Help moves about a slot's worth of vitality to one of the player's own.
func (w *Workshop) Help(slot int, payers ...int) Order {
	if slot == None || !w.Me.alive(slot) {
		return nil
	}
	return w.pay(Help, slot, w.amountFor(startVitality/2), payers, func() bool { return w.Me.alive(slot) })
}

func (w *Workshop) pay(card Card, index, amount int, payers []int, holds func() bool) Order {
	if amount == 0 {
		return nil
	}
	return func() Job {
		affords := func(slot int) bool { return int(w.Me.Vitality[slot]) > amount }
		payer := w.Me.First(func(slot int) bool { return affords(slot) && (card == Attack || slot != index) })
		if i := slices.IndexFunc(payers, affords); i >= 0 {
			payer = payers[i]
		} else if payer == None {
			payer = index
		}
		return w.job(w.bench, Apply(card, Number(payer), Number(index), Number(amount)), func() bool { return holds() && affords(payer) })
	}
}

// amountFor returns a number that is quick to come by, at least the wanted if any slot can pay that and live.
func (w *Workshop) amountFor(wanted int) int {
	most := int(slices.Max(w.Me.Vitality[:])) - 1
	for slot := range registerCount {
		if n, ok := w.Me.Field[slot].Number(); ok && w.Me.alive(slot) && n >= wanted && n <= most {
			return n
		}
	}
	return min(2*Fitting(wanted), Fitting(most))
}

// Fitting is the largest power of two that a slot of that vitality can pay. A sweep that pays it kills the slot.
func Fitting(vitality int) int { return 1 << bits.Len(uint(max(0, vitality))) >> 1 }

// BuildSweep builds a sweep that pays the amount, in place of any other.
func (w *Workshop) BuildSweep(amount int) Order {
	if amount == 0 || w.Sweep != None && amount == w.Amount {
		return nil
	}
	return func() Job {
		slot := w.Sweep
		if slot == None {
			slot = w.spare(1) // the lowest is for numbers
		}
		if !w.Me.alive(slot) {
			return w.Revive(slot)()
		}
		return compile(w.Me, slot, sweep(Number(amount), Number(slot)), nil)
	}
}

// BuildPayload builds a zombie's payload that runs the sweep from one of the foe's slots.
func (w *Workshop) BuildPayload(start int) Order {
	if w.Sweep == None || start == None || w.Payload != None && start == w.Start {
		return nil
	}
	return func() Job {
		slot, term := w.Payload, fetchedPayload(Number(w.Sweep), Number(start))
		if slot == None {
			slot = w.spare(min(start, 1))
		}
		if w.Me.alive(w.Sweep) {
			term = heldPayload(sweep(Number(w.Amount), Number(w.Sweep)), Number(start))
		}
		return w.job(slot, term, nil)
	}
}

// repeat builds a loop in a spare slot and starts it, which uses it up.
func (w *Workshop) repeat(effect, next Term, start int) Job {
	slot := w.spare(1)
	return w.job(slot, Apply(looping(effect, Get, Number(slot), next), Number(start)), nil)
}

// Heal has a slot help itself over and over, gaining a tenth of the payment each time.
func (w *Workshop) Heal(slot int) Order {
	if slot == None || w.Me.Vitality[slot] < 1000 || w.Me.Vitality[slot] > maxNumber/2 {
		return nil
	}
	amount := Number(Fitting(int(w.Me.Vitality[slot]) - 1))
	return func() Job { return w.repeat(Apply(Help, counter, counter, amount), counter, slot) }
}

// ReviveFrom revives about a hundred slots, from this one up.
func (w *Workshop) ReviveFrom(slot int) Order {
	if slot == None {
		return nil
	}
	return func() Job { return w.repeat(Apply(Revive, counter), Apply(Succ, counter), slot) }
}

// DecFrom takes 1 from about a hundred of the foe's slots, from this one down.
func (w *Workshop) DecFrom(target int) Order {
	if target == None {
		return nil
	}
	return func() Job { return w.repeat(Apply(Dec, counter), Apply(Succ, counter), lastSlot-target) }
}
