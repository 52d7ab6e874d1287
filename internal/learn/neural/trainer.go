package neural

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// Trainer lowers a network's loss with Adam (Kingma and Ba 2015) or Adadelta.
type Trainer struct {
	network   *Network
	gradients *graph.Exec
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

// NewTrainerOf lowers any loss. It starts with no memory of earlier steps.
func NewTrainerOf(n *Network, lossOf Loss) (*Trainer, error) {
	gradients, err := graph.NewExec(n.backend, func(nodes []*Node) []*Node {
		features, targets, weights := nodes[0], nodes[1], nodes[2:]
		var draws *Node
		if n.draws > 0 {
			draws, weights = weights[0], weights[1:]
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
func (t *Trainer) Step(features, targets []float32, step int, learningRate float64) (float64, error) {
	n := t.network
	results, err := t.lossAndGradients(features, targets, step)
	if err != nil {
		return 0, err
	}
	defer release(results)
	loss := float64(tensors.ToScalar[float32](results[0]))
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return 0, ErrDiverged
	}
	update := newAdamStep(step, learningRate, t.WeightDecay).apply
	if t.Adadelta {
		update = adadeltaStep{float32(learningRate), float32(t.WeightDecay)}.apply
	}
	for i, w := range n.weights {
		tensors.MustConstFlatData(results[1+i], func(gradient []float32) {
			tensors.MustMutableFlatData(w.tensor, func(values []float32) {
				if w.running {
					follow(values, gradient, step)
				} else {
					update(values, gradient, t.first[i].Values, t.second[i].Values)
				}
			})
		})
	}
	return loss, nil
}

// lossAndGradients gives a running mean its measurement in place of a gradient.
func (t *Trainer) lossAndGradients(features, targets []float32, step int) ([]*tensors.Tensor, error) {
	n := t.network
	rows := len(features) / n.inputs
	batches := []*tensors.Tensor{matrix(features, n.inputs), matrix(targets, len(targets)/rows)}
	if count := rows * n.draws; count > 0 {
		t.draws = slices.Grow(t.draws[:0], count)[:count]
		drawDropout(t.draws, n.seed, step)
		batches = append(batches, matrix(t.draws, n.draws))
	}
	return n.call(t.gradients, batches...)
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
