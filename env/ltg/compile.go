package ltg

import (
	"fmt"
	"math/bits"
	"slices"
)

// Compile returns moves that evaluate the term in one of the side's slots, leaving its value there.
//
// It builds in place. Where that is shorter it fetches a part that one of the lowest living slots already holds, or makes
// a number in such a slot first, unless the slot is one to keep.
func Compile(side *Side, slot int, term Term, keep ...int) (Job, error) {
	if slot < 0 || slot >= Slots {
		return Job{}, fmt.Errorf("there is no slot %d", slot)
	}
	if err := check(term, new(0)); err != nil {
		return Job{}, err
	}
	return compile(side, slot, term, keep), nil
}

// registerCount is how many slots the compiler looks at. Reading a higher one takes too many moves to pay.
const registerCount = 5

type register struct {
	slot  int
	value Value
	kept  bool
}

type compiler struct {
	Job
	slot      int
	registers []register
}

func compile(side *Side, slot int, term Term, keep []int) Job {
	c := compiler{Job: Job{me: side, needs: []int{slot}}, slot: slot}
	for i := 0; i < Slots && len(c.registers) < registerCount; i++ {
		if i != slot && side.alive(i) {
			c.registers = append(c.registers, register{i, side.Field[i], slices.Contains(keep, i) || holdsPart(term, side.Field[i])})
		}
	}
	c.build(term)
	return c.Job
}

// holdsPart reports whether the value is a part of the term that is worth keeping.
func holdsPart(t Term, v Value) bool {
	if a, ok := t.(application); ok {
		return matches(t, v, nil) || holdsPart(a.f, v) || holdsPart(a.x, v)
	}
	n, ok := t.(Number)
	return ok && n > 1 && matches(t, v, nil)
}

func (c *compiler) left(slot int, cards ...Card) {
	for _, card := range cards {
		c.Moves = append(c.Moves, Move{true, card, uint8(slot)})
	}
}

func (c *compiler) right(slot int, card Card) {
	c.Moves = append(c.Moves, Move{false, card, uint8(slot)})
}

// steps is how many of succ and dbl make the number from 0.
func steps(n int) int { return max(0, bits.Len(uint(n))+bits.OnesCount(uint(n))-1) }

// lastStep undoes the last of those.
func lastStep(n int) (Card, int) {
	if n%2 == 0 {
		return Dbl, n / 2
	}
	return Succ, n - 1
}

// holder returns the lowest register that holds the term, or nil.
func (c *compiler) holder(t Term) *register {
	for i, r := range c.registers {
		if matches(t, r.value, nil) {
			return &c.registers[i]
		}
	}
	return nil
}

func (c *compiler) fetch(r *register) Term {
	c.needs = append(c.needs, r.slot)
	return Apply(Get, Number(r.slot))
}

// build leaves the term's value in the slot, going on from whatever of it is there already.
func (c *compiler) build(t Term) {
	field := c.me.Field[c.slot]
	if matches(t, field, nil) {
		return
	}
	r := c.holder(t)
	switch t := t.(type) {
	case Number:
		if r != nil && steps(r.slot)+1 < steps(int(t)) && len(counting(field, int(t))) > len(counting(field, r.slot))+1 {
			c.needs = append(c.needs, r.slot)
			c.count(c.slot, field, r.slot)
			c.left(c.slot, Get)
		} else {
			c.count(c.slot, field, int(t))
		}
	case Card:
		if field != (Value{}) {
			c.left(c.slot, Put)
		}
		if t != I {
			c.right(c.slot, t)
		}
	case application:
		if card, isCard := t.f.(Card); r != nil {
			c.build(c.fetch(r))
		} else if isCard {
			c.build(t.x)
			c.left(c.slot, card)
		} else {
			c.build(t.f)
			c.feed(t.x)
		}
	}
}

// counting returns the cards that turn a field into the number. All but Zero are applied from the left.
func counting(field Value, n int) []Card {
	var best []Card
	from, isNumber := field.Number()
	for at := n; at > 0; {
		var card Card
		card, at = lastStep(at)
		best = append(best, card)
	}
	if best = append(best, Zero); field != (Value{}) {
		best = append(best, Put)
	}
	// Going up from the number that is there may be shorter.
	var onward []Card
	for at := n; isNumber && at >= from && len(onward) < len(best); {
		if at == from {
			best = onward
			break
		}
		card, before := lastStep(at)
		if before < from {
			card, before = Succ, at-1
		}
		onward, at = append(onward, card), before
	}
	slices.Reverse(best)
	return best
}

func (c *compiler) count(slot int, field Value, n int) {
	for _, card := range counting(field, n) {
		if card == Zero {
			c.right(slot, Zero)
		} else {
			c.left(slot, card)
		}
	}
}

// feed applies the slot's field to the term. Only a card can be given to a field, so F (g y) is made as S (K F) g y.
func (c *compiler) feed(t Term) {
	switch t := t.(type) {
	case Card:
		c.right(c.slot, t)
	case Number:
		c.feedNumber(int(t))
	case application:
		if r := c.holder(t); r != nil && inert(t) && feedCost(t) > 3+3*steps(r.slot)+1 {
			c.feedFrom(r)
			return
		}
		c.left(c.slot, K, S)
		c.feed(t.f)
		c.feed(t.x)
	}
}

func feedCost(t Term) int {
	switch t := t.(type) {
	case Number:
		return 3*steps(int(t)) + 1
	case application:
		return 2 + feedCost(t.f) + feedCost(t.x)
	}
	return 1
}

func (c *compiler) feedFrom(r *register) {
	c.needs = append(c.needs, r.slot)
	c.left(c.slot, K, S)
	c.right(c.slot, Get)
	c.feedDigits(r.slot)
}

func (c *compiler) feedDigits(n int) {
	for n > 0 {
		var card Card
		card, n = lastStep(n)
		c.left(c.slot, K, S)
		c.right(c.slot, card)
	}
	c.right(c.slot, Zero)
}

// feedNumber takes three moves for each step of the number in place, and one in a register.
func (c *compiler) feedNumber(n int) {
	var best *register
	least := 3 * steps(n)
	for i, r := range c.registers {
		making := len(counting(r.value, n))
		if cost := making + 3 + 3*steps(r.slot); cost < least && (making == 0 || !r.kept) {
			best, least = &c.registers[i], cost
		}
	}
	if best == nil {
		c.feedDigits(n)
		return
	}
	c.count(best.slot, best.value, n)
	best.value = numberValue(n)
	c.feedFrom(best)
}
