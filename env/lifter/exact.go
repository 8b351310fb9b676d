package lifter

// CopiesExactly implements env.ExactCopier.
func (*Game) CopiesExactly() bool { return true }
