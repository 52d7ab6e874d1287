// Package avx512 runs a small GoMLX graph on one core with AVX-512.
//
// GoMLX's own backend is made for large operations on many cores. This one plans all memory beforehand, computes only
// the results that are used, skips the zeros that a ReLU leaves in a wide layer, and takes Winograd's shortcut for
// 3 x 3 convolutions. It knows few operations. GoMLX's backend runs every other graph, and is its portable twin.
package avx512

import "github.com/gomlx/gomlx/core/graph"

// Graph describes a computation on arrays of float32.
type Graph struct {
	// Inputs are the dimensions of each.
	Inputs [][]int
	// Steady counts the last inputs that seldom change. What follows from them alone is kept from run to run.
	Steady int
	Build  func(inputs []*graph.Node) []*graph.Node
}
