//go:build goexperiment.simd

package propagation

import "simd/archsimd"

func init() {
	if archsimd.X86.AVX2() && archsimd.X86.FMA() {
		blur = blurVectors
	}
}

func blurVectors(sums *[nodesPerTerm]phasor, places *[nodesPerTerm]float64, last *opening, pulls *[4]float64, perVariance float64) {
	const lanes = 4
	var parts [6][nodesPerTerm]float64
	var shares [4][nodesPerTerm]archsimd.Float64x4
	perSixteenth := splat(perVariance).Mul(splat(1. / -16))
	for first := 0; first < nodesPerTerm; first += lanes {
		place, one := archsimd.LoadFloat64x4(places[first:]), splat(1)
		for p := range pulls {
			for m := range nodesPerTerm {
				off := place.Sub(splat(pulls[p]).Mul(splat(last.places[p][m])))
				y := off.Mul(off).Mul(perSixteenth)
				share := y.MulAdd(splat(1./120), splat(1./24)).MulAdd(y, splat(1./6)).MulAdd(y, splat(1./2)).MulAdd(y, one).MulAdd(y, one)
				shares[p][m] = squared(squared(squared(squared(share.Masked(y.Greater(splat(negligibleDecay / -16.)))))))
			}
		}
		var reX, reY, reZ, imX, imY, imZ archsimd.Float64x4
		for p := range pulls {
			for m := range nodesPerTerm {
				share, e := shares[p][m], &last.fields[p][m]
				reX, reY, reZ = splat(e.re.X).MulAdd(share, reX), splat(e.re.Y).MulAdd(share, reY), splat(e.re.Z).MulAdd(share, reZ)
				imX, imY, imZ = splat(e.im.X).MulAdd(share, imX), splat(e.im.Y).MulAdd(share, imY), splat(e.im.Z).MulAdd(share, imZ)
			}
		}
		reX.Store(parts[0][first:])
		reY.Store(parts[1][first:])
		reZ.Store(parts[2][first:])
		imX.Store(parts[3][first:])
		imY.Store(parts[4][first:])
		imZ.Store(parts[5][first:])
	}
	archsimd.ClearAVXUpperBits()
	for n := range sums {
		sums[n] = phasor{vec{X: parts[0][n], Y: parts[1][n], Z: parts[2][n]}, vec{X: parts[3][n], Y: parts[4][n], Z: parts[5][n]}}
	}
}

func splat(x float64) archsimd.Float64x4 { return archsimd.BroadcastFloat64x4(x) }

func squared(x archsimd.Float64x4) archsimd.Float64x4 { return x.Mul(x) }
