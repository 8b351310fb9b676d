// Package usage tells a wrong call from the failure of a right one. The command line exits with 2 for the first, and 1
// for the second.
package usage

import (
	"errors"
	"fmt"
)

type wrongCall struct{ error }

func (w wrongCall) Unwrap() error { return w.error }

// Wrap marks an error, unless it is nil, as a wrong call.
func Wrap(err error) error {
	if err == nil {
		return nil
	}
	return wrongCall{err}
}

// Errorf describes a wrong call.
func Errorf(format string, args ...any) error { return wrongCall{fmt.Errorf(format, args...)} }

// Is reports whether the error is a wrong call.
func Is(err error) bool { return errors.As(err, new(wrongCall)) }
