//go:build goexperiment.simd

package propagation

import "simd/archsimd"

func init() {
	if archsimd.X86.AVX512() {
		blur = blurWide
	}
}

func blurWide(sums *[nodesPerTerm]phasor, places *[nodesPerTerm]float64, last *opening, pulls *[4]float64, perVariance float64) {
	const lanes = 8
	var parts [6][nodesPerTerm]float64
	for first := 0; first < nodesPerTerm; first += lanes {
		var reX, reY, reZ, imX, imY, imZ archsimd.Float64x8
		place, one := archsimd.LoadFloat64x8(places[first:]), splat(1)
		for p, pull := range pulls {
			for m := range nodesPerTerm {
				off, e := place.Sub(splat(pull*last.places[p][m])), &last.fields[p][m]
				y := off.Mul(off).Mul(splat(perVariance / -16))
				share := y.MulAdd(splat(1./120), splat(1./24)).MulAdd(y, splat(1./6)).MulAdd(y, splat(1./2)).MulAdd(y, one).MulAdd(y, one)
				share = squared(squared(squared(squared(share.Masked(y.Greater(splat(negligibleDecay / -16.)))))))
				reX, reY, reZ = splat(e.re.X).MulAdd(share, reX), splat(e.re.Y).MulAdd(share, reY), splat(e.re.Z).MulAdd(share, reZ)
				imX, imY, imZ = splat(e.im.X).MulAdd(share, imX), splat(e.im.Y).MulAdd(share, imY), splat(e.im.Z).MulAdd(share, imZ)
			}
		}
		for i, part := range [6]archsimd.Float64x8{reX, reY, reZ, imX, imY, imZ} {
			part.Store(parts[i][first:])
		}
	}
	archsimd.ClearAVXUpperBits()
	for n := range sums {
		sums[n] = phasor{vec{X: parts[0][n], Y: parts[1][n], Z: parts[2][n]}, vec{X: parts[3][n], Y: parts[4][n], Z: parts[5][n]}}
	}
}

func splat(x float64) archsimd.Float64x8 { return archsimd.BroadcastFloat64x8(x) }

func squared(x archsimd.Float64x8) archsimd.Float64x8 { return x.Mul(x) }
