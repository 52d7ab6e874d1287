//go:build goexperiment.simd && amd64

package beams

import (
	"math"
	"simd/archsimd"
)

// The vector twins of the loops over an array's elements.

// cosineFirst makes a cosine of every other sine, in turns.
var cosineFirst = [8]float32{.25, 0, .25, 0, .25, 0, .25, 0}

var twice = [8]uint32{0, 0, 1, 1, 2, 2, 3, 3}

func dotWith(x, y, z doubles, by *vec) doubles {
	return x.MulAdd(eachDouble(by.X), y.MulAdd(eachDouble(by.Y), z.Mul(eachDouble(by.Z))))
}

// sampleFrontVectors follows front.at.
func sampleFrontVectors(f *front, places *[3][]float64, lengthsM, amplitudes []float64) {
	var offsM [3]doubles
	isSphere := f.edge == vec{}
	for i := 0; i < len(lengthsM); i += elementBlock {
		x := load(places[0][i:]).Sub(eachDouble(f.originM.X))
		y := load(places[1][i:]).Sub(eachDouble(f.originM.Y))
		z := load(places[2][i:]).Sub(eachDouble(f.originM.Z))
		if isSphere {
			distanceM := x.MulAdd(x, y.MulAdd(y, z.Mul(z))).Sqrt().Add(eachDouble(tinyM))
			distanceM.Add(eachDouble(f.lengthM)).Store(lengthsM[i:])
			eachDouble(f.amplitude).Div(distanceM).Store(amplitudes[i:])
			continue
		}
		alongM := dotWith(x, y, z, &f.edge)
		backM := alongM.Neg()
		offX, offY, offZ := backM.MulAdd(eachDouble(f.edge.X), x), backM.MulAdd(eachDouble(f.edge.Y), y), backM.MulAdd(eachDouble(f.edge.Z), z)
		radiusM := offX.MulAdd(offX, offY.MulAdd(offY, offZ.Mul(offZ))).Sqrt()
		acrossM, slideM := radiusM.Add(eachDouble(f.behindM)), alongM.Sub(eachDouble(f.alongM))
		distanceM := acrossM.MulAdd(acrossM, slideM.Mul(slideM)).Sqrt()
		widthM, half := distanceM.Mul(eachDouble(f.transition)), eachDouble(0.5)
		for k := range offsM {
			offsM[k] = radiusM.Sub(dotWith(x, y, z, &f.boundaries[k])).Abs().MulAdd(half, widthM)
		}
		a, b, c := offsM[0], offsM[1], offsM[2]
		power := a.MulAdd(b, a.Add(b).Mul(c)).Div(a.Mul(b).Mul(c).Mul(distanceM))
		share := power.Mul(widthM).Mul(distanceM).Min(eachDouble(1))
		share.Neg().MulAdd(eachDouble(f.leadM), distanceM.Add(eachDouble(f.lengthM))).Store(lengthsM[i:])
		power.Sqrt().Mul(eachDouble(f.amplitude)).Store(amplitudes[i:])
	}
	archsimd.ClearAVXUpperBits()
}

// sineSeries is Taylor's series of sin(2πt)/t in t², highest power first. It is good to 10⁻⁶ over half a turn either way.
var sineSeries = func() (series [8]float32) {
	for i, term := 0, 2*math.Pi; i < len(series); i++ {
		series[len(series)-1-i] = float32(term)
		term *= -4 * math.Pi * math.Pi / float64((2*i+2)*(2*i+3))
	}
	return series
}()

// paired gives each number to both parts of a complex one.
func paired(x doubles) archsimd.Float32x8 {
	return archsimd.Float32x8{}.SetLo(x.ConvertToFloat32()).Permute(archsimd.LoadUint32x8Array(&twice))
}

func formWaveVectors(responses []complex64, lengthsM, amplitudes []float64, lengthM, amplitude, radPerM float64) {
	out, middleM := parts[float32](responses), eachDouble(lengthM)
	turnsPerM, perAmplitude := eachDouble(radPerM).Div(eachDouble(2*math.Pi)), eachDouble(1).Div(eachDouble(amplitude))
	for i := 0; i < len(lengthsM); i += elementBlock {
		whole := middleM.Sub(load(lengthsM[i:])).Mul(turnsPerM)
		turns := paired(whole.Sub(whole.Round())).Add(archsimd.LoadFloat32x8Array(&cosineFirst))
		turns = turns.Sub(turns.Round())
		squared, sum := turns.Mul(turns), archsimd.Float32x8{}
		for _, term := range &sineSeries {
			sum = sum.MulAdd(squared, archsimd.BroadcastFloat32x8(term))
		}
		sum.Mul(turns).Mul(paired(load(amplitudes[i:]).Mul(perAmplitude))).Store(out[2*i:])
	}
	archsimd.ClearAVXUpperBits()
}

func sumOfTriplesVectors(a, b, c []complex64) float64 {
	var lanes [8]float32
	whole, sum := len(a)&^3, archsimd.Float32x8{}
	as, bs, cs := parts[float32](a[:whole]), parts[float32](b), parts[float32](c)
	for i := 0; i < len(as); i += 8 {
		x, y := archsimd.LoadFloat32x8(as[i:]), archsimd.LoadFloat32x8(bs[i:])
		product := x.ConcatPermuteScalarsGrouped(0, 0, 2, 2, x).MulAdd(y, x.ConcatPermuteScalarsGrouped(1, 1, 3, 3, x).Mul(timesJ(y)))
		sum = product.MulAdd(archsimd.LoadFloat32x8(cs[i:]), sum)
	}
	sum.Mul(archsimd.LoadFloat32x8(realSigns[:])).StoreArray(&lanes)
	archsimd.ClearAVXUpperBits()
	total := sumOfTriplesPortable(a[whole:], b[whole:], c[whole:])
	for _, lane := range lanes {
		total -= float64(lane)
	}
	return total
}
