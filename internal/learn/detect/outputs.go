package detect

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"beamloom/internal/learn/neural"
	"beamloom/schema"
)

// Both networks give these outputs, one for each cell of its map and the other for each box. A logit for each kind of
// vehicle follows them. Targets have the same layout, with a weight in place of the first spread.
const (
	heatAt    = 0  // the logit of there being a vehicle
	placeAt   = 1  // two numbers, which each network defines for itself
	spreadAt  = 3  // the logarithms of their expected errors
	groundAt  = 5  // the height of the wheels, standardised
	sizeAt    = 6  // length, width and height, standardised within the kind
	axisAt    = 9  // cosine and sine of twice the yaw, which front and back share
	headingAt = 11 // cosine and sine of the yaw
	kindsAt   = 13

	weightAt = spreadAt
)

const (
	// leastSpread keeps the easy vehicles from taking all of the gradient.
	leastSpread = 0.03
	// emptyLogit is where the heat starts, since most cells are empty.
	emptyLogit = -3
	// logitBound keeps subnormal numbers, which the CPU multiplies very slowly, out of the gradients.
	logitBound = 12
	// axisGain sharpens the loss on the axis, of which a degree matters.
	axisGain = 3
)

// encode writes the targets that both networks share, which are all but the heat, the place and the weight.
func (f *Fleet) encode(box *schema.Box, yawRad float64, targets []float32) {
	kind := f.kindOf(box)
	targets[groundAt] = f.Ground.standardise(groundM(box))
	for i, lengthM := range box.SizeM.Array() {
		targets[sizeAt+i] = f.Kinds[kind].Size[i].standardise(lengthM)
	}
	sin, cos := math.Sincos(yawRad)
	targets[axisAt], targets[axisAt+1] = float32(cos*cos-sin*sin), float32(2*sin*cos)
	targets[headingAt], targets[headingAt+1] = float32(cos), float32(sin)
	clear(targets[kindsAt:])
	targets[kindsAt+kind] = 1
}

// guess is a vehicle as a network sees it.
type guess struct {
	schema.Box
	kind  int
	score float64
	// spreadM is the expected error of the position, along and across the vehicle.
	spreadM [2]float64
}

// decode is the inverse of encode. The caller places the box over the ground, and turns the spreads into metres.
func (f *Fleet) decode(outputs []float32) guess {
	logits := outputs[kindsAt:]
	g := guess{kind: slices.Index(logits, slices.Max(logits)), score: heatOf(outputs[heatAt])}
	g.kind = max(g.kind, 0) // weights that are not numbers have no greatest logit
	kind := &f.Kinds[g.kind]
	length := func(i int) float64 { return max(kind.Size[i].restore(outputs[sizeAt+i]), 0.1) }
	g.Type, g.SizeM = kind.Name, schema.V(length(0), length(1), length(2))
	g.CenterM.Z = f.Ground.restore(outputs[groundAt]) + g.SizeM.Z/2
	g.YawRad = math.Atan2(float64(outputs[axisAt+1]), float64(outputs[axisAt])) / 2
	if sin, cos := math.Sincos(g.YawRad); cos*float64(outputs[headingAt])+sin*float64(outputs[headingAt+1]) < 0 {
		g.YawRad = wrap(g.YawRad + math.Pi)
	}
	for i := range g.spreadM {
		g.spreadM[i] = leastSpread + math.Exp(bounded(float64(outputs[spreadAt+i])))
	}
	return g
}

func bounded(logit float64) float64 { return logitBound * math.Tanh(logit/logitBound) }

func heatOf(output float32) float64 { return 1 / (1 + math.Exp(-bounded(float64(output)+emptyLogit))) }

// loss is the mean over a batch's rows. The heat has a focal loss for soft targets (Li et al. 2020), the place the
// likelihood of a Laplace distribution, and the other lengths and angles their absolute errors.
func (f *Fleet) loss(outputs, targets *neural.Node) *neural.Node {
	rows := targets.Shape().Dim(0)
	// With each quantity in a row of its own, slices and their gradients are plain copies.
	byQuantity := func(x *neural.Node) func(first, end int) *neural.Node {
		x = graph.Transpose(graph.Reshape(x, -1, f.outputs()), 0, 1)
		return func(first, end int) *neural.Node { return graph.SliceAxis(x, 0, graph.AxisRange(first, end)) }
	}
	given, wanted := byQuantity(outputs), byQuantity(targets)
	bound := func(x *neural.Node) *neural.Node {
		return graph.MulScalar(graph.Tanh(graph.MulScalar(x, 1.0/logitBound)), logitBound)
	}
	surprise := func(logits, truth *neural.Node) *neural.Node {
		return graph.Sub(graph.Log(graph.OnePlus(graph.Exp(logits))), graph.Mul(logits, truth))
	}
	miss := func(first, end int) *neural.Node { return graph.Abs(graph.Sub(given(first, end), wanted(first, end))) }

	logits, heat := bound(graph.AddScalar(given(heatAt, placeAt), emptyLogit)), wanted(heatAt, placeAt)
	focal := graph.Mul(graph.Square(graph.Sub(graph.Sigmoid(logits), heat)), surprise(logits, heat))
	sum := graph.MulScalar(graph.ReduceAllSum(focal), 3)

	spread := graph.AddScalar(graph.Exp(bound(given(spreadAt, groundAt))), leastSpread)
	place := graph.Add(graph.Div(miss(placeAt, spreadAt), spread), graph.Log(graph.MulScalar(spread, 1/leastSpread)))
	for _, term := range []struct {
		losses *neural.Node
		weight float64
	}{
		{place, 0.6}, {miss(groundAt, axisAt), 0.2}, {miss(axisAt, axisAt+1), 0.3}, {miss(axisAt+1, headingAt), axisGain},
		{miss(headingAt, kindsAt), 0.2}, {surprise(bound(given(kindsAt, f.outputs())), wanted(kindsAt, f.outputs())), 0.7},
	} {
		weighted := graph.ReduceAllSum(graph.Mul(term.losses, wanted(weightAt, weightAt+1)))
		sum = graph.Add(sum, graph.MulScalar(weighted, term.weight))
	}
	return graph.DivScalar(sum, float64(rows))
}
