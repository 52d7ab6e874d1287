package neural

import (
	"math"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
)

func TestAggregationGradientsMatchFiniteDifferences(t *testing.T) {
	const batch, height, width, channels = 2, 4, 6, 3
	for name, layer := range map[string]func(Layers, *Node) *Node{
		"groups of one":   func(l Layers, x *Node) *Node { return l.GroupNormalize(l.In("wide").Linear(x, 16)) },
		"groups of two":   func(l Layers, x *Node) *Node { return l.GroupNormalize(l.In("wide").Linear(x, 64)) },
		"enlarge by two":  func(l Layers, x *Node) *Node { return l.Enlarge(x, 2) },
		"enlarge by four": func(l Layers, x *Node) *Node { return l.Enlarge(x, 4) },
		"tree":            func(l Layers, x *Node) *Node { return l.tree(x, 1, 2, 3, halve(x)) },
		"climb": func(l Layers, x *Node) *Node {
			maps := []*Node{x, halve(x)}
			l.climb(maps)
			return maps[1]
		},
	} {
		t.Run(name, func(t *testing.T) {
			trainer := mustTrainer(t, func(l Layers, features *Node) *Node {
				x := l.In("front").Linear(Columns(features, 0, height, width, channels), channels)
				return l.In("back").Linear(graph.Reshape(layer(l, x), features.Shape().Dim(0), -1), 2)
			}, height*width*channels)
			checkGradients(t, trainer, noise("features", batch*height*width*channels), []float32{1, 0, 0.3, 0.7})
		})
	}
}

func outputsOf(t *testing.T, features []float32, layer func(Layers, *Node) *Node) []float32 {
	t.Helper()
	outputs, err := mustTrainer(t, func(l Layers, features *Node) *Node {
		return graph.Reshape(layer(l, features), features.Shape().Dim(0), -1)
	}, len(features)).network.Logits(features)
	if err != nil {
		t.Fatal(err)
	}
	return outputs
}

func TestEnlargeStartsAsBilinearInterpolation(t *testing.T) {
	got := outputsOf(t, []float32{0, 4, 8, 12}, func(l Layers, x *Node) *Node { return l.Enlarge(Columns(x, 0, 2, 2, 1), 2) })
	for at, want := range map[int]float32{5: 3, 6: 5, 9: 7, 10: 9} {
		if got[at] != want {
			t.Errorf("pixel %d is %g, want %g", at, got[at], want)
		}
	}
}

func TestGroupsAreNormalisedEachOnItsOwn(t *testing.T) {
	const pixels, channels = 3, 64
	features := noise("features", pixels*channels)
	got := outputsOf(t, features, func(l Layers, x *Node) *Node { return l.GroupNormalize(Columns(x, 0, 1, pixels, channels)) })
	group, mean, variance := []int{2, 3, 66, 67, 130, 131}, 0.0, 0.0
	for _, at := range group {
		mean += float64(features[at]) / 6
	}
	for _, at := range group {
		variance += math.Pow(float64(features[at])-mean, 2) / 6
	}
	for _, at := range group {
		if want := (float64(features[at]) - mean) / math.Sqrt(variance); math.Abs(float64(got[at])-want) > 1e-3 {
			t.Errorf("value %d is %g, want %g", at, got[at], want)
		}
	}
}
