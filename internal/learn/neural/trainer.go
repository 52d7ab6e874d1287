package neural

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
)

// Trainer lowers a network's loss with Adam (Kingma and Ba 2015) or Adadelta.
type Trainer struct {
	network   *Network
	gradients *program
	// WeightDecay shrinks each weight by this share of the learning rate at each step, as AdamW does. With
	// Adadelta, this share of each weight is added to its gradient.
	WeightDecay   float64
	Adadelta      bool
	first, second []Array // the optimiser's two running means for each weight
	draws         []float32
}

// Loss maps a batch's outputs and its targets [batch, any number] to one number.
type Loss func(outputs, targets *Node) *Node

// NewTrainer lowers the cross-entropy. Each row of targets is a distribution over the outputs, or zero.
func NewTrainer(n *Network) (*Trainer, error) { return NewTrainerOf(n, crossEntropy) }

// NewTrainerOf lowers any loss. It starts with no memory of earlier steps, and moves the network to a GPU if there is one.
func NewTrainerOf(n *Network, lossOf Loss) (*Trainer, error) {
	if backend, err := findCard(); err == nil {
		n.useCard(backend)
	}
	gradients, err := n.newProgram(2+min(n.draws, 1), func(batches, weights []*Node) []*Node {
		features, targets := batches[0], batches[1]
		var draws *Node
		if n.draws > 0 {
			draws = batches[2]
		}
		measured := map[*Node]*Node{}
		loss := lossOf(n.logits(features, draws, weights, measured), targets)
		results := autodiff.Gradient(loss, weights...)
		for i, w := range weights {
			results[i] = cmp.Or(measured[w], results[i])
		}
		return append([]*Node{loss}, results...)
	})
	t := &Trainer{network: n, gradients: gradients}
	for _, w := range n.weights {
		t.first = append(t.first, Array{"first." + w.name, make([]float32, w.tensor.Size())})
		t.second = append(t.second, Array{"second." + w.name, make([]float32, w.tensor.Size())})
	}
	return t, err
}

// crossEntropy is the batch's mean. A row of zero targets adds nothing, which is how a short batch is padded.
func crossEntropy(logits, targets *Node) *Node {
	// Probabilities under e⁻⁴⁰ would put subnormal numbers into the gradients, which the CPU multiplies very slowly.
	const lowestLogit = -40
	logits = graph.Sub(logits, graph.StopGradient(graph.ReduceAndKeep(logits, graph.ReduceMax, -1)))
	logits = graph.Add(logits, graph.StopGradient(graph.Sub(graph.MaxScalar(logits, lowestLogit), logits)))
	sum := graph.ReduceAllSum(graph.Mul(targets, graph.LogSoftmax(logits, -1)))
	return graph.DivScalar(sum, -float64(logits.Shape().Dim(0)))
}

// ErrDiverged says that the loss is no longer a number.
var ErrDiverged = errors.New("the loss is no longer finite; lower learning_rate")

// Step learns from one batch and returns its loss. Steps are numbered from 1.
func (t *Trainer) Step(features, targets []float32, step int, learningRate float64) (loss float64, err error) {
	err = t.gradients.run(t.batches(features, targets, step), func(results [][]float32) {
		loss = float64(results[0][0])
		if finite(loss) {
			t.update(results[1:], step, learningRate)
		}
	})
	if !finite(loss) {
		return 0, ErrDiverged
	}
	return loss, err
}

// batches adds dropout's numbers, if the network takes any.
func (t *Trainer) batches(features, targets []float32, step int) [][]float32 {
	n := t.network
	if n.draws == 0 {
		return [][]float32{features, targets}
	}
	count := len(features) / n.inputs * n.draws
	t.draws = slices.Grow(t.draws[:0], count)[:count]
	drawDropout(t.draws, n.seed, step)
	return [][]float32{features, targets, t.draws}
}

// update takes a running mean's measurement in place of a gradient. Each core takes its share of every weight.
func (t *Trainer) update(gradients [][]float32, step int, learningRate float64) {
	// A share of whole blocks leaves the same few numbers to the scalar path, however many cores there are.
	const block, leastPerCore = 1024, 100_000
	apply := newAdamStep(step, learningRate, t.WeightDecay).apply
	if t.Adadelta {
		apply = adadeltaStep{float32(learningRate), float32(t.WeightDecay)}.apply
	}
	cores := min(runtime.GOMAXPROCS(0), 1+t.network.Parameters()/leastPerCore)
	updateShare := func(core int) {
		for i, w := range t.network.weights {
			values := valuesOf(w.tensor)
			blocks := (len(values) + block - 1) / block
			from, to := blocks*core/cores*block, min(blocks*(core+1)/cores*block, len(values))
			if w.running {
				follow(values[from:to], gradients[i][from:to], step)
			} else {
				apply(values[from:to], gradients[i][from:to], t.first[i].Values[from:to], t.second[i].Values[from:to])
			}
		}
	}
	var others sync.WaitGroup
	for core := 1; core < cores; core++ {
		others.Go(func() { updateShare(core) })
	}
	updateShare(0)
	others.Wait()
	t.network.weightsChanged()
}

// Memory is the optimiser's state, for a checkpoint. It is valid until the next step.
func (t *Trainer) Memory() []Array { return slices.Concat(t.first, t.second) }

// SetMemory restores what Memory returned.
func (t *Trainer) SetMemory(arrays []Array) error {
	for _, moment := range t.Memory() {
		values, err := Find(arrays, moment.Name, len(moment.Values))
		if err != nil {
			return err
		}
		copy(moment.Values, values)
	}
	return nil
}
