package neural

import (
	"github.com/gomlx/gomlx/core/graph"

	"beamloom/schema"
)

// Dropout zeroes a share of the values at each step of training and scales up the rest (Srivastava et al. 2014).
// Outside training it does nothing.
func (l Layers) Dropout(x *Node, share float64) *Node {
	if l.draws == nil {
		return x
	}
	kept := oneUnlessNegative(graph.AddScalar(l.draws(x), -share))
	return graph.Mul(x, graph.DivScalar(kept, 1-share))
}

// drawDropout fills in a step's uniform numbers, which follow from the seed so that a resumed fit repeats them.
func drawDropout(draws []float32, seed uint64, step int) {
	random, bits := schema.Random(seed, "dropout", step), uint64(0)
	for i := range draws {
		if i%4 == 0 {
			bits = random.Uint64()
		}
		draws[i], bits = float32(uint16(bits))/(1<<16), bits>>16
	}
}
