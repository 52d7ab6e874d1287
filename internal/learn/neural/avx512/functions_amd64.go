//go:build goexperiment.simd && amd64

package avx512

import (
	"math"
	"simd/archsimd"

	"github.com/gomlx/compute"
)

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
	power := x.ToBits().BitsToInt32().Sub(archsimd.BroadcastInt32x16(rootOfHalfBits)).ShiftAllRight(mantissaBits).ConvertToFloat32()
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
