//go:build goexperiment.simd && amd64

package neural

import (
	"math"
	"simd/archsimd"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"

	"beamloom/internal/must"
)

func needAVX512(t *testing.T) {
	if !archsimd.X86.AVX512() {
		t.Skip("this CPU has no AVX-512")
	}
}

// checkSmall compares the mean of the shares' results with GoMLX's.
func checkSmall(t *testing.T, p *program, batches [][]float32, wantShares int) {
	t.Helper()
	shares := p.runSmall(batches)
	if len(shares) != wantShares {
		t.Fatalf("%d shares, want %d", len(shares), wantShares)
	}
	for i, tensor := range must.Get(p.onCPU(batches)) {
		var length, miss float64
		for j, want := range valuesOf(tensor) {
			got := 0.0
			for _, results := range shares {
				got += float64(results[i][j]) / float64(len(shares))
			}
			length, miss = math.Hypot(length, float64(want)), math.Hypot(miss, got-float64(want))
		}
		if !(miss <= 2e-5*length+1e-6) {
			t.Errorf("%s is off by %.2g in %.2g", p.resultName(i), miss, length)
		}
	}
}

func TestSmallProgramsAgreeWithGoMLX(t *testing.T) {
	needAVX512(t)
	const classes = 19
	picture := func(size, stride, filters int) func(Layers, *Node) *Node {
		return func(l Layers, x *Node) *Node { return l.Filter(x, size, stride, filters) }
	}
	// Most of what is left after this ReLU is zero.
	rare := func(x *Node) *Node { return activation.Relu(graph.AddScalar(x, -0.4)) }
	for name, c := range map[string]struct {
		rows       int
		dimensions []int
		layer      func(Layers, *Node) *Node
	}{
		"perceptron": {14, []int{3, 5}, func(l Layers, x *Node) *Node { return l.Perceptron(x, 1, 7, 33, 50, 100) }},
		"deep":       {100, []int{300}, func(l Layers, x *Node) *Node { return l.Perceptron(x, 70, 256, 512) }},
		"sparse": {260, []int{9}, func(l Layers, x *Node) *Node {
			return rare(l.In("b").Dense(rare(l.In("a").Linear(x, 200)), 300))
		}},
		"two tokens":  {36, []int{2, 32}, func(l Layers, x *Node) *Node { return l.Encoder(x, 2, 9) }},
		"five tokens": {6, []int{5, 6}, func(l Layers, x *Node) *Node { return l.Encoder(x, 2, 9) }},
		"strongest":   {6, []int{5, 6}, func(l Layers, x *Node) *Node { return Strongest(l.Linear(x, 37)) }},
		"recurrent":   {6, []int{5, 8}, func(l Layers, x *Node) *Node { return l.Recur(x, 6) }},
		"convolution": {4, []int{9, 3}, func(l Layers, x *Node) *Node { return l.Convolution(x, 4, 6) }},
		"dropout":     {4, []int{21}, func(l Layers, x *Node) *Node { return l.Dropout(x, 0.3) }},
		"normalize":   {4, []int{3, 40}, func(l Layers, x *Node) *Node { return l.Normalize(x) }},
		"groups":      {2, []int{4, 6, 32}, func(l Layers, x *Node) *Node { return l.In("up").Enlarge(l.GroupNormalize(x), 2) }},

		"Winograd":             {4, []int{16, 40, 32}, picture(3, 1, 16)},
		"Winograd, part tiles": {6, []int{5, 10, 16}, picture(3, 1, 96)},
		"stride":               {2, []int{8, 7, 16}, picture(3, 2, 32)},
		"wide kernel":          {2, []int{5, 9, 16}, picture(5, 1, 16)},
		"one tap":              {2, []int{5, 6, 32}, picture(1, 2, 16)},
	} {
		t.Run(name, func(t *testing.T) {
			inputs := 1
			for _, dimension := range c.dimensions {
				inputs *= dimension
			}
			// The layer in front asks for the gradient with respect to the input too.
			trainer := mustTrainer(t, func(l Layers, features *Node) *Node {
				x := l.In("front").Linear(Columns(features, 0, c.dimensions...), c.dimensions[len(c.dimensions)-1])
				return l.In("back").Linear(graph.Reshape(c.layer(l, x), features.Shape().Dim(0), -1), classes)
			}, inputs)
			trainer.network.card, trainer.network.Cores = nil, 2
			features, targets := noise("features", c.rows*inputs), make([]float32, c.rows*classes)
			for row := range c.rows {
				targets[row*classes+row%classes] = 1
			}
			// The second round meets used arrays and new weights.
			for step := 1; step <= 2; step++ {
				checkSmall(t, trainer.gradients, trainer.batches(features, targets, step), 2)
				checkSmall(t, trainer.network.forward, [][]float32{features}, 1)
				must.Get(trainer.Step(features, targets, step, 1e-4))
			}
		})
	}
}

func TestSharingABatchChangesNoStep(t *testing.T) {
	needAVX512(t)
	const rows, inputs, classes = 12, 40, 3
	features, targets := noise("features", rows*inputs), slices.Repeat([]float32{1, 0, 0, 0, 0, 1}, rows/2)
	fit := func(cores int) []float32 {
		trainer := mustTrainer(t, func(l Layers, x *Node) *Node { return l.Perceptron(x, classes, 70) }, inputs)
		trainer.network.card, trainer.network.Cores, trainer.Adadelta = nil, cores, true
		reader, loss := must.Get(trainer.network.Reader()), 0.0
		must.Get(reader.Logits(features))
		for step := 1; step <= 5; step++ {
			loss = must.Get(trainer.Step(features, targets, step, 1))
		}
		logits := must.Get(trainer.network.Logits(features))
		if !slices.Equal(must.Get(reader.Logits(features)), logits) {
			t.Error("a reader does not follow the weights")
		}
		return append(logits, float32(loss))
	}
	alone := fit(1)
	for i, shared := range fit(5) {
		if !(math.Abs(float64(shared-alone[i])) < 1e-4) {
			t.Fatalf("number %d is %g, and %g on one core", i, shared, alone[i])
		}
	}
}

func TestOtherOperationsAreLeftToGoMLX(t *testing.T) {
	network := must.Get(New(func(l Layers, x *Node) *Node { return l.Linear(graph.Sin(x), 2) }, 3, 1))
	features := noise("features", 6)
	if network.forward.runSmall([][]float32{features}) != nil || len(must.Get(network.Logits(features))) != 4 {
		t.Error("a network with a sine does not fall back")
	}
}
