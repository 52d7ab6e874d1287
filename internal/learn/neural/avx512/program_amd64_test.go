//go:build goexperiment.simd && amd64

package avx512

import (
	"math"
	"math/rand/v2"
	"simd/archsimd"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"

	"beamloom/internal/must"
	"beamloom/schema"
)

// Package neural compares whole networks and their gradients with GoMLX's.

func needAVX512(t *testing.T) {
	if !archsimd.X86.AVX512() {
		t.Skip("this CPU has no AVX-512")
	}
}

func runOn(values []float32, dimensions []int, build func(*graph.Node) *graph.Node) []float32 {
	source := Graph{Inputs: [][]int{dimensions}, Build: func(x []*graph.Node) []*graph.Node { return []*graph.Node{build(x[0])} }}
	return must.Get(Compile(source)).Run([][]float32{values}, true)[0]
}

func TestFunctionsFollowTheirDefinitions(t *testing.T) {
	needAVX512(t)
	values := []float32{0, float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1))}
	for x := float32(1e-20); x < 1e20; x *= 1.07 {
		values = append(values, x, -x)
	}
	for name, c := range map[string]struct {
		build func(*graph.Node) *graph.Node
		want  func(float64) float64
	}{
		"exp": {graph.Exp, math.Exp}, "log": {graph.Log, math.Log}, "tanh": {graph.Tanh, math.Tanh},
		"sqrt": {graph.Sqrt, math.Sqrt}, "abs": {graph.Abs, math.Abs},
		"logistic": {graph.Logistic, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
		"relu":     {activation.Relu, func(x float64) float64 { return max(x, 0) }},
		"sign":     {graph.Sign, func(x float64) float64 { return max(-1, min(1, 1e30*x)) }},
	} {
		for i, got := range runOn(values, []int{len(values)}, c.build) {
			want := float32(c.want(float64(values[i])))
			near := !math.IsInf(float64(want), 0) && math.Abs(float64(got-want)) <= 1e-6*math.Abs(float64(want))+1e-37
			if !near && got != want && !(math.IsNaN(float64(got)) && math.IsNaN(float64(want))) {
				t.Errorf("%s(%g) is %g, want %g", name, values[i], got, want)
			}
		}
	}
}

func TestTranspositionsAndSumsOfAnyShape(t *testing.T) {
	needAVX512(t)
	random := schema.Random(1, "shapes")
	for range 200 {
		dimensions, order := make([]int, 3), random.Perm(3)
		for i := range dimensions {
			dimensions[i] = []int{1, 2, 5, 16, 19, 37}[random.IntN(6)]
		}
		values, summed := make([]float32, sizeOf(dimensions)), order[:1+random.IntN(2)]
		turned, turnedSteps := make([]float32, len(values)), stepsOf(pick(dimensions, order))
		sums := make([]float32, len(values)/sizeOf(pick(dimensions, summed)))
		for i := range values {
			values[i] = float32(random.IntN(1000))
			index, inTurned, inSums := []int{i / dimensions[2] / dimensions[1], i / dimensions[2] % dimensions[1], i % dimensions[2]}, 0, 0
			for axis := range index {
				inTurned += index[order[axis]] * turnedSteps[axis]
				if !slices.Contains(summed, axis) {
					inSums = inSums*dimensions[axis] + index[axis]
				}
			}
			turned[inTurned], sums[inSums] = values[i], sums[inSums]+values[i]
		}
		if !slices.Equal(runOn(values, dimensions, func(x *graph.Node) *graph.Node { return graph.TransposeAllAxes(x, order...) }), turned) {
			t.Errorf("%v in the order %v is wrong", dimensions, order)
		}
		if !slices.Equal(runOn(values, dimensions, func(x *graph.Node) *graph.Node { return graph.ReduceSum(x, summed...) }), sums) {
			t.Errorf("the sum of %v over %v is wrong", dimensions, summed)
		}
	}
}

// randomMatrix has small whole numbers, whose sums are exact, in rows or in columns.
func randomMatrix(random *rand.Rand, rows, columns int, share float64) matrix {
	values := make([]float32, rows*columns)
	for i := range values {
		if random.Float64() < share {
			values[i] = float32(random.IntN(19) - 9)
		}
	}
	if random.IntN(2) == 0 {
		return matrix{values, 1, rows}
	}
	return matrix{values, columns, 1}
}

func TestProductsOfAnyShapeDenseAndSparse(t *testing.T) {
	needAVX512(t)
	random, sparse := schema.Random(1, "products"), 0
	var w workspace
	for range 150 {
		size := func() int { return []int{1, 7, 40, 129, 256, 291}[random.IntN(6)] }
		p := product{rows: 1 + random.IntN(60), depth: size(), columns: size(), relu: random.IntN(2) == 0}
		p.a, p.b = randomMatrix(random, p.rows, p.depth, random.Float64()), randomMatrix(random, p.depth, p.columns, 1)
		p.start = matrix{randomMatrix(random, 1, p.columns, 1).values, 0, 1}
		// What follows the result must stay as it is.
		want := slices.Repeat([]float32{7}, p.rows*p.columns+sparseColumns)
		p.result = matrix{slices.Clone(want), p.columns, 1}
		for i := range p.rows * p.columns {
			want[i] = p.start.values[i%p.columns]
			for k := range p.depth {
				want[i] += p.a.from(i/p.columns, k).values[0] * p.b.from(k, i%p.columns).values[0]
			}
			if p.relu {
				want[i] = max(want[i], 0)
			}
		}
		if w.multiplySparse(&p) {
			sparse++
		} else {
			w.multiply(&p)
		}
		if !slices.Equal(p.result.values, want) {
			t.Errorf("%d x %d x %d is wrong", p.rows, p.depth, p.columns)
		}
	}
	if sparse < 5 {
		t.Errorf("only %d products were sparse", sparse)
	}
}
