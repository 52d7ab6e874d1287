package adapters

import (
	"fmt"
	"runtime/debug"
)

// Contain turns a panic of an in-process engine into an error, which costs only its own episode. An engine that starts
// goroutines calls it in each.
func Contain(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("crashed: %v\n%s", cause, debug.Stack())
		}
	}()
	return call()
}
