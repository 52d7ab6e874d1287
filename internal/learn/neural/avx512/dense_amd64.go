//go:build goexperiment.simd && amd64

package avx512

import (
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapeinference"
)

// factor is a value read as a matrix.
type factor struct {
	*value
	rows, columns, rowStep, columnStep int
}

func (v *value) asMatrix(columns int) factor {
	return factor{v, v.size() / columns, columns, columns, 1}
}

// asRows has a row for each run along the last axis.
func (v *value) asRows() factor { return v.asMatrix(v.dimensions[len(v.dimensions)-1]) }

func (f factor) turned() factor { return factor{f.value, f.columns, f.rows, f.columnStep, f.rowStep} }

// times gives the product these dimensions. A bias is optional.
func (t *tracer) times(a, b factor, dimensions []int, relu bool, bias ...*value) *value {
	v := t.step(dimensions, append([]*value{a.value, b.value}, bias...), func(result []float32, in [][]float32) {
		p := product{
			rows: a.rows, depth: a.columns, columns: b.columns, relu: relu, result: matrix{result, b.columns, 1},
			a: matrix{in[0], a.rowStep, a.columnStep}, b: matrix{in[1], b.rowStep, b.columnStep},
		}
		if len(bias) > 0 {
			p.start = matrix{in[2], 0, 1}
		}
		if !t.multiplySparse(&p) {
			t.multiply(&p)
		}
	})
	v.multiplyAdds = a.rows * a.columns * b.columns
	return v
}

func (t *tracer) FusedDense(x, weight, bias compute.Value, config compute.DenseConfig) (compute.Value, error) {
	relu := config.Activation.Type == compute.ActivationRelu
	if bias == nil || shapeOf(weight).Rank() != 2 || config.WeightLayout != compute.DenseLayoutInputOutputs ||
		!relu && config.Activation.Type != compute.ActivationNone {
		return nil, unsupported(config)
	}
	shape, err := shapeinference.FusedDense(shapeOf(x), shapeOf(weight), shapeOf(bias), config)
	if err != nil {
		return nil, err
	}
	return t.times(x.(*value).asRows(), weight.(*value).asRows(), shape.Dimensions, relu, bias.(*value)), nil
}

func (t *tracer) FusedDenseVJP(input, weight, _, output, outputGradient compute.Value, config compute.DenseConfig,
) (ofInput, ofWeight, ofBias compute.Value, err error) {
	x, w, gradient := input.(*value), weight.(*value), outputGradient.(*value)
	if config.Activation.Type == compute.ActivationRelu {
		gradient = t.combined(gate, gradient, output.(*value), gradient.dimensions)
	}
	rows := gradient.asRows()
	ofBias = t.reduced(add, gradient.view(0, rows.rows, rows.columns), []int{0})
	ofWeight = t.times(x.asRows().turned(), rows, w.dimensions, false)
	return t.times(rows, w.asRows().turned(), x.dimensions, false), ofWeight, ofBias, nil
}

// DotGeneral takes many products only if they are tiny, as in attention among a few tokens. Each lane then has its own.
func (t *tracer) DotGeneral(
	left compute.Value, leftSummed, leftBatch []int, right compute.Value, rightSummed, rightBatch []int, config compute.DotGeneralConfig,
) (compute.Value, error) {
	const mostPerProduct = 1024
	shape, err := shapeinference.DotGeneral(shapeOf(left), leftSummed, leftBatch, shapeOf(right), rightSummed, rightBatch, config)
	if err != nil {
		return nil, err
	}
	// The first batch axis, which is the longest, goes last.
	arrange := func(x *value, summed, batch []int) *value {
		free := slices.DeleteFunc(upTo(len(x.dimensions)), func(axis int) bool {
			return slices.Contains(summed, axis) || slices.Contains(batch, axis)
		})
		first := min(1, len(batch))
		return t.transposed(x, slices.Concat(batch[first:], free, summed, batch[:first])...)
	}
	a, b := arrange(left.(*value), leftSummed, leftBatch), arrange(right.(*value), rightSummed, rightBatch)
	depth := sizeOf(pick(left.(*value).dimensions, leftSummed))
	if len(leftBatch) == 0 {
		return t.times(a.asMatrix(depth), b.asMatrix(depth).turned(), shape.Dimensions, false), nil
	}
	width, groups := shape.Dimensions[0], sizeOf(shape.Dimensions[1:len(leftBatch)])
	rows, columns := a.size()/(groups*depth*width), b.size()/(groups*depth*width)
	if rows*columns*depth > mostPerProduct {
		return nil, unsupported("a batch of large products")
	}
	products := t.step(append(slices.Clone(shape.Dimensions[1:]), width), []*value{a, b}, func(result []float32, in [][]float32) {
		for i := range groups * rows * columns {
			row, column := i/columns, i/(rows*columns)*columns+i%columns
			sumProducts(result[i*width:][:width], in[0][row*depth*width:][:depth*width], in[1][column*depth*width:])
		}
	})
	return t.transposed(products, append([]int{shape.Rank() - 1}, upTo(shape.Rank()-1)...)...), nil
}

// sumProducts multiplies two arrays number by number, and sums their rows.
func sumProducts(result, a, b []float32) {
	for i := 0; i < len(result); i += lanes {
		var sum vector
		for at := i; at < len(a); at += len(result) {
			sum = load(a[at:]).MulAdd(load(b[at:]), sum)
		}
		store(result[i:], sum)
	}
}
