//go:build goexperiment.simd && amd64

package detect

import (
	"slices"
	"testing"

	"beamloom/schema"
)

func TestVectorsGiveTheNetworksTheSameInputs(t *testing.T) {
	if !hasVectors {
		t.Skip("this CPU has no AVX-512")
	}
	defer func() { hasVectors = true }()
	random, fleet := schema.Random(1, "pixels"), testFleet()
	for _, sensor := range []schema.Sensor{camera(320, 120, 90, 0, 0), camera(77, 45, 70, 10, 12)} {
		v := newViews(Compact, []schema.Sensor{sensor})[0]
		rgb := make([]uint8, 3*v.width*v.height)
		for i := range rgb {
			rgb[i] = uint8(random.Uint32())
		}
		// Some of these are partly beside or behind the camera.
		guesses := make([]guess, 100)
		for i := range guesses {
			guesses[i].Box = vehicle("bus", 30*random.Float64()-3, 30*random.Float64()-15, 360*random.Float64())
		}
		inputs := func(vectors bool) []float32 {
			hasVectors = vectors
			var e exposure
			e.load(&v, rgb)
			values := make([]float32, len(guesses)*fleet.refinerInputs()+v.inputs())
			for i := range guesses {
				e.unwrap(&e.picture, new(e.face(&guesses[i])), rowOf(values, i, fleet.refinerInputs()))
			}
			e.describe(&e.picture, values[len(values)-v.inputs():])
			return values
		}
		if !slices.Equal(inputs(true), inputs(false)) {
			t.Errorf("they differ for a picture of %d x %d", v.width, v.height)
		}
	}
}
