package neural

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
)

// StripConvolution is a padded 3 x 3 convolution over a long and narrow picture [batch, length, width, channels],
// followed by a ReLU. Each stride, 1 or 2, must divide its side.
//
// With a handful of channels, a matrix product for each pixel leaves the vector lanes empty. So the kernel is spread
// into bands that take a whole row as the channels of one tap, which is more arithmetic and several times quicker.
func (l Layers) StripConvolution(x *Node, filters, alongStride, acrossStride int) *Node {
	const size = 3
	g, batch, length, width, channels := x.Graph(), x.Shape().Dim(0), x.Shape().Dim(1), x.Shape().Dim(2), x.Shape().Dim(3)
	deviation := math.Sqrt(2 / float64(size*size*channels))
	kernel := l.weight(l.prefix+"kernel", start{deviation: deviation}, []int{size, size, channels, filters})
	bias := l.weight(l.prefix+"bias", start{mean: 0.05}, []int{1, filters})

	narrowed := width / acrossStride
	band := make([]float32, size*width*narrowed)
	for out := range narrowed {
		for tap := range size {
			if in := out*acrossStride + tap - 1; in >= 0 && in < width {
				band[(tap*width+in)*narrowed+out] = 1
			}
		}
	}
	spread := graph.Einsum("atcf,tio->aiocf", kernel, graph.Reshape(graph.Const(g, band), size, width, narrowed))
	spread = graph.Reshape(graph.TransposeAllAxes(spread, 0, 1, 3, 2, 4), 1, size, width*channels, narrowed*filters)
	biases := graph.Reshape(graph.BroadcastToDims(bias, narrowed, filters), -1)

	x = graph.Convolve(graph.Reshape(x, batch, 1, length, -1), fillLanes(spread)).StridePerAxis(1, alongStride).
		PaddingPerDim([][2]int{{0, 0}, {1, 2 - alongStride}}).Done()
	x = firstChannels(activation.Relu(addBias(x, fillLanes(biases))), narrowed*filters)
	return graph.Reshape(x, batch, length/alongStride, narrowed, filters)
}
