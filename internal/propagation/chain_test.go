package propagation

import (
	"math"
	"testing"

	"beamloom/schema"
)

func TestBlurIsAGaussianSumWithAndWithoutVectorCode(t *testing.T) {
	random, pulls := schema.Random(1, "blur"), [4]float64{0.9, -0.9, 0.3, 0}
	noise := func() vec { return schema.V(random.NormFloat64(), random.NormFloat64(), random.NormFloat64()) }
	var last opening
	for p := range last.fields {
		for m := range nodesPerTerm {
			last.places[p][m], last.fields[p][m] = 3*random.Float64(), phasor{noise(), noise()}
		}
	}
	apart := func(a, b phasor) float64 { return a.re.Sub(b.re).Length() + a.im.Sub(b.im).Length() }
	var fast, portable [nodesPerTerm]phasor
	blur(&fast, &last.places[0], &last, &pulls, 5)
	blurPortable(&portable, &last.places[0], &last, &pulls, 5)
	for n, place := range last.places[0] {
		var want phasor
		for p, pull := range pulls {
			for m, from := range last.places[p] {
				want = want.plus(last.fields[p][m].times(complex(math.Exp(-5*(place-pull*from)*(place-pull*from)), 0)))
			}
		}
		if apart(fast[n], portable[n]) > 1e-12 || apart(portable[n], want) > 1e-4 {
			t.Errorf("node %d: got %v and %v, want %v", n, fast[n], portable[n], want)
		}
	}
}
