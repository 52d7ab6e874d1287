//go:build goexperiment.simd && amd64

package avx512

// transform is one of Winograd's matrices, for the points 0, ±1, ±2 and ∞.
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
	two, four, eight, minusFour, minusFive := splat(2), splat(4), splat(8), splat(-4), splat(-5)
	quarter, sixth, minusSixth, twelfth, twentyFourth := splat(1.0/4), splat(1.0/6), splat(-1.0/6), splat(1.0/12), splat(1.0/24)
	for set := range sets {
		for i := 0; i < width; i += lanes {
			to, from := toFirst.plus(set*toLines.next+i), fromFirst.plus(set*fromLines.next+i)
			x0, x1, x2 := from.load(0), from.load(r), from.load(2*r)
			switch t {
			case inputsToPoints:
				x3, x4, x5 := from.load(3*r), from.load(4*r), from.load(5*r)
				even1, odd1, even2, odd2 := x2.MulAdd(minusFour, x4), x1.MulAdd(minusFour, x3), x4.Sub(x2), x3.Sub(x1).Mul(two)
				to.store(0, x0.MulAdd(four, x2.MulAdd(minusFive, x4)))
				to.storePair(s, s, even1, odd1)
				to.storePair(3*s, s, even2, odd2)
				to.store(5*s, x1.MulAdd(four, x3.MulAdd(minusFive, x5)))
			case pointsToOutputs:
				x3, x4, x5 := from.load(3*r), from.load(4*r), from.load(5*r)
				even1, odd1, even2, odd2 := x1.Add(x2), x1.Sub(x2), x3.Add(x4), x3.Sub(x4)
				to.store(0, x0.Add(even1).Add(even2))
				to.store(s, odd2.MulAdd(two, odd1))
				to.store(2*s, even2.MulAdd(four, even1))
				to.store(3*s, odd2.MulAdd(eight, odd1).Add(x5))
			case outputsToPoints:
				x3 := from.load(3 * r)
				to.store(0, x0)
				to.storePair(s, s, x0.Add(x2), x1.Add(x3))
				to.storePair(3*s, s, x2.MulAdd(four, x0), x3.MulAdd(eight, x1.Add(x1)))
				to.store(5*s, x3)
			case tapsToPoints:
				to.store(0, x0.Mul(quarter))
				to.storePair(s, s, x0.Add(x2).Mul(minusSixth), x1.Mul(minusSixth))
				to.storePair(3*s, s, x0.MulAdd(twentyFourth, x2.Mul(sixth)), x1.Mul(twelfth))
				to.store(5*s, x2)
			case pointsToTaps:
				x3, x4, x5 := from.load(3*r), from.load(4*r), from.load(5*r)
				even1, even2 := x1.Add(x2).Mul(minusSixth), x3.Add(x4)
				to.store(0, x0.MulAdd(quarter, even2.MulAdd(twentyFourth, even1)))
				to.store(s, x1.Sub(x2).MulAdd(minusSixth, x3.Sub(x4).Mul(twelfth)))
				to.store(2*s, even2.MulAdd(sixth, even1).Add(x5))
			}
		}
	}
}

// storePair stores a polynomial's values at a point and at its negative, from its even and odd parts.
func (c cursor) storePair(at, apart int, even, odd vector) {
	c.store(at, even.Add(odd))
	c.store(at+apart, even.Sub(odd))
}
