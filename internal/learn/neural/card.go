package neural

import (
	"errors"
	"fmt"
	"math"
	"os"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"
)

// Announce gets a sentence when a fit takes to the GPU, or leaves it.
var Announce = func(sentence string) { fmt.Fprintln(os.Stderr, sentence) }

const noCardVariable = "BEAMLOOM_NO_GPU"

var findCard = sync.OnceValues(func() (backend compute.Backend, err error) {
	if os.Getenv(noCardVariable) != "" {
		return nil, errors.New(noCardVariable + " is set")
	}
	err = caught(func() (err error) {
		backend, err = openCUDA()
		return err
	})
	return backend, err
})

// OnCPU reports that there is no GPU to train on.
func OnCPU() bool {
	_, err := findCard()
	return err != nil
}

// Hardware says in one sentence what training runs on, and why if that is the CPU.
func Hardware() string {
	backend, err := findCard()
	if err != nil {
		return fmt.Sprintf("Training runs on the CPU: %v.", err)
	}
	return fmt.Sprintf("Training runs on %s, for each network whose first steps there agree with the CPU's.",
		backend.DeviceDescription(0))
}

// caught turns a panic, which is how GoMLX reports many failures, into an error.
func caught(work func() error) (err error) {
	if thrown := exceptions.Try(func() { err = work() }); thrown != nil {
		return fmt.Errorf("%v", thrown)
	}
	return err
}

// card is a network's GPU. The weights live on the host, and a transfer costs more to start than a small array does
// to send. So all weights go over as one array, and all results come back as one.
type card struct {
	backend compute.Backend
	packed  *tensors.Tensor
	offsets []int
	// current says that packed has the network's latest weights.
	current bool
}

func (n *Network) useCard(backend compute.Backend) {
	const alignment = 64 // numbers, so that each weight starts as an allocation of its own would
	n.card = &card{backend: backend}
	size := 0
	for _, w := range n.weights {
		n.card.offsets = append(n.card.offsets, size)
		size += (w.tensor.Size() + alignment - 1) / alignment * alignment
	}
	n.card.packed = tensors.FromShape(shapes.Make(dtypes.Float32, size))
}

func (n *Network) weightsChanged() {
	if n.card != nil {
		n.card.current = false
	}
}

func (n *Network) leaveCard(reason error) {
	Announce(fmt.Sprintf("training on the CPU, and not on %s: %v", n.card.backend.DeviceDescription(0), reason))
	n.card = nil
}

// cardChecks is how many calls must agree with the CPU. Later calls replay a recording of the first, and have new
// weights, so one would not be enough.
const cardChecks = 4

// cardProgram is a program's state on the card.
type cardProgram struct {
	*executor
	// agreed counts the checks passed with this many rows. Another count is another compilation.
	rows, agreed int
	// results are parts of returned, with these sizes.
	returned []float32
	sizes    []int
}

// onCard returns nil without a card, which the network gives up at any failure. The results last until the next call.
func (p *program) onCard(batches [][]float32) (results [][]float32, trusted bool) {
	n, state := p.network, &p.card
	if n.card == nil {
		return nil, false
	}
	if rows := len(batches[0]) / n.inputs; rows != state.rows {
		*state = cardProgram{rows: rows}
	}
	if err := caught(func() error { return p.callCard(batches) }); err != nil {
		n.leaveCard(err)
		return nil, false
	}
	rest := state.returned
	for _, size := range state.sizes {
		results, rest = append(results, rest[:size]), rest[size:]
	}
	return results, state.agreed >= cardChecks && finite(float64(state.returned[0]))
}

func (p *program) callCard(batches [][]float32) (err error) {
	c, state := p.network.card, &p.card
	if state.executor == nil {
		state.executor, err = newExecutor(c.backend, len(batches), p.buildPacked)
		if err != nil {
			return err
		}
	}
	if !c.current {
		tensors.MustMutableFlatData(c.packed, func(packed []float32) {
			for i, w := range p.network.weights {
				copy(packed[c.offsets[i]:], valuesOf(w.tensor))
			}
		})
		c.current = true
	}
	held, err := state.call(state.rows, batches, c.packed)
	if err != nil {
		return err
	}
	defer release(held)
	state.returned = append(state.returned[:0], valuesOf(held[0])...)
	return nil
}

// buildPacked is the program's computation from one array of weights to one array of results.
func (p *program) buildPacked(batches, packed []*Node) []*Node {
	weights := make([]*Node, len(p.network.weights))
	for i, w := range p.network.weights {
		first := p.network.card.offsets[i]
		part := graph.Slice(packed[0], graph.AxisRange(first, first+w.tensor.Size()))
		weights[i] = graph.ReshapeWithShape(part, w.tensor.Shape())
	}
	results := p.build(batches, weights)
	p.card.sizes = make([]int, len(results))
	for i, result := range results {
		results[i], p.card.sizes[i] = graph.Reshape(result, -1), result.Shape().Size()
	}
	return []*Node{graph.Concatenate(results, 0)}
}

// checkCard gives up the card unless each of its results is the CPU's, but for rounding and the few ReLUs that
// rounding switches.
func (p *program) checkCard(fromCard, fromCPU [][]float32) {
	// The floor is for gradients that are zero but for rounding, such as that of a bias before a normalisation.
	const tolerance, floor = 0.01, 1e-5
	lengths, misses, longest := make([]float64, len(fromCPU)), make([]float64, len(fromCPU)), 0.0
	for i, values := range fromCPU {
		for j, value := range values {
			miss := float64(fromCard[i][j] - value)
			lengths[i], misses[i] = lengths[i]+float64(value)*float64(value), misses[i]+miss*miss
		}
		lengths[i], misses[i] = math.Sqrt(lengths[i]), math.Sqrt(misses[i])
		longest = max(longest, lengths[i])
	}
	if !finite(longest) {
		return // the fit has diverged, through no fault of the card
	}
	for i, miss := range misses {
		if !(miss <= tolerance*lengths[i]+floor*longest) {
			p.network.leaveCard(fmt.Errorf("%s differs from the CPU's by %.2g%%", p.resultName(i), 100*miss/lengths[i]))
			return
		}
	}
	p.card.agreed++
	if p.card.agreed == cardChecks && p != p.network.forward {
		Announce("training on " + p.card.backend.DeviceDescription(0) + ", whose gradients agree with the CPU's")
	}
}

func (p *program) resultName(i int) string {
	switch {
	case p == p.network.forward:
		return "its output"
	case i == 0:
		return "its loss"
	}
	return "its gradient of " + p.network.weights[i-1].name
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
