package ltg

import (
	"cmp"
	"slices"
)

// nameCost is how many moves it takes to count up to each slot's number.
var nameCost = func() (costs [Slots]int) {
	for slot := range costs {
		costs[slot] = steps(slot)
	}
	return costs
}()

// quickSlots are all the slots, those first whose numbers are the quickest to make.
var quickSlots = func() (slots [Slots]int) {
	for slot := range slots {
		slots[slot] = slot
	}
	slices.SortStableFunc(slots[:], func(a, b int) int { return cmp.Compare(nameCost[a], nameCost[b]) })
	return slots
}()

// roundAmounts are the numbers that are quickest to make for their size, in rising order: 1, 2, 3, 4, 6, 8, 12 and so on.
var roundAmounts = func() (amounts []int) {
	for n := 2; n <= maxNumber; n *= 2 {
		amounts = append(amounts, n, n+n/2)
	}
	return append([]int{1}, amounts...)
}()

// What a loop does at one value of its counter.
const (
	stops = -1
	hurts = 1
	wins  = 4 // a slot dies, or one of the player's own comes back
)

// An aim is where a loop starts, or None, and the sum of what it does from there.
type aim struct{ start, gain int }

var noAim = aim{start: None}

// A field of fire holds what a loop does at each value of its counter.
type fieldOfFire struct {
	effect [Slots]int8
	gain   [Slots]int16 // from each start
}

func (f *fieldOfFire) sum(reach int) {
	gain, length := 0, 0
	for i := lastSlot; i >= 0; i-- {
		if f.effect[i] == stops {
			gain, length = 0, 0
		} else if gain, length = gain+int(f.effect[i]), length+1; length > reach {
			gain -= int(f.effect[i+reach])
		}
		f.gain[i] = int16(gain)
	}
}

// best returns the start in the range with the most gain, and of several the quickest to name.
func (f *fieldOfFire) best(from, to int) aim {
	best := noAim
	for start := max(0, from); start <= min(to, lastSlot); start++ {
		if gain := int(f.gain[start]); gain > best.gain || gain == best.gain && gain > 0 && nameCost[start] < nameCost[best.start] {
			best = aim{start, gain}
		}
	}
	return best
}

// quickest returns the start with the most gain for each move.
func (f *fieldOfFire) quickest() aim {
	const shot = 8 // about the moves that a shot takes, besides naming its start
	best, cost := noAim, 1
	for start, gain := range &f.gain {
		if c := shot + nameCost[start]; int(gain)*cost > best.gain*c {
			best, cost = aim{start, int(gain)}, c
		}
	}
	return best
}

// through returns the best start from which the loop does something at this value of its counter.
func (f *fieldOfFire) through(i, reach int) aim {
	if i < 0 || i > lastSlot || f.effect[i] <= 0 {
		return noAim
	}
	from := i
	for from > max(0, i-reach+1) && f.effect[from-1] != stops {
		from--
	}
	return f.best(from, i)
}

// first returns the lowest start that gains at least so much, and at which the loop does something.
func (f *fieldOfFire) first(least int) int {
	for start, gain := range &f.gain {
		if int(gain) >= least && f.effect[start] > 0 {
			return start
		}
	}
	return None
}

// A stretch is slots in a row that have the same vitality.
type stretch struct{ vitality, length int }

// A census is what one pass over a side finds. Its slots are None if there is no such slot.
type census struct {
	runs                           []stretch // of the slots that are not frail
	frail, strong, most, common    int       // two counts, and two vitalities
	lowest, highest, richest       int
	lowestSturdy                   int
	lowestFrail, highestFrail      int
	lowestDead, highestDead        int
	busiest, busiestDead           int
	busiestSize, busiestDeadSize   int
	programs, totalSize, maxNumber int // of the fields
}

// largeField is the size beyond which fields are not told apart.
const largeField = 80

func (c *census) take(side *Side) {
	*c = census{
		runs: c.runs[:0], lowest: None, highest: None, richest: None, lowestSturdy: None, lowestFrail: None, highestFrail: None,
		lowestDead: None, highestDead: None, busiest: None, busiestDead: None, busiestSize: 3, busiestDeadSize: 3,
	}
	span := func(lowest, highest *int, first, last int) {
		if *highest = last; *lowest == None {
			*lowest = first
		}
	}
	for first, end, longest := 0, 0, 0; first < Slots; first = end {
		for end = first + 1; end < Slots && side.Vitality[end] == side.Vitality[first]; {
			end++
		}
		vitality, length := int(side.Vitality[first]), end-first
		if vitality <= 0 {
			span(&c.lowestDead, &c.highestDead, first, end-1)
			continue
		}
		if span(&c.lowest, &c.highest, first, end-1); vitality > c.most {
			c.most, c.richest = vitality, first
		}
		if vitality <= frail {
			span(&c.lowestFrail, &c.highestFrail, first, end-1)
			c.frail += length
			continue
		}
		span(&c.lowestSturdy, new(int), first, end-1)
		if c.runs = append(c.runs, stretch{vitality, length}); length > longest {
			c.common, longest = vitality, length
		}
		if vitality > startVitality/2 {
			c.strong += length
		}
	}
	c.readFields(side)
}

func (c *census) readFields(side *Side) {
	for slot := range side.Field {
		field := &side.Field[slot]
		if field.count == 0 {
			c.maxNumber = max(c.maxNumber, int(field.number))
			continue
		}
		size := field.size(largeField)
		switch alive := side.alive(slot); {
		case alive && size > c.busiestSize:
			c.busiest, c.busiestSize = slot, size
		case !alive && size > c.busiestDeadSize:
			c.busiestDead, c.busiestDeadSize = slot, size
		}
		if side.alive(slot) && size > 3 {
			c.programs, c.totalSize = c.programs+1, c.totalSize+size
		}
	}
}

// sweepAmounts returns the least and the greatest of the round amounts that would kill the most slots, and how many.
func (c *census) sweepAmounts() (least, greatest, toll int) {
	for _, amount := range roundAmounts {
		dead := 0
		for _, r := range c.runs {
			if kills(amount, int32(r.vitality)) {
				dead += r.length
			}
		}
		if dead > toll {
			least, toll = amount, dead
		}
		if dead == toll && dead > 0 {
			greatest = amount
		}
	}
	return least, greatest, toll
}
