package jsdash

// CopiesExactly implements env.ExactCopier.
func (*Game) CopiesExactly() bool { return true }
