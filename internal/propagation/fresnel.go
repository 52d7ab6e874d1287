package propagation

import (
	"math"
	"math/cmplx"

	"beamloom/schema"
)

// The integrals here take an edge's depth: √(k·δ), where δ is the detour that a ray makes to touch the edge. It is 0 on
// a shadow boundary, and 1.8 at the rim of the first Fresnel zone.

// transition is F(x) = 2j·√x·exp(jx)·∫ exp(-jτ²) dτ from √x to infinity, for x ≥ 0, to about eight digits.
func transition(x float64) complex128 {
	if x > 9 {
		// Laplace's continued fraction for erfc (Abramowitz and Stegun 7.1.14), kept as a ratio to spare divisions.
		z := complex(0, -0.5/x)
		above, below := complex(1, 0), complex(1, 0)
		for m := 4 + int(180/x); m > 0; m-- {
			above, below = above+complex(float64(m), 0)*z*below, above
		}
		return below / above
	}
	var sum complex128
	for m, term := 0, complex(1, 0); schema.Power(term) > 1e-24; m++ {
		sum += term * complex(1/float64(2*m+1), 0)
		term *= complex(0, -x/float64(m+1))
	}
	root := math.Sqrt(x)
	return cmplx.Rect(2*root, x+math.Pi/2) * (cmplx.Rect(math.SqrtPi/2, -math.Pi/4) - complex(root, 0)*sum)
}

const eighthTurn = complex(math.Sqrt2/2, math.Sqrt2/2)

func scaled(z complex128, factor float64) complex128 { return complex(real(z)*factor, imag(z)*factor) }

// pastOneEdge is the field at this depth in a knife edge's shadow, relative to a free wave along the bent ray:
// √(j/π)·∫ exp(-j(x² + 2·depth·x)) dx over x > 0.
//
// It is a Taylor series about the nearest depth in a table. The integral obeys f' = 2j·depth·f - √(j/π), which gives each
// derivative from the two before.
func pastOneEdge(depth float64) complex128 {
	if !(depth < edgeSteps/stepsPerDepth) {
		// F(x) = 1 + j/2x - 3/4x² - 15j/8x³ + 105/16x⁴ - …
		perDepth := 1 / depth
		y := perDepth * perDepth / 2
		return scaled(complex(1-y*y*(3-105*y*y), y*(1-15*y*y))*cmplx.Conj(eighthTurn), perDepth/(2*math.SqrtPi))
	}
	step := int(depth*stepsPerDepth + 0.5)
	rest, terms := depth-float64(step)/stepsPerDepth, &edgeSeries[step]
	return terms[0] + scaled(terms[1]+scaled(terms[2]+scaled(terms[3]+scaled(terms[4], rest), rest), rest), rest)
}

const edgeSteps, stepsPerDepth = 96, 12.0

var edgeSeries = func() (series [edgeSteps + 1][5]complex128) {
	for step := range series {
		depth, terms := float64(step)/stepsPerDepth, &series[step]
		terms[0] = 0.5
		if step > 0 {
			terms[0] = scaled(transition(depth*depth)*cmplx.Conj(eighthTurn), 1/(2*math.SqrtPi*depth))
		}
		terms[1] = complex(0, 2*depth)*terms[0] - scaled(eighthTurn, 1/math.SqrtPi)
		for n := 2; n < len(terms); n++ {
			terms[n] = complex(0, 2/float64(n)) * (scaled(terms[n-1], depth) + terms[n-2])
		}
	}
	return series
}()

// mostPastOneEdge bounds the size of pastOneEdge.
func mostPastOneEdge(depth float64) float64 { return 1 / (2 * max(1, math.SqrtPi*depth)) }

// edgePair gives the field past two knife edges in a row. It is the Fresnel integral over the openings x, y > 0 beside
// both (Millington et al. 1962),
//
//	Ψ = (j/π)·√(1-w²)·∬ exp(-j(x² + y² - 2wxy + 2√(1-w²)·(ax + by))) dx dy,
//
// where a and b are each edge's depth as if it stood alone on the whole path. The coupling w is 0 for edges that are far
// apart, which makes Ψ the product of two single edges, and 1 where they merge into one. It is negative if the openings
// lie on opposite sides. Ψ(0, b, w) + Ψ(0, b, -w) is the field of the second edge alone, so a doubly diffracted ray
// makes up for the jump of a singly diffracted one.
type edgePair struct {
	coupling, apart float64 // |w| and √(1-w²)
}

func pairWith(coupling float64) edgePair {
	coupling = min(math.Abs(coupling), 1-1e-12)
	return edgePair{coupling, math.Sqrt(1 - coupling*coupling)}
}

// pairedEdge is one edge of a pair, with what can be worked out without the other.
type pairedEdge struct {
	depth float64
	// near is the depth between the edge's two neighbours, and tail is exp(j·near²)·∫ exp(-jτ²) dτ from near on.
	near float64
	tail complex128
}

func (p edgePair) edge(depth float64) pairedEdge {
	near := depth * p.apart
	return pairedEdge{depth, near, scaled(pastOneEdge(near)*cmplx.Conj(eighthTurn), math.SqrtPi)}
}

// field is Ψ to about five digits. The sign of w is side's.
func (p edgePair) field(a, b *pairedEdge, side float64) complex128 {
	// In coordinates that make the phase round, the openings are a sector. Its tip lies at a distance R from the
	// straight ray, and that distance has the parts near and along for each of its two sides.
	w := math.Copysign(p.coupling, side)
	alongA, alongB := b.depth+w*a.depth, a.depth+w*b.depth
	r2 := a.near*a.near + alongA*alongA
	if r2 > 11 {
		return sides(a, b, alongA, alongB, r2)
	}
	// Ψ = ∫ (1 - F(R²cos²φ)) dφ/2π over the sector. Term m of F's power series needs the integral of (R·cos φ)^m,
	// which follows from that for m-2.
	older, old := math.Pi/2+math.Asin(w), alongA+alongB
	olderFactor, oldFactor, turn := 1.0, math.SqrtPi, -eighthTurn
	sum := complex(older, 0) + scaled(turn, oldFactor*old)
	for m := 2.0; math.Abs(oldFactor*old)+math.Abs(olderFactor*older) > 1e-7; m++ {
		alongA, alongB, turn = alongA*a.near, alongB*b.near, -turn*eighthTurn
		older, old = old, (alongA+alongB+(m-1)*r2*older)*(1/m)
		olderFactor, oldFactor = oldFactor, olderFactor*(2/(m-1))
		sum += scaled(turn, oldFactor*old)
	}
	return scaled(sum, 1/(2*math.Pi))
}

// sides sums, for both edges, the generalised Fresnel integral (along/2π)·∫ exp(-jp)/(R² + p) dτ from near on, where
// p = τ² - near², by its asymptotic series in p/R². Integrating by parts gives each term from the two before.
func sides(a, b *pairedEdge, alongA, alongB, r2 float64) complex128 {
	perR2 := 1 / r2
	next := func(x2, n float64, before, term complex128) (complex128, complex128) {
		z := complex(2*n+1, -2*x2)*term + before
		return scaled(term, -2*(n+1)*x2*perR2), scaled(complex(-imag(z), real(z)), perR2/2)
	}
	beforeA, termA := complex(alongA*a.near, 0), scaled(a.tail, alongA)
	beforeB, termB := complex(alongB*b.near, 0), scaled(b.tail, alongB)
	sum := termA + termB
	for n, left := 0.0, perR2; n+1 < r2 && left > 1e-5; n++ {
		beforeA, termA = next(a.near*a.near, n, beforeA, termA)
		beforeB, termB = next(b.near*b.near, n, beforeB, termB)
		sum, left = sum+termA+termB, left*(n+2)*perR2
	}
	return scaled(sum, perR2/(2*math.Pi))
}
