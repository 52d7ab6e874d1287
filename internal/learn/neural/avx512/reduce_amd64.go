//go:build goexperiment.simd && amd64

package avx512

import (
	"slices"

	"github.com/gomlx/compute"
)

func (t *tracer) ReduceSum(x compute.Value, axes ...int) (compute.Value, error) {
	return t.reduced(add, x.(*value), axes), nil
}

func (t *tracer) ReduceMax(x compute.Value, axes ...int) (compute.Value, error) {
	return t.reduced(greater, x.(*value), axes), nil
}

// reduced takes one run of neighbouring axes at a time. No axes stand for all.
func (t *tracer) reduced(op operation, x *value, axes []int) *value {
	if len(axes) == 0 {
		axes = upTo(len(x.dimensions))
	}
	for end := len(x.dimensions); end > 0; end-- {
		first := end
		for slices.Contains(axes, first-1) {
			first--
		}
		count, width := sizeOf(x.dimensions[first:end]), sizeOf(x.dimensions[end:])
		kept := slices.Concat(x.dimensions[:first], x.dimensions[end:])
		end = first
		if count == 1 {
			x = x.view(0, kept...)
			continue
		}
		x = t.step(kept, []*value{x}, func(result []float32, in [][]float32) {
			for i := 0; i < len(result); i += width {
				if values := in[0][i*count:][:count*width]; width == 1 {
					result[i] = op.overRow(values)
				} else {
					op.overColumns(result[i:i+width], values)
				}
			}
		})
	}
	return x
}

// overRow and overColumns know the sum and the maximum.
func (op operation) overRow(values []float32) float32 {
	result, rest := values[0], values[1:]
	if whole := len(values) / lanes * lanes; whole > 0 {
		x := op.overVectorsAt(cursorOver(values, whole), lanes, whole)
		var quarter [lanes / 4]float32
		if op == add {
			half := x.GetLo().Add(x.GetHi())
			half.GetLo().Add(half.GetHi()).StoreArray(&quarter)
			result = quarter[0] + quarter[1] + (quarter[2] + quarter[3])
		} else {
			half := x.GetLo().Max(x.GetHi())
			half.GetLo().Max(half.GetHi()).StoreArray(&quarter)
			result = max(quarter[0], quarter[1], quarter[2], quarter[3])
		}
		rest = values[whole:]
		endVectors()
	}
	return op.overNumbers(result, rest, 1)
}

func (op operation) overNumbers(result float32, values []float32, step int) float32 {
	for i := 0; i < len(values); i += step {
		if op == add {
			result += values[i]
		} else {
			result = max(result, values[i])
		}
	}
	return result
}

func (op operation) overVectorsAt(values cursor, step, end int) vector {
	x := values.load(0)
	for i := step; i < end; i += step {
		if op == add {
			x = x.Add(values.load(i))
		} else {
			x = x.Max(values.load(i))
		}
	}
	return x
}

func (op operation) overColumns(result, values []float32) {
	width := len(result)
	if width < lanes {
		for i := range result {
			result[i] = op.overNumbers(values[i], values[i+width:], width)
		}
		return
	}
	// A few rows at a time stay in the cache while each vector of columns goes down them.
	const rowsAtOnce = 16
	for first := 0; first < len(values); first += rowsAtOnce * width {
		rows := values[first:min(first+rowsAtOnce*width, len(values))]
		before := load(result[width-lanes:])
		for i := 0; i < width; i += lanes {
			// The last vector overlaps the one before it.
			at, earlier := width-lanes, before
			if i < at {
				at, earlier = i, load(result[i:])
			}
			x := op.overVectorsAt(cursorOver(rows[at:], len(rows)-width+lanes), width, len(rows))
			if first > 0 {
				x = op.of(x, earlier)
			}
			x.Store(result[at:])
		}
	}
}
