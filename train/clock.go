package train

import "github.com/dashgym/dashgym/env"

const (
	// leastAtOneStep is the fewest samples from which the clock's worth at a step is estimated. With fewer, it would
	// explain away the very differences between actions.
	leastAtOneStep = 16
	// clockSteps is how far into an episode the clock is followed.
	clockSteps = 4096
)

// discountClock takes out of the advantages what the step's number alone explains, if that is most of them.
//
// In a game that ends at a set time and does not show the time, no value can tell how much reward is still to come. If
// every step pays something, that noise drowns the gain of a good action. So the advantages are worked out again with
// a value that is the network's plus a worth for each step of the episode. The samples are those of a game with one seat.
func discountClock(samples []*Sample, gamma, lambda float32) {
	type atStep struct{ count, going, errors, worth float32 }
	clock := make([]atStep, 1)
	// onward is the share of the next sample's advantage that is part of sample i's.
	onward := func(i int) float32 {
		if i+1 < len(samples) && samples[i+1].Follows {
			return gamma * lambda
		}
		return 0
	}
	step := func(s *Sample) int { return min(s.Step, clockSteps) }
	for i, s := range samples {
		for len(clock) < step(s)+2 {
			clock = append(clock, atStep{})
		}
		at := &clock[step(s)]
		at.count, at.errors = at.count+1, at.errors+s.Advantage-onward(i)*samples[min(i+1, len(samples)-1)].Advantage
		if s.Status != env.Terminated {
			at.going++
		}
	}
	known := 0
	for t := min(len(clock)-2, clockSteps-1); t >= 0; t-- {
		if at := &clock[t]; at.count >= leastAtOneStep {
			at.worth, known = (at.errors+gamma*at.going*clock[t+1].worth)/at.count, known+int(at.count)
		}
	}
	if known < len(samples)/2 {
		return
	}

	shifts := make([]float32, len(samples)+1)
	before, after := momentsAbout(samples[0].Advantage), momentsAbout(samples[0].Advantage)
	for i := len(samples) - 1; i >= 0; i-- {
		s := samples[i]
		shift := onward(i)*shifts[i+1] - clock[step(s)].worth
		if s.Status != env.Terminated {
			shift += gamma * clock[step(s)+1].worth
		}
		shifts[i], before, after = shift, before.with(s.Advantage), after.with(s.Advantage+shift)
	}
	if after.variance() < before.variance()/2 {
		for i, s := range samples {
			s.Advantage += shifts[i]
		}
	}
}
