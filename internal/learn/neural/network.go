// Package neural builds, fits and runs networks on GoMLX.
//
// GoMLX computes outputs and gradients. The weights and the optimiser stay here, because one pass over plain slices
// is several times faster than the same update as a dozen graph operations, and a checkpoint is then a list of slices.
package neural

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"

	"beamloom/schema"
)

// Node is a value in a GoMLX graph.
type Node = graph.Node

// Architecture maps a batch of flat features [batch, inputs] to logits [batch, outputs].
type Architecture func(layers Layers, features *Node) *Node

// Array is a named block of numbers: a weight, or an optimiser's memory of one.
type Array struct {
	Name   string
	Values []float32
}

type weight struct {
	name    string
	tensor  *tensors.Tensor
	running bool
}

// Network is an architecture with its weights. It is not safe for concurrent use.
type Network struct {
	backend      compute.Backend
	architecture Architecture
	inputs       int
	outputs      int
	weights      []weight
	forward      *program
	card         *card // nil on the CPU
	seed         uint64
	// draws counts the uniform numbers that dropout takes for one row.
	draws int
}

// New makes a network whose first weights follow from the seed and each weight's name.
func New(architecture Architecture, inputs int, seed uint64) (*Network, error) {
	backend, err := cpu()
	if err != nil {
		return nil, err
	}
	n := &Network{backend: backend, architecture: architecture, inputs: inputs, seed: seed}
	if err := exceptions.TryCatch[error](func() { n.createWeights(seed) }); err != nil {
		return nil, err
	}
	return n, n.startForward()
}

func (n *Network) startForward() (err error) {
	n.forward, err = n.newProgram(1, func(batches, weights []*Node) []*Node {
		return []*Node{n.logits(batches[0], nil, weights, nil)}
	})
	return err
}

// Reader returns a network on the CPU with the very same weights, for another goroutine to call Logits on while they rest.
func (n *Network) Reader() (*Network, error) {
	reader := *n
	reader.card = nil
	return &reader, reader.startForward()
}

// createWeights traces the architecture once to learn which weights it asks for.
func (n *Network) createWeights(seed uint64) {
	g := graph.NewGraph(n.backend, "weights")
	defer g.Finalize()
	create := func(name string, start start, dimensions []int) *Node {
		shape := shapes.Make(dtypes.Float32, dimensions...)
		tensor, err := tensors.FromShapeForBackend(n.backend, 0, shape)
		if err != nil {
			panic(err)
		}
		random := schema.Random(seed, "weight "+name)
		tensors.MustMutableFlatData(tensor, func(values []float32) {
			for i := range values {
				values[i] = float32(start.mean + start.deviation*math.Sqrt(3)*(2*random.Float64()-1))
			}
		})
		n.weights = append(n.weights, weight{name, tensor, start.running})
		return graph.Parameter(g, name, shape)
	}
	features := graph.Parameter(g, "features", shapes.Make(dtypes.Float32, 3, n.inputs))
	count := func(like *Node) *Node {
		n.draws += like.Shape().Size() / like.Shape().Dim(0)
		return like
	}
	n.outputs = n.architecture(Layers{weight: create, draws: count}, features).Shape().Dim(-1)
}

// logits takes draws and measured in training, as Layers has them.
func (n *Network) logits(features, draws *Node, weights []*Node, measured map[*Node]*Node) *Node {
	next, drawn := 0, 0
	layers := Layers{measured: measured, weight: func(string, start, []int) *Node {
		next++
		return weights[next-1]
	}}
	if draws != nil {
		layers.draws = func(like *Node) *Node {
			part := Columns(draws, drawn, like.Shape().Dimensions[1:]...)
			drawn += like.Shape().Size() / like.Shape().Dim(0)
			return part
		}
	}
	return n.architecture(layers, features)
}

// Logits runs the network on rows of features. Each new row count costs a compilation, so callers keep to few.
func (n *Network) Logits(features []float32) (logits []float32, err error) {
	err = n.forward.run([][]float32{features}, func(results [][]float32) { logits = slices.Clone(results[0]) })
	return logits, err
}

// Parameters counts the numbers that gradients change.
func (n *Network) Parameters() int {
	count := 0
	for _, w := range n.weights {
		if !w.running {
			count += w.tensor.Size()
		}
	}
	return count
}

// Weights copies the weights out.
func (n *Network) Weights() []Array {
	arrays := make([]Array, len(n.weights))
	for i, w := range n.weights {
		arrays[i] = Array{w.name, tensors.MustCopyFlatData[float32](w.tensor)}
	}
	return arrays
}

// SetWeights copies weights in by name.
func (n *Network) SetWeights(arrays []Array) error {
	n.weightsChanged()
	for _, w := range n.weights {
		values, err := Find(arrays, w.name, w.tensor.Size())
		if err != nil {
			return err
		}
		if err := tensors.AssignFlatData(w.tensor, values); err != nil {
			return err
		}
	}
	return nil
}

// Find returns the values of the named array, which must have this size.
func Find(arrays []Array, name string, size int) ([]float32, error) {
	i := slices.IndexFunc(arrays, func(a Array) bool { return a.Name == name })
	if i < 0 || len(arrays[i].Values) != size {
		return nil, fmt.Errorf("the array %s of %d numbers is missing or of another size", name, size)
	}
	return arrays[i].Values, nil
}
