//go:build goexperiment.simd && amd64

package avx512

import (
	"math"
	"simd/archsimd"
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

func (t *tracer) unary(x compute.Value, function func(vector) vector) (compute.Value, error) {
	v := t.step(x.(*value).dimensions, []*value{x.(*value)}, func(result []float32, in [][]float32) {
		for i := 0; i < len(result); i += lanes {
			store(result[i:], function(load(in[0][i:])))
		}
	})
	v.inPlace = true
	return v, nil
}

func (t *tracer) Abs(x compute.Value) (compute.Value, error)      { return t.unary(x, abs) }
func (t *tracer) Sign(x compute.Value) (compute.Value, error)     { return t.unary(x, sign) }
func (t *tracer) Sqrt(x compute.Value) (compute.Value, error)     { return t.unary(x, sqrt) }
func (t *tracer) Rsqrt(x compute.Value) (compute.Value, error)    { return t.unary(x, inverseSqrt) }
func (t *tracer) Exp(x compute.Value) (compute.Value, error)      { return t.unary(x, exp) }
func (t *tracer) Log(x compute.Value) (compute.Value, error)      { return t.unary(x, log) }
func (t *tracer) Tanh(x compute.Value) (compute.Value, error)     { return t.unary(x, tanh) }
func (t *tracer) Logistic(x compute.Value) (compute.Value, error) { return t.unary(x, logistic) }

func abs(x vector) vector         { return x.Abs() }
func sqrt(x vector) vector        { return x.Sqrt() }
func inverseSqrt(x vector) vector { return splat(1).Div(x.Sqrt()) }
func logistic(x vector) vector    { return splat(1).Div(splat(1).Add(exp(x.Neg()))) }

func sign(x vector) vector {
	return splat(1).IfElse(x.Greater(vector{}), splat(-1).IfElse(x.Less(vector{}), x))
}

// exp splits off a power of two, and takes Taylor's series for the rest.
func exp(x vector) vector {
	// ln 2 is in two parts, of which the first has so few bits that its product with the power is exact.
	const ln2High, ln2Low, beyondRange = 0.693359375, math.Ln2 - 0.693359375, 110
	x = splat(beyondRange).IfElse(x.Greater(splat(beyondRange)), x)
	x = splat(-beyondRange).IfElse(x.Less(splat(-beyondRange)), x)
	power := x.Mul(splat(math.Log2E)).RoundScaled(0)
	rest := power.MulAdd(splat(-ln2Low), power.MulAdd(splat(-ln2High), x))
	sum := splat(1.0/5040).MulAdd(rest, splat(1.0/720)).MulAdd(rest, splat(1.0/120)).MulAdd(rest, splat(1.0/24))
	sum = sum.MulAdd(rest, splat(1.0/6)).MulAdd(rest, splat(0.5)).MulAdd(rest, splat(1)).MulAdd(rest, splat(1))
	return sum.Scale(power)
}

// log splits off a power of two, and takes the series of 2 artanh((m-1)/(m+1)) for the rest m, from √½ to √2.
func log(x vector) vector {
	const mantissaBits, rootOfHalfBits = 23, 0x3f3504f3
	power := x.AsInt32x16().Sub(archsimd.BroadcastInt32x16(rootOfHalfBits)).ShiftAllRight(mantissaBits).ConvertToFloat32()
	rest := x.Scale(power.Neg())
	ratio := rest.Sub(splat(1)).Div(rest.Add(splat(1)))
	square := ratio.Mul(ratio)
	sum := splat(2.0/9).MulAdd(square, splat(2.0/7)).MulAdd(square, splat(2.0/5)).MulAdd(square, splat(2.0/3))
	result := power.MulAdd(splat(math.Ln2), sum.MulAdd(square, splat(2)).Mul(ratio))
	// The root is no number where the logarithm is none, and infinite where it is.
	result = result.IfElse(x.Greater(vector{}).And(x.LessEqual(splat(math.MaxFloat32))), x.Sqrt())
	return splat(float32(math.Inf(-1))).IfElse(x.Equal(vector{}), result)
}

// tanh takes Taylor's series near zero, where the formula in exp would cancel.
func tanh(x vector) vector {
	square := x.Mul(x)
	series := splat(-17.0/315).MulAdd(square, splat(2.0/15)).MulAdd(square, splat(-1.0/3)).MulAdd(square, splat(1)).Mul(x)
	return series.IfElse(square.Less(splat(0.04)), splat(1).Sub(splat(2).Div(exp(x.Add(x)).Add(splat(1)))))
}
