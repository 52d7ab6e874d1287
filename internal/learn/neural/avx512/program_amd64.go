//go:build goexperiment.simd && amd64

package avx512

import (
	"errors"
	"simd/archsimd"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"
)

// Program is a compiled graph. It is not safe for concurrent use.
type Program struct {
	// MultiplyAdds counts those of the matrix products and convolutions in one run, before any shortcut.
	MultiplyAdds int

	inputs, steps, outputs []*value
	hasRun                 bool
	arguments, results     [][]float32
}

// Compile fails if the CPU lacks AVX-512, or the graph has an operation that this package lacks.
func Compile(source Graph) (*Program, error) {
	if !archsimd.X86.AVX512() {
		return nil, errors.ErrUnsupported
	}
	t := newTracer()
	err := exceptions.TryCatch[error](func() {
		g := graph.NewGraph(&backend{tracer: t}, "avx512")
		defer g.Finalize()
		inputs := make([]*graph.Node, len(source.Inputs))
		for i, dimensions := range source.Inputs {
			inputs[i] = graph.Parameter(g, "", shapes.Make(dtypes.Float32, dimensions...))
			t.inputs[i].steady = i >= len(inputs)-source.Steady
		}
		if err := g.Compile(source.Build(inputs)...); err != nil {
			panic(err) // as GoMLX does with the errors of Build
		}
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Concat(t.inputs, t.steps), func(v *value) bool { return v.size() == 0 }) {
		return nil, unsupported("an empty array")
	}
	p := &Program{inputs: t.inputs, outputs: t.outputs}
	p.schedule(t.steps)
	return p, nil
}

// schedule keeps the steps that the outputs need, and notes when each array is last read.
func (p *Program) schedule(steps []*value) {
	for _, output := range p.outputs {
		output.owner.lastReader = output.owner
	}
	for _, step := range slices.Backward(steps) {
		if step.lastReader == nil {
			continue
		}
		p.steps, p.MultiplyAdds = append(p.steps, step), p.MultiplyAdds+step.multiplyAdds
		for _, input := range step.inputs {
			if input.owner.lastReader == nil {
				input.owner.lastReader = step
			}
		}
	}
	slices.Reverse(p.steps)
	for _, step := range p.steps {
		step.steady = !slices.ContainsFunc(step.inputs, func(input *value) bool { return !input.owner.steady })
	}
}

// allocate gives each step the array of its size that was read last and is free, which is likeliest to be in the cache.
func (p *Program) allocate() {
	free := map[int][][]float32{}
	for _, step := range p.steps {
		release := func() {
			for _, input := range step.inputs {
				if array := input.owner; array.lastReader == step && array.compute != nil && !array.steady {
					free[array.size()], array.lastReader = append(free[array.size()], array.values), nil
				}
			}
		}
		if step.inPlace {
			release()
		}
		if spare := free[step.size()]; len(spare) > 0 && !step.steady {
			step.values, free[step.size()] = spare[len(spare)-1], spare[:len(spare)-1]
		} else {
			step.values = aligned(step.size())
		}
		release()
	}
}

// Run's results last until the next run. The caller says whether a steady input has changed since the last.
func (p *Program) Run(inputs [][]float32, steadyChanged bool) [][]float32 {
	if !p.hasRun {
		p.allocate()
	}
	for i, input := range p.inputs {
		input.values = inputs[i][:input.size()]
	}
	for _, step := range p.steps {
		if !step.steady || steadyChanged || !p.hasRun {
			p.arguments = appendValues(p.arguments[:0], step.inputs)
			step.compute(step.values, p.arguments)
			endVectors()
		}
	}
	p.hasRun, p.results = true, appendValues(p.results[:0], p.outputs)
	return p.results
}

func appendValues(arrays [][]float32, values []*value) [][]float32 {
	for _, v := range values {
		arrays = append(arrays, v.owner.values[v.offset:][:v.size()])
	}
	return arrays
}
