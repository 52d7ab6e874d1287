//go:build goexperiment.simd && amd64

package avx512

// The polynomials are taken at 0, ±near, ±far and ∞. The usual 1 and 2 would give several times the rounding error.
const (
	near, far   = 0.625, 1.5
	near2, far2 = near * near, far * far
	// The weights are those of Lagrange's interpolation.
	zeroWeight, nearWeight, farWeight = 1 / (near2 * far2), 1 / (2 * near2 * (near2 - far2)), 1 / (2 * far2 * (far2 - near2))
)

// transform is one of Winograd's matrices.
type transform int

const (
	inputsToPoints  transform = iota // Bᵀ
	pointsToOutputs                  // Aᵀ
	outputsToPoints                  // A
	tapsToPoints                     // G
	pointsToTaps                     // Gᵀ
)

var transformSides = [...][2]int{
	{pointSide, pointSide}, {tileSide, pointSide}, {pointSide, tileSide}, {pointSide, kernelSide}, {kernelSide, pointSide},
}

func (t transform) sides() (to, from int) { return transformSides[t][0], transformSides[t][1] }

// lines are the runs of numbers that a transform mixes. They lie apart by one distance, and the next set by another.
type lines struct {
	values      []float32
	apart, next int
}

// apply transforms some sets of lines, whose width is whole vectors.
func (t transform) apply(toLines, fromLines lines, sets, width int) {
	toSide, fromSide := t.sides()
	s, r := toLines.apart, fromLines.apart
	toFirst := cursorOver(toLines.values, (sets-1)*toLines.next+(toSide-1)*s+width)
	fromFirst := cursorOver(fromLines.values, (sets-1)*fromLines.next+(fromSide-1)*r+width)
	a, a2, a3, b, b2, b3 := splat(near), splat(near2), splat(near2*near), splat(far), splat(far2), splat(far2*far)
	minusA2, minusB2, both, minusSum := splat(-near2), splat(-far2), splat(near2*far2), splat(-near2-far2)
	ofZero, ofA, ofB := splat(zeroWeight), splat(nearWeight), splat(farWeight)
	for set := range sets {
		for i := 0; i < width; i += lanes {
			to, from := toFirst.plus(set*toLines.next+i), fromFirst.plus(set*fromLines.next+i)
			x0, x1, x2 := from.load(0), from.load(r), from.load(2*r)
			switch t {
			case inputsToPoints:
				x3, x4, x5 := from.load(3*r), from.load(4*r), from.load(5*r)
				to.store(0, x0.MulAdd(both, x2.MulAdd(minusSum, x4)))
				to.storePair(s, s, x2.MulAdd(minusB2, x4), x1.MulAdd(minusB2, x3).Mul(a))
				to.storePair(3*s, s, x2.MulAdd(minusA2, x4), x1.MulAdd(minusA2, x3).Mul(b))
				to.store(5*s, x1.MulAdd(both, x3.MulAdd(minusSum, x5)))
			case pointsToOutputs:
				x3, x4, x5 := from.load(3*r), from.load(4*r), from.load(5*r)
				evenA, oddA, evenB, oddB := x1.Add(x2), x1.Sub(x2), x3.Add(x4), x3.Sub(x4)
				to.store(0, x0.Add(evenA).Add(evenB))
				to.store(s, oddA.MulAdd(a, oddB.Mul(b)))
				to.store(2*s, evenA.MulAdd(a2, evenB.Mul(b2)))
				to.store(3*s, oddA.MulAdd(a3, oddB.MulAdd(b3, x5)))
			case outputsToPoints:
				x3 := from.load(3 * r)
				to.store(0, x0)
				to.storePair(s, s, x2.MulAdd(a2, x0), x3.MulAdd(a3, x1.Mul(a)))
				to.storePair(3*s, s, x2.MulAdd(b2, x0), x3.MulAdd(b3, x1.Mul(b)))
				to.store(5*s, x3)
			case tapsToPoints:
				to.store(0, x0.Mul(ofZero))
				to.storePair(s, s, x2.MulAdd(a2, x0).Mul(ofA), x1.Mul(a).Mul(ofA))
				to.storePair(3*s, s, x2.MulAdd(b2, x0).Mul(ofB), x1.Mul(b).Mul(ofB))
				to.store(5*s, x2)
			case pointsToTaps:
				x3, x4, x5 := from.load(3*r), from.load(4*r), from.load(5*r)
				evenA, oddA, evenB, oddB := x1.Add(x2).Mul(ofA), x1.Sub(x2).Mul(ofA), x3.Add(x4).Mul(ofB), x3.Sub(x4).Mul(ofB)
				to.store(0, x0.MulAdd(ofZero, evenA.Add(evenB)))
				to.store(s, oddA.MulAdd(a, oddB.Mul(b)))
				to.store(2*s, evenA.MulAdd(a2, evenB.MulAdd(b2, x5)))
			}
		}
	}
}

// storePair stores a polynomial's values at a point and at its negative, from its even and odd parts.
func (c cursor) storePair(at, apart int, even, odd vector) {
	c.store(at, even.Add(odd))
	c.store(at+apart, even.Sub(odd))
}
