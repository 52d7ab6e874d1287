//go:build goexperiment.simd && amd64

package avx512

import (
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"
)

func upTo(count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// stepsOf gives the distance between neighbours along each axis of an array.
func stepsOf(dimensions []int) []int {
	steps := make([]int, len(dimensions))
	for i := range steps {
		steps[i] = sizeOf(dimensions[i+1:])
	}
	return steps
}

func pick(values, indexes []int) []int {
	picked := make([]int, len(indexes))
	for i, index := range indexes {
		picked[i] = values[index]
	}
	return picked
}

// origin says where a value was gathered from, so that its transposition can be too.
type origin struct {
	value  *value
	offset int
	steps  []int
}

// gathered reads an array of these dimensions from x, with these steps. It is a view if the numbers lie in order.
func (t *tracer) gathered(x *value, offset int, dimensions, steps []int) *value {
	m, v := newMove(dimensions, stepsOf(dimensions), steps), x.view(offset, dimensions...)
	if !m.isPlain() {
		v = t.step(dimensions, []*value{x}, func(result []float32, in [][]float32) { m.run(result, in[0], 0, offset) })
	}
	v.origin = origin{x, offset, steps}
	return v
}

func (t *tracer) Identity(x compute.Value) (compute.Value, error) { return x, nil }

func (t *tracer) Reshape(x compute.Value, dimensions ...int) (compute.Value, error) {
	_, err := shapeinference.Reshape(shapeOf(x), dimensions)
	return x.(*value).view(0, dimensions...), err
}

func (t *tracer) transposed(x *value, order ...int) *value {
	from := x.origin
	if from.value == nil {
		from = origin{x, 0, stepsOf(x.dimensions)}
	}
	return t.gathered(from.value, from.offset, pick(x.dimensions, order), pick(from.steps, order))
}

func (t *tracer) Transpose(x compute.Value, order ...int) (compute.Value, error) {
	return t.transposed(x.(*value), order...), nil
}

func (t *tracer) Slice(x compute.Value, starts, limits, strides []int) (compute.Value, error) {
	shape, err := shapeinference.Slice(shapeOf(x), starts, limits, strides)
	if err != nil {
		return nil, err
	} else if shape.Size() == 0 {
		return nil, unsupported("an empty slice")
	}
	offset, steps := 0, stepsOf(x.(*value).dimensions)
	for i := range steps {
		offset, steps[i] = offset+starts[i]*steps[i], steps[i]*strides[i]
	}
	return t.gathered(x.(*value), offset, shape.Dimensions, steps), nil
}

func (t *tracer) Reverse(operand compute.Value, axes ...int) (compute.Value, error) {
	x := operand.(*value)
	offset, steps := 0, stepsOf(x.dimensions)
	for _, axis := range axes {
		offset, steps[axis] = offset+(x.dimensions[axis]-1)*steps[axis], -steps[axis]
	}
	v := t.gathered(x, offset, x.dimensions, steps)
	if slices.Equal(axes, []int{0, 1}) {
		v.reversed = x
	}
	return v, nil
}

// broadcast puts each axis of x at the one that axes names.
func (t *tracer) broadcast(x *value, dimensions, axes []int) *value {
	steps := make([]int, len(dimensions))
	for i, step := range stepsOf(x.dimensions) {
		if x.dimensions[i] > 1 {
			steps[axes[i]] = step
		}
	}
	v := t.gathered(x, 0, dimensions, steps)
	v.scalar = x.scalar
	if x.size() == 1 {
		v.scalar = x
	}
	return v
}

func (t *tracer) BroadcastInDim(x compute.Value, shape shapes.Shape, axes []int) (compute.Value, error) {
	return t.broadcast(x.(*value), shape.Dimensions, axes), nil
}

func (t *tracer) Concatenate(axis int, operands ...compute.Value) (compute.Value, error) {
	parts, partShapes := make([]*value, len(operands)), make([]shapes.Shape, len(operands))
	for i, operand := range operands {
		parts[i], partShapes[i] = operand.(*value), shapeOf(operand)
	}
	shape, err := shapeinference.Concatenate(partShapes, axis)
	if err != nil {
		return nil, err
	}
	steps, moves := stepsOf(shape.Dimensions), make([]move, len(parts))
	for i, part := range parts {
		moves[i] = newMove(part.dimensions, steps, stepsOf(part.dimensions))
	}
	return t.step(shape.Dimensions, parts, func(result []float32, in [][]float32) {
		offset := 0
		for i, part := range parts {
			moves[i].run(result, in[i], offset, 0)
			offset += part.dimensions[axis] * steps[axis]
		}
	}), nil
}

func (t *tracer) Pad(operand, filling compute.Value, axes ...compute.PadAxis) (compute.Value, error) {
	x := operand.(*value)
	shape, err := shapeinference.Pad(shapeOf(x), axes...)
	if err != nil {
		return nil, err
	}
	offset, steps := 0, stepsOf(shape.Dimensions)
	for i, axis := range axes {
		if min(axis.Start, axis.End) < 0 {
			return nil, unsupported("negative padding")
		}
		offset, steps[i] = offset+axis.Start*steps[i], steps[i]*(1+axis.Interior)
	}
	m := newMove(x.dimensions, steps, stepsOf(x.dimensions))
	return t.step(shape.Dimensions, []*value{x, filling.(*value)}, func(result []float32, in [][]float32) {
		fill(result, in[1][0])
		m.run(result, in[0], offset, 0)
	}), nil
}
