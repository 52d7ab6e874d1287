package schema

import (
	"errors"
	"fmt"
)

// InputError marks a fault in what the user gave, as against a run that failed. The command exits with status 2.
type InputError struct{ Cause error }

// BadInput formats an InputError as fmt.Errorf does.
func BadInput(format string, args ...any) error {
	return &InputError{Cause: fmt.Errorf(format, args...)}
}

func (e *InputError) Error() string { return e.Cause.Error() }

func (e *InputError) Unwrap() error { return e.Cause }

// IsBadInput reports whether an InputError is among the error's causes.
func IsBadInput(err error) bool {
	_, is := errors.AsType[*InputError](err)
	return is
}
