package env

// An Enumerator is a game so small that all of its chance can be listed. The best reply to an agent can then be worked
// out exactly.
type Enumerator interface {
	// Outcomes returns the probability of each course that chance can take in a whole episode, such as each deal.
	Outcomes() []float64
	// ResetTo starts an episode, as Reset does, in which chance takes the course of that number.
	ResetTo(outcome int)
	// State names all that the seat knows when it has to act, with all that it has seen and done before. Two positions
	// have the same name exactly when the seat cannot tell them apart.
	State(seat int) string
}
