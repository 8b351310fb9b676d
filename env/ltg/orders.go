package ltg

import (
	"math/bits"
	"slices"
)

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

func (w *Workshop) job(slot int, term Term, guards ...guard) Job {
	job := compile(w.Me, slot, term, []int{w.Sweep, w.Payload})
	job.guards, job.foe = guards, w.Foe
	return job
}

// while orders a term that is run for its effect on a slot, for as long as the guard on that slot holds.
func (w *Workshop) while(g guard, term func() Term) Order {
	if g.slot == None || !g.holds(w.Me, w.Foe) {
		return nil
	}
	return func() Job { return w.job(w.bench, term(), g) }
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
	return func() Job { return w.job(w.spare(0), Number(n)) }
}

// Dec takes 1 from the foe's slot.
func (w *Workshop) Dec(target int) Order {
	return w.while(living(target).ofFoe(), func() Term { return Apply(Dec, Number(lastSlot-target)) })
}

// Revive brings back a slot.
func (w *Workshop) Revive(slot int) Order {
	return w.while(dead(slot), func() Term { return Apply(Revive, Number(slot)) })
}

// Plant makes a zombie of the foe's dead slot, with the value in one of the player's slots, or with I if that is None.
// That erases what the foe had built there.
func (w *Workshop) Plant(target, from int) Order {
	if target == None || w.Foe.alive(target) || from != None && !w.Me.alive(from) {
		return nil
	}
	return func() Job {
		if from == None {
			return w.job(w.bench, Apply(Zombie, Number(lastSlot-target), I), dead(target).ofFoe())
		}
		job := compile(w.Me, w.bench, Apply(Zombie, Number(lastSlot-target), Apply(Get, Number(from))), []int{w.Sweep, from})
		job.guards, job.foe = []guard{dead(target).ofFoe(), living(from)}, w.Foe
		return job
	}
}

// Attack hurts the foe's slot by as much as kills it, or as can be paid. The first of the payers that can pays, or else
// the lowest slot that can.
func (w *Workshop) Attack(target int, payers ...int) Order {
	if target == None || !w.Foe.alive(target) {
		return nil
	}
	return w.pay(Attack, lastSlot-target, w.amountFor((int(w.Foe.Vitality[target])*10+8)/9), payers, living(target).ofFoe())
}

// Help moves about a slot's worth of vitality to one of the player's own.
func (w *Workshop) Help(slot int, payers ...int) Order {
	if slot == None || !w.Me.alive(slot) {
		return nil
	}
	return w.pay(Help, slot, w.amountFor(startVitality/2), payers, living(slot))
}

func (w *Workshop) pay(card Card, index, amount int, payers []int, target guard) Order {
	if amount == 0 {
		return nil
	}
	return func() Job {
		canPay := func(slot int) bool { return int(w.Me.Vitality[slot]) > amount }
		payer := w.Me.First(func(slot int) bool { return canPay(slot) && (card == Attack || slot != index) })
		if i := slices.IndexFunc(payers, canPay); i >= 0 {
			payer = payers[i]
		} else if payer == None {
			payer = index
		}
		return w.job(w.bench, Apply(card, Number(payer), Number(index), Number(amount)), target, affords(payer, amount))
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
		return w.job(slot, term)
	}
}

// repeat builds a loop in a spare slot and starts it, which uses it up.
func (w *Workshop) repeat(effect, next Term, start int) Job {
	slot := w.spare(1)
	return w.job(slot, Apply(looping(effect, Get, Number(slot), next), Number(start)))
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
