package neural

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
)

// GroupNormalize is group normalisation (Wu and He 2018) over [batch, height, width, channels], in 32 groups or, where
// those do not divide the channels, in 16.
func (l Layers) GroupNormalize(x *Node) *Node {
	const floor = 1e-5
	shape, groups := x.Shape(), 32
	batch, channels := shape.Dim(0), shape.Dim(-1)
	for channels%groups != 0 {
		groups /= 2
	}
	scale := l.weight(l.prefix+"scale", start{mean: 1}, []int{1, 1, channels})
	offset := l.weight(l.prefix+"offset", start{}, []int{1, 1, channels})
	// Each channel is averaged first, so that the passes over the map run along whole vectors.
	groupMean := func(x *Node) *Node {
		means := graph.ReduceAndKeep(graph.Reshape(graph.ReduceMean(x, 1), batch, groups, -1), graph.ReduceMean, 2)
		return graph.Reshape(graph.BroadcastToDims(means, batch, groups, channels/groups), batch, 1, channels)
	}
	x = graph.Reshape(x, batch, -1, channels)
	x = graph.Sub(x, groupMean(x))
	x = graph.Mul(x, graph.Div(scale, graph.Sqrt(graph.AddScalar(groupMean(graph.Square(x)), floor))))
	return graph.ReshapeWithShape(addBias(x, offset), shape)
}

// Enlarge multiplies both sides by an even factor, with a transposed convolution of each channel on its own. Its kernel
// is twice the factor wide, and is learnt as a change to bilinear interpolation.
func (l Layers) Enlarge(x *Node, factor int) *Node {
	g, batch, height, width, channels := x.Graph(), x.Shape().Dim(0), x.Shape().Dim(1), x.Shape().Dim(2), x.Shape().Dim(3)
	size := 2 * factor
	tent := func(tap int) float32 { return float32(1 - math.Abs(float64(tap)+0.5-float64(factor))/float64(factor)) }
	bilinear := make([]float32, size*size)
	for i := range bilinear {
		bilinear[i] = tent(i/size) * tent(i%size)
	}
	kernel := l.weight(l.prefix+"kernel", start{}, []int{size, size, channels})
	kernel = graph.Add(kernel, graph.Reshape(graph.Const(g, bilinear), size, size, 1))

	// Each quarter of the kernel tiles the result once, shifted by half a pixel of the input.
	x = graph.Reshape(x, batch*height, 1, width, 1, channels)
	var sum *Node
	for quarter := range 4 {
		top, left := quarter/2*factor, quarter%2*factor
		taps := graph.Slice(kernel, graph.AxisRange(top, top+factor), graph.AxisRange(left, left+factor), graph.AxisRange())
		tiles := graph.Mul(x, graph.Reshape(taps, 1, factor, 1, factor, channels))
		tiles = graph.Pad(graph.Reshape(tiles, batch, height*factor, width*factor, channels), graph.ScalarZero(g, x.DType()),
			graph.PadAxis{}, graph.PadAxis{Start: top, End: factor - top}, graph.PadAxis{Start: left, End: factor - left})
		if sum != nil {
			tiles = graph.Add(sum, tiles)
		}
		sum = tiles
	}
	inner := func(side int) graph.SliceAxisSpec { return graph.AxisRange(factor/2, factor/2+side*factor) }
	return graph.Slice(sum, graph.AxisRange(), inner(height), inner(width), graph.AxisRange())
}

func (l Layers) normalFilter(x *Node, size, stride, filters int) *Node {
	return l.GroupNormalize(l.Filter(x, size, stride, filters))
}

// NormalConvolution is a 3 x 3 convolution with a bias, followed by group normalisation and a ReLU.
func (l Layers) NormalConvolution(x *Node, filters int) *Node {
	return activation.Relu(l.GroupNormalize(l.BiasedFilter(x, 3, 1, filters)))
}

func (l Layers) basicBlock(x, shortcut *Node, stride, filters int) *Node {
	x = activation.Relu(l.In("first").normalFilter(x, 3, stride, filters))
	return activation.Relu(graph.Add(shortcut, l.In("second").normalFilter(x, 3, 1, filters)))
}

func halve(x *Node) *Node { return Pool(Pool(x, 1), 2) }

// tree is a binary tree of residual blocks. The root of its last pair also takes in the earlier results.
func (l Layers) tree(x *Node, depth, stride, filters int, earlier ...*Node) *Node {
	if depth > 1 {
		x = l.In("left").tree(x, depth-1, stride, filters)
		return l.In("right").tree(x, depth-1, 1, filters, append(earlier, x)...)
	}
	shortcut := x
	if stride == 2 {
		shortcut = l.In("shortcut").normalFilter(halve(x), 1, 1, filters)
	}
	left := l.In("left").basicBlock(x, shortcut, stride, filters)
	right := l.In("right").basicBlock(left, left, 1, filters)
	joined := graph.Concatenate(append([]*Node{right, left}, earlier...), 3)
	return activation.Relu(l.In("root").normalFilter(joined, 1, 1, filters))
}

// climb brings each map but the first to the first's size and channels, and merges the one before into it.
func (l Layers) climb(maps []*Node) {
	width, channels := maps[0].Shape().Dim(2), maps[0].Shape().Dim(3)
	for i := 1; i < len(maps); i++ {
		x := l.In("project%d", i).NormalConvolution(maps[i], channels)
		x = l.In("enlarge%d", i).Enlarge(x, width/x.Shape().Dim(2))
		maps[i] = l.In("merge%d", i).NormalConvolution(graph.Add(x, maps[i-1]), channels)
	}
}

// DLA34 is deep layer aggregation (Yu et al. 2018) as SMOKE lays it out, with plain convolutions where SMOKE has
// deformable ones. It maps pictures whose sides divide by 32 to a quarter of their size, with 64 channels.
func (l Layers) DLA34(x *Node) *Node {
	const narrowest = 16
	x = activation.Relu(l.In("base").normalFilter(x, 7, 1, narrowest))
	x = activation.Relu(l.In("level0").normalFilter(x, 3, 1, narrowest))
	x = activation.Relu(l.In("level1").normalFilter(x, 3, 2, 2*narrowest))
	maps := []*Node{l.In("level2").tree(x, 1, 2, 4*narrowest)}
	for i, depth := range []int{2, 2, 1} {
		maps = append(maps, l.In("level%d", 3+i).tree(maps[i], depth, 2, 8*narrowest<<i, halve(maps[i])))
	}
	summits := make([]*Node, len(maps)-1)
	for first := len(summits) - 1; first >= 0; first-- {
		l.In("climb%d", first).climb(maps[first:])
		summits[first] = maps[len(maps)-1]
	}
	l.In("summits").climb(summits)
	return summits[len(summits)-1]
}
