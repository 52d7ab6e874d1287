//go:build goexperiment.simd && amd64

package avx512

import (
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapeinference"
)

// operation combines two numbers.
type operation int

const (
	add operation = iota
	subtract
	multiply
	divide
	greater
	lesser
	// gate passes the first where the second is positive.
	gate
)

// combine takes operands of the result's length, or of one number.
func combine(op operation, result, a, b []float32) {
	// A single number is read from a vector of its copies, at a step of zero.
	var copies [2][lanes]float32
	operand := func(values []float32, copies *[lanes]float32) (cursor, int) {
		if len(values) > 1 {
			return cursorOver(values, len(result)), 1
		}
		splat(values[0]).StoreArray(copies)
		return cursorOver(copies[:], lanes), 0
	}
	whole := len(result) / lanes * lanes
	if whole > 0 {
		x, xStep := operand(a, &copies[0])
		y, yStep := operand(b, &copies[1])
		op.overVectors(cursorOver(result, whole), x, y, xStep*lanes, yStep*lanes, whole)
	}
	if whole < len(result) {
		rest := func(values []float32) vector {
			if len(values) == 1 {
				return splat(values[0])
			}
			return load(values[whole:])
		}
		store(result[whole:], op.of(rest(a), rest(b)))
	}
}

func (op operation) overVectors(result, a, b cursor, aStep, bStep, count int) {
	for i, j, k := 0, 0, 0; k < count; i, j, k = i+aStep, j+bStep, k+lanes {
		result.store(k, op.of(a.load(i), b.load(j)))
	}
}

// of gives x where either is no number, so that a ReLU does not hide a fit that has diverged.
func (op operation) of(x, y vector) vector {
	switch op {
	case add:
		return x.Add(y)
	case subtract:
		return x.Sub(y)
	case multiply:
		return x.Mul(y)
	case divide:
		return x.Div(y)
	case greater:
		return y.IfElse(y.Greater(x), x)
	case lesser:
		return y.IfElse(y.Less(x), x)
	}
	return x.Masked(y.Greater(vector{}))
}

func (t *tracer) combined(op operation, a, b *value, dimensions []int) *value {
	operand := func(v *value) *value {
		if v.scalar != nil {
			return v.scalar
		} else if v.size() == 1 {
			return v
		}
		return t.broadcast(v, dimensions, upTo(len(dimensions)))
	}
	v := t.step(dimensions, []*value{operand(a), operand(b)}, func(result []float32, in [][]float32) {
		combine(op, result, in[0], in[1])
	})
	// A number that is a view of the result's array is read before the first store, but not before the last.
	v.inPlace = !slices.ContainsFunc(v.inputs, func(input *value) bool { return input.size() != input.owner.size() })
	return v
}

func (t *tracer) binary(op operation, a, b compute.Value) (compute.Value, error) {
	shape, err := shapeinference.BinaryOp(compute.OpTypeAdd, shapeOf(a), shapeOf(b))
	if err != nil {
		return nil, err
	}
	return t.combined(op, a.(*value), b.(*value), shape.Dimensions), nil
}

func (t *tracer) Add(a, b compute.Value) (compute.Value, error) { return t.binary(add, a, b) }
func (t *tracer) Sub(a, b compute.Value) (compute.Value, error) { return t.binary(subtract, a, b) }
func (t *tracer) Mul(a, b compute.Value) (compute.Value, error) { return t.binary(multiply, a, b) }
func (t *tracer) Div(a, b compute.Value) (compute.Value, error) { return t.binary(divide, a, b) }
func (t *tracer) Max(a, b compute.Value) (compute.Value, error) { return t.binary(greater, a, b) }
func (t *tracer) Min(a, b compute.Value) (compute.Value, error) { return t.binary(lesser, a, b) }

func number(x float32) *value {
	v := newValue(nil)
	v.values, v.steady = []float32{x}, true
	return v
}

func (t *tracer) Neg(x compute.Value) (compute.Value, error) { return t.Mul(x, number(-1)) }

func (t *tracer) FusedActivation(x compute.Value, config compute.ActivationConfig) (compute.Value, error) {
	if config.Type != compute.ActivationRelu {
		return nil, unsupported(config.Type)
	}
	return t.Max(x, number(0))
}

func (t *tracer) FusedActivationVJP(y, _, gradient compute.Value, config compute.ActivationConfig) (compute.Value, error) {
	if config.Type != compute.ActivationRelu {
		return nil, unsupported(config.Type)
	}
	return t.binary(gate, gradient, y)
}
