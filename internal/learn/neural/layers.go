package neural

import (
	"fmt"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/nn"
)

// start is the distribution of a weight's first values, which are uniform.
type start struct {
	mean, deviation float64
	// running marks a running mean of something measured in training, which no gradient changes.
	running bool
}

// Layers adds layers to a graph and names their weights.
type Layers struct {
	prefix string
	weight func(name string, start start, dimensions []int) *Node
	// draws gives uniform numbers in the shape of a value. It is nil outside training.
	draws func(like *Node) *Node
	// measured takes each running mean's value in this batch. It is nil outside training.
	measured map[*Node]*Node
}

// In returns the layers of one named part of the network. Each part holds one layer, or further parts.
func (l Layers) In(format string, args ...any) Layers {
	l.prefix += fmt.Sprintf(format, args...) + "."
	return l
}

const linearGain = 0.5

// Linear is a fully connected layer over the last axis.
func (l Layers) Linear(x *Node, outputs int) *Node {
	return l.dense(x, outputs, linearGain, activation.TypeNone)
}

// Dense is Linear followed by a ReLU.
func (l Layers) Dense(x *Node, outputs int) *Node {
	return l.dense(x, outputs, math.Sqrt2, activation.TypeRelu)
}

func (l Layers) dense(x *Node, outputs int, gain float64, after activation.Type) *Node {
	kernel, bias := l.denseWeights(x.Shape().Dim(-1), outputs, gain)
	x = nn.Dense(x, fillLanes(kernel), fillLanes(bias), compute.DenseLayoutInputOutputs, after)
	return firstChannels(x, outputs)
}

func (l Layers) denseWeights(inputs, outputs int, gain float64) (kernel, bias *Node) {
	deviation := gain / math.Sqrt(float64(inputs))
	return l.weight(l.prefix+"kernel", start{deviation: deviation}, []int{inputs, outputs}),
		l.weight(l.prefix+"bias", start{deviation: deviation / 4}, []int{outputs})
}

// fillLanes pads a weight's last axis with zeros to whole vectors. A few outputs left over take longer than all the
// others together. firstChannels drops the results of the padding.
func fillLanes(weight *Node) *Node {
	const lanes = 16
	shape := weight.Shape().Clone()
	channels := &shape.Dimensions[shape.Rank()-1]
	if *channels%lanes == 0 || *channels < lanes/2 {
		return weight
	}
	*channels = lanes - *channels%lanes
	return graph.Concatenate([]*Node{weight, graph.Zeros(weight.Graph(), shape)}, -1)
}

func firstChannels(x *Node, count int) *Node {
	if x.Shape().Dim(-1) == count {
		return x
	}
	return graph.SliceAxis(x, -1, graph.AxisRange(0, count))
}

// Perceptron is a Dense layer of each hidden width and then a Linear one.
func (l Layers) Perceptron(x *Node, outputs int, hidden ...int) *Node {
	for i, width := range hidden {
		x = l.In("hidden%d", i).Dense(x, width)
	}
	return l.In("output").Linear(x, outputs)
}

// Excess is what a value has over one threshold.
func (l Layers) Excess(x *Node) *Node {
	return graph.Sub(x, l.weight(l.prefix+"threshold", start{}, nil))
}

// Normalize is layer normalisation over the last axis (Ba et al. 2016).
func (l Layers) Normalize(x *Node) *Node {
	width := []int{x.Shape().Dim(-1)}
	scale := l.weight(l.prefix+"scale", start{mean: 1}, width)
	offset := l.weight(l.prefix+"offset", start{}, width)
	return nn.LayerNorm(x, []int{x.Rank() - 1}, 1e-5, scale, offset, nil)
}

// Convolution is a 1-D convolution over [batch, length, channels], padded to keep the length, followed
// by a ReLU. It is one matrix product over shifted copies, which keeps the vector lanes full with few channels.
func (l Layers) Convolution(x *Node, width, filters int) *Node {
	if width == 1 {
		return l.Dense(x, filters)
	}
	length := x.Shape().Dim(1)
	margin := graph.Zeros(x.Graph(), shapes.Make(x.DType(), x.Shape().Dim(0), width, x.Shape().Dim(2)))
	padded := graph.Concatenate([]*Node{margin, x, margin}, 1)
	shifted := make([]*Node, width)
	for i := range shifted {
		first := width + i - (width-1)/2
		shifted[i] = graph.SliceAxis(padded, 1, graph.AxisRange(first, first+length))
	}
	return l.Dense(graph.Concatenate(shifted, 2), filters)
}

// Attention is multi-head self-attention (Vaswani et al. 2017) over [batch, tokens, width].
func (l Layers) Attention(x *Node, heads, headWidth int) *Node {
	batch := x.Shape().Dim(0)
	project := func(name string) *Node {
		return graph.Reshape(l.In("%s", name).Linear(x, heads*headWidth), batch, -1, heads, headWidth)
	}
	affinity := graph.Einsum("bqhd,bthd->bhqt", project("query"), project("key"))
	affinity = graph.DivScalar(affinity, math.Sqrt(float64(headWidth)))
	mixed := graph.Einsum("bhqt,bthd->bqhd", graph.Softmax(affinity, -1), project("value"))
	return l.In("output").Linear(graph.Reshape(mixed, batch, -1, heads*headWidth), x.Shape().Dim(-1))
}

// Encoder is a transformer encoder over [batch, tokens, width]: self-attention and a two-layer feed-forward network,
// each normalised at its input and with a residual connection.
func (l Layers) Encoder(x *Node, heads, hidden int) *Node {
	width := x.Shape().Dim(-1)
	x = graph.Add(x, l.In("attention").Attention(l.In("attention_norm").Normalize(x), heads, width/heads))
	return graph.Add(x, l.In("forward").Perceptron(l.In("forward_norm").Normalize(x), width, hidden))
}

// Strongest is the maximum over the tokens of [batch, tokens, width]. Equal winners share the gradient, where
// graph.ReduceMax would give all of it to each.
func Strongest(x *Node) *Node {
	winners := oneUnlessNegative(graph.Sub(x, graph.ReduceAndKeep(x, graph.ReduceMax, 1)))
	return graph.Div(graph.ReduceSum(graph.Mul(x, winners), 1), graph.ReduceSum(winners, 1))
}

// oneUnlessNegative is 0 for a value under -10⁻³⁰. It takes arithmetic, which has vector code where the conversion
// of a comparison has none, and no gradient passes it.
func oneUnlessNegative(x *Node) *Node {
	return graph.StopGradient(graph.MinScalar(activation.Relu(graph.AddScalar(graph.MulScalar(x, 1e30), 1)), 1))
}

// Columns takes a run of columns from flat features and gives it a shape: Columns(x, 2, 8, 4) is [batch, 8, 4].
func Columns(features *Node, first int, dimensions ...int) *Node {
	size := 1
	for _, dimension := range dimensions {
		size *= dimension
	}
	part := graph.SliceAxis(features, 1, graph.AxisRange(first, first+size))
	return graph.Reshape(part, append([]int{features.Shape().Dim(0)}, dimensions...)...)
}
