//go:build goexperiment.simd && amd64

package avx512

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/notimplemented"
	"github.com/gomlx/compute/shapes"
)

// value is an array in row-major order: an input, a constant, the result of a step, or a view of one of those.
type value struct {
	dimensions []int
	// owner has the numbers, from the offset on. It is the value itself unless that is a view.
	owner  *value
	offset int
	values []float32

	inputs  []*value
	compute func(result []float32, inputs [][]float32)
	// inPlace lets the result overwrite an input of its size.
	inPlace      bool
	multiplyAdds int
	steady       bool
	// lastReader is the value itself for an output.
	lastReader *value

	// scalar, if set, is the one number that this value repeats, and reversed the value that it mirrors.
	scalar, reversed *value
	origin           origin
}

func sizeOf(dimensions []int) int {
	size := 1
	for _, dimension := range dimensions {
		size *= dimension
	}
	return size
}

func (v *value) size() int { return sizeOf(v.dimensions) }

func (v *value) view(offset int, dimensions ...int) *value {
	return &value{dimensions: slices.Clone(dimensions), owner: v.owner, offset: v.offset + offset, scalar: v.scalar}
}

func shapeOf(v compute.Value) shapes.Shape {
	return shapes.Make(dtypes.Float32, v.(*value).dimensions...)
}

// tracer is the function that GoMLX adds a graph's operations to. It turns each into steps.
type tracer struct {
	notimplemented.Function
	inputs, steps, outputs []*value
	workspace
	// unfolded lets a convolution share its patches with its gradient.
	unfolded map[unfolding]*value
}

func unsupported(what any) error { return fmt.Errorf("%v: %w", what, compute.ErrNotImplemented) }

func newTracer() *tracer {
	return &tracer{
		Function: notimplemented.Function{ErrFn: func(op compute.OpType) error { return unsupported(op) }},
		unfolded: map[unfolding]*value{},
	}
}

func newValue(dimensions []int) *value {
	v := &value{dimensions: slices.Clone(dimensions)}
	v.owner = v
	return v
}

func (t *tracer) step(dimensions []int, inputs []*value, compute func(result []float32, inputs [][]float32)) *value {
	v := newValue(dimensions)
	v.inputs, v.compute, t.steps = inputs, compute, append(t.steps, v)
	return v
}

func (t *tracer) Parameter(_ string, shape shapes.Shape, _ *compute.ShardingSpec) (compute.Value, error) {
	v := newValue(shape.Dimensions)
	t.inputs = append(t.inputs, v)
	return v, nil
}

func (t *tracer) Constant(flat any, dimensions ...int) (compute.Value, error) {
	values, isFloat32 := flat.([]float32)
	if !isFloat32 {
		return nil, unsupported(fmt.Sprintf("a constant of %T", flat))
	}
	v := newValue(dimensions)
	v.values, v.steady = slices.Clone(values), true
	return v, nil
}

func (t *tracer) Shape(v compute.Value) (shapes.Shape, error) { return shapeOf(v), nil }

func (t *tracer) Return(outputs []compute.Value, _ []*compute.ShardingSpec) error {
	for _, output := range outputs {
		t.outputs = append(t.outputs, output.(*value))
	}
	return nil
}

// backend, builder and executable are the least that leads GoMLX to a tracer.
type (
	backend struct {
		notimplemented.Backend
		tracer *tracer
	}
	builder struct {
		notimplemented.Builder
		tracer *tracer
	}
	executable struct{ compute.Executable }
)

func (b *backend) Builder(string) compute.Builder { return builder{tracer: b.tracer} }

func (*backend) Capabilities() compute.Capabilities {
	return compute.Capabilities{Operations: map[compute.OpType]bool{
		compute.OpTypeFusedDenseVJP: true, compute.OpTypeFusedActivationVJP: true,
	}}
}

func (b builder) Main() compute.Function                      { return b.tracer }
func (builder) OpShape(v compute.Value) (shapes.Shape, error) { return shapeOf(v), nil }
func (builder) Compile() (compute.Executable, error)          { return executable{}, nil }
func (executable) Finalize()                                  {}
