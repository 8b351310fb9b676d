package classic

// CopiesExactly implements env.ExactCopier.
func (*cartPole) CopiesExactly() bool { return true }
