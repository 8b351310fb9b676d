package env

// A TurnTaker is a game in which only some seats act in a step. In other games all seats act at once.
type TurnTaker interface {
	Acting(seat int) bool
}

// Acting reports whether the seat has to choose an action for the game's next step.
func Acting(game Game, seat int) bool {
	turns, ok := game.(TurnTaker)
	return !ok || turns.Acting(seat)
}

// A Seater is a [TurnTaker] in which a level may leave the last seats empty. Those never act.
type Seater interface {
	Seated() int
}

// Teams returns how many sides play the level that the game was reset to.
func Teams(game Game) int {
	spec := game.Spec()
	if seater, ok := game.(Seater); ok {
		return seater.Seated() / spec.TeamSize()
	}
	return spec.Seats / spec.TeamSize()
}

// TeamSize is [Spec.Team], or 1 if that is left out.
func (s Spec) TeamSize() int { return max(1, s.Team) }

// A Fingerprinter is a game that seeds its players' random choices anew at each decision. Otherwise they are seeded
// once, by the first observation, which will not do if bots keep no memory or if all episodes start alike.
type Fingerprinter interface {
	// Fingerprint is a hash that varies from one decision to the next and gives away nothing hidden.
	Fingerprint(seat int) uint64
}
