package neural

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
)

// Filter is a 2-D convolution of an odd size over [batch, height, width, channels], without bias or activation. It is
// padded so that each side becomes the side over the stride, rounded up.
func (l Layers) Filter(x *Node, size, stride, filters int) *Node {
	return filter(x, l.filterKernel(size, x.Shape().Dim(-1), filters), stride)
}

func (l Layers) filterKernel(size, channels, filters int) *Node {
	deviation := math.Sqrt(1 / float64(size*size*channels))
	return l.weight(l.prefix+"kernel", start{deviation: deviation}, []int{size, size, channels, filters})
}

func filter(x, kernel *Node, stride int) *Node {
	margin := kernel.Shape().Dim(0) / 2
	return graph.Convolve(x, kernel).Strides(stride).PaddingPerDim([][2]int{{margin, margin}, {margin, margin}}).Done()
}

// BiasedFilter is Filter with a bias.
func (l Layers) BiasedFilter(x *Node, size, stride, filters int) *Node {
	if size == 1 && stride == 1 {
		return l.Linear(x, filters)
	}
	return addBias(l.Filter(x, size, stride, filters), l.weight(l.prefix+"bias", start{}, []int{1, 1, 1, filters}))
}

// addBias works on a matrix, since the sum that is its gradient has no vector code once an axis has the size 1.
func addBias(x, bias *Node) *Node {
	return graph.ReshapeWithShape(graph.Add(graph.Reshape(x, -1, bias.Shape().Size()), graph.Reshape(bias, 1, -1)), x.Shape())
}

// Shrink takes the greatest value in each window of an odd size, at every second row and column.
func Shrink(x *Node, size int) *Node {
	margin := [2]int{size / 2, size / 2}
	return graph.MaxPool(x).Window(size).Strides(2).PaddingPerDim([][2]int{margin, margin}).Done()
}

// Patches is a convolution whose size and stride are the same, and divide both sides. Each row of a patch lies
// together in memory, so it serves as the channels of one tap, and nothing is copied.
func (l Layers) Patches(x *Node, size, filters int) *Node {
	batch, height, width := x.Shape().Dim(0), x.Shape().Dim(1)/size, x.Shape().Dim(2)/size
	kernel, bias := l.denseWeights(size*size*x.Shape().Dim(3), filters, linearGain)
	kernel = fillLanes(graph.Reshape(kernel, size, 1, -1, filters))
	// GoMLX gives the input a wrong gradient under an even kernel, so that gets one more tap, which meets only padding.
	spare := 1 - size%2
	kernel = graph.Pad(kernel, graph.ScalarZero(x.Graph(), x.DType()), graph.PadAxis{End: spare})
	x = graph.Reshape(x, batch*height, size, width, -1)
	x = graph.Convolve(x, kernel).PaddingPerDim([][2]int{{0, spare}, {0, 0}}).Done()
	return graph.Reshape(addBias(firstChannels(x, filters), bias), batch, height, width, filters)
}

// Stage is a run of residual blocks whose outputs have four times Filters channels.
type Stage struct{ Filters, Blocks int }

// ResNet is the body of a pre-activation residual network (He et al. 2016), laid out as Keras's ResNetV2 is: the last
// block of each stage but the last halves both sides.
func (l Layers) ResNet(x *Node, stages []Stage) *Node {
	for s, stage := range stages {
		for b := range stage.Blocks {
			block, shortcut, stride := l.In("stage%d.block%d", s, b), x, 1
			if b == stage.Blocks-1 && s < len(stages)-1 {
				stride = 2
			}
			x = block.In("norm0").Activate(x)
			if b == 0 {
				shortcut = block.In("shortcut").BiasedFilter(x, 1, stride, 4*stage.Filters)
			} else if stride == 2 {
				shortcut = Shrink(shortcut, 1)
			}
			x = block.In("norm1").Activate(block.In("narrow").Filter(x, 1, 1, stage.Filters))
			x = block.In("norm2").Activate(block.In("filter").Filter(x, 3, stride, stage.Filters))
			x = graph.Add(shortcut, block.In("widen").BiasedFilter(x, 1, 1, 4*stage.Filters))
		}
	}
	return l.In("norm").Activate(x)
}
