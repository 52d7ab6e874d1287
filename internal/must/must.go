// Package must lets a test use a result in place, and panics on its error.
package must

// Do panics on an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns the value, or panics on an error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}
