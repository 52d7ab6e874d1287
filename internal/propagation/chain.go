package propagation

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/integrate/quad"
)

// Coupling each edge only to its neighbours (bends.go) takes too much from a ray that grazes many, as over a row of equal roofs.
// For those the Fresnel integral over all the openings is summed, one edge after the other.
//
// Along the path of steepest descent, the integral of fresnel.go is a mean over real numbers t, one for each edge:
//
//	Ψ = E[ ∏ exp(-2√j·depth·t), or 0 where t < 0 ],
//
// where each t is normal with the variance 1/2, and depends on the one before with their coupling w as the correlation. So the
// field at some nodes t beside one edge gives that at the nodes beside the next. Each term of a wedge has nodes of its own.

const (
	leastChainedEdges = 4
	// Edges that are more closely coupled than this would need too many nodes, and act as one anyway.
	closestChained = 0.97
	loosestChained = 0.1
	nodesPerTerm   = 16
)

var chainNodes, chainWeights = func() (nodes, weights [nodesPerTerm]float64) {
	quad.Legendre{}.FixedLocations(nodes[:], weights[:], 0, 1)
	return nodes, weights
}()

// opening holds the field beside an edge, for each term and then each node, with the nodes' weights.
type opening struct {
	places [4][nodesPerTerm]float64
	fields [4][nodesPerTerm]phasor
}

// isChained reports whether enough edges in a row are coupled, and none too closely.
func (s *search) isChained(r *route) bool {
	if len(r.bends) < leastChainedEdges {
		return false
	}
	run, longest := 1, 1
	for i := 1; i < len(r.bends); i++ {
		coupling := math.Abs(s.coupling(r, i))
		if coupling > closestChained {
			return false
		}
		run++
		if coupling < loosestChained {
			run = 1
		}
		longest = max(longest, run)
	}
	return longest >= leastChainedEdges
}

// chainedAmplitude is bentAmplitude for a chained route.
func (s *search) chainedAmplitude(r *route) complex128 {
	var last, next opening
	// Before the first edge, one node that nothing is coupled to stands for the source.
	last.fields[0][0], _ = s.carry(r, r.stops[:r.bends[0].stop])
	coupling, sides := 0.0, [4]float64{}
	for i := range r.bends {
		b := &r.bends[i]
		for q := range b.terms {
			next.gather(q, &b.terms[q], &last, &sides, coupling)
		}
		// What the edge and the faces after it do to a field is linear, so it is worked out for its two parts only.
		soft, hard := edgeAxes(b.wedge, b.in)
		ofSoft, ofHard := [4]phasor{{re: soft}, {re: soft}, {re: soft}, {re: soft}}, [4]phasor{{re: hard}, {re: hard}, {re: hard}, {re: hard}}
		s.passOn(r, i, &ofSoft)
		s.passOn(r, i, &ofHard)
		for q, t := range b.terms {
			for n, e := range &next.fields[q] {
				next.fields[q][n] = ofSoft[q].times(e.along(soft)).plus(ofHard[q].times(e.along(hard)))
			}
			sides[q] = t.shadow * toSign[q]
		}
		last = next
		if i+1 < len(r.bends) {
			coupling = s.coupling(r, i+1)
		}
	}
	var sum phasor
	for q := range last.fields {
		for _, e := range &last.fields[q] {
			sum = sum.plus(e)
		}
	}
	return s.antennas[fromRx].receive(sum, r.stops[len(r.stops)-1].onward) * s.travel(r.lengthM)
}

// negligibleDecay is the exponent beyond which a node adds nothing.
const negligibleDecay = 12

// gather sets term number q's nodes from the opening before, whose terms lie on these sides of the ray.
func (o *opening) gather(q int, t *term, last *opening, sides *[4]float64, coupling float64) {
	const widest = 3
	extent, perVariance := min(widest, negligibleDecay/(math.Sqrt2*t.depth)), 1/(1-coupling*coupling)
	var pulls [4]float64
	for p, side := range sides {
		pulls[p] = coupling * side * t.shadow * fromSign[q]
	}
	for n, node := range &chainNodes {
		o.places[q][n] = node * extent
	}
	blur(&o.fields[q], &o.places[q], last, &pulls, perVariance)
	for n, place := range &o.places[q] {
		weight := t.weight * chainWeights[n] * extent * math.Sqrt(perVariance/math.Pi)
		o.fields[q][n] = o.fields[q][n].times(scaled(cmplx.Exp(scaled(eighthTurn, -2*t.depth*place)), weight))
	}
}

// blur has a vector twin.
var blur = blurPortable

// blurPortable sums at each place the fields of all nodes, each times a Gaussian about its own place times its term's pull.
func blurPortable(sums *[nodesPerTerm]phasor, places *[nodesPerTerm]float64, last *opening, pulls *[4]float64, perVariance float64) {
	for n, place := range places {
		var sum phasor
		for p, pull := range pulls {
			for m, from := range &last.places[p] {
				if off := place - pull*from; off*off*perVariance < negligibleDecay {
					share, e := decay(off*off*perVariance), &last.fields[p][m]
					sum = phasor{sum.re.AddScaled(e.re, share), sum.im.AddScaled(e.im, share)}
				}
			}
		}
		sums[n] = sum
	}
}

// decay is exp(-x) to a millionth, for x from 0 to negligibleDecay. It is the 16th power of the series for a 16th of x.
func decay(x float64) float64 {
	y := x / -16
	share := 1 + y*(1+y*(1./2+y*(1./6+y*(1./24+y*(1./120)))))
	share *= share
	share *= share
	share *= share
	return share * share
}
