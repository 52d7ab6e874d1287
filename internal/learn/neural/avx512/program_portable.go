//go:build !(goexperiment.simd && amd64)

package avx512

import "errors"

// Program is never made in this build.
type Program struct{ MultiplyAdds int }

// Compile always fails in this build.
func Compile(Graph) (*Program, error) { return nil, errors.ErrUnsupported }

// Run is never called in this build.
func (*Program) Run([][]float32, bool) [][]float32 { return nil }
