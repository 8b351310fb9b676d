package ltg

// FixedDice implements agents.FixedDicer, since the contest's protocol tells a bot no seed.
func (*Game) FixedDice() bool { return true }
