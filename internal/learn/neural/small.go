package neural

import (
	"slices"
	"sync"

	"beamloom/internal/learn/neural/avx512"
)

// mostMultiplyAdds is where one core takes about 20 ms. GoMLX does better with more, since it spreads them over all cores.
const mostMultiplyAdds = 2_500_000_000

// MostCores is as many as gain from sharing a batch, since each goes through all the weights.
const MostCores = 4

// smallProgram is a program as package avx512 runs it, with an equal share of a batch's rows for each core.
type smallProgram struct {
	// shares is empty if GoMLX must run the program.
	shares []*avx512.Program
	// version is that of the weights in the last run.
	version int
}

func (p *program) compileSmall(rows int, batches [][]float32) *smallProgram {
	n, count := p.network, 1
	source := avx512.Graph{Build: func(nodes []*Node) []*Node { return p.build(nodes[:len(batches)], nodes[len(batches):]) }}
	// Batch normalisation needs the whole batch, and the card is checked against it.
	if p != n.forward && n.card == nil && !slices.ContainsFunc(n.weights, func(w weight) bool { return w.running }) {
		count = max(n.Cores, 1)
	}
	for rows%count != 0 {
		count--
	}
	for _, batch := range batches {
		source.Inputs = append(source.Inputs, []int{rows / count, len(batch) / rows})
	}
	for _, w := range n.weights {
		source.Inputs = append(source.Inputs, w.tensor.Shape().Dimensions)
	}
	if !p.changesWeights {
		source.Steady = len(n.weights)
	}
	small := &smallProgram{}
	for range count {
		share, err := avx512.Compile(source)
		if err != nil || share.MultiplyAdds > mostMultiplyAdds {
			return &smallProgram{}
		}
		small.shares = append(small.shares, share)
	}
	return small
}

// runSmall returns each share's results, which last until the next run, or nil if GoMLX must run the program.
func (p *program) runSmall(batches [][]float32) (results [][][]float32) {
	n, rows := p.network, len(batches[0])/p.network.inputs
	if p.small[rows] == nil {
		p.small[rows] = p.compileSmall(rows, batches)
	}
	small := p.small[rows]
	if small.shares == nil {
		return nil
	}
	results, changed := make([][][]float32, len(small.shares)), small.version != *n.version
	small.version = *n.version
	Together(len(results), func(share int) {
		inputs := make([][]float32, 0, len(batches)+len(n.weights))
		for _, batch := range batches {
			inputs = append(inputs, batch[len(batch)/len(results)*share:])
		}
		for _, w := range n.weights {
			inputs = append(inputs, w.values)
		}
		results[share] = small.shares[share].Run(inputs, changed)
	})
	return results
}

// Together does a few short jobs at once, the first on the caller's core.
func Together(count int, do func(job int)) {
	var others sync.WaitGroup
	for job := 1; job < count; job++ {
		others.Go(func() { do(job) })
	}
	do(0)
	others.Wait()
}
