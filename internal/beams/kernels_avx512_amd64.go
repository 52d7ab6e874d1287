//go:build goexperiment.simd && amd64

package beams

import (
	"math"
	"simd/archsimd"
)

func useAVX512() {
	multiply, sampleFront, formWave, sumOfTriples = multiplyWide, sampleFrontWide, formWaveWide, sumOfTriplesWide
	timesSeries, formPulses, sumRows = timesSeriesWide, formPulsesWide, sumRowsWide
	measureGains, narrowProducts, dotRealRows = measureGainsWide, narrowProductsWide, dotRealRowsWide
}

var (
	realSigns = [16]float32{-1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1}
	twice     = [16]uint32{0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7}
	// cosineFirst makes a cosine of every other sine, in turns.
	cosineFirst = [16]float32{.25, 0, .25, 0, .25, 0, .25, 0, .25, 0, .25, 0, .25, 0, .25, 0}
)

type (
	singles = archsimd.Float32x16
	doubles = archsimd.Float64x8
)

func eachSingle(x float32) singles { return archsimd.BroadcastFloat32x16(x) }
func eachDouble(x float64) doubles { return archsimd.BroadcastFloat64x8(x) }

// swapped exchanges the parts of eight complex numbers.
func swapped(z singles) singles { return z.ConcatPermuteScalarsGrouped(1, 0, 3, 2, z) }

// multiplyWide rounds as multiplyVectors does. It takes four rows at a time, and the last one again where they run out.
func multiplyWide(product, left, right []complex64, inner, columns int) {
	rows := len(product) / max(columns, 1)
	if columns%columnBlock != 0 || inner == 0 {
		multiplyVectors(product, left, right, inner, columns)
		return
	}
	const most = 2 * mostInner
	var storage [2 * most][2 * columnBlock]float32 // a part of right, with each row followed by j times it
	signs := archsimd.LoadFloat32x16Array(&realSigns)
	for first := 0; first < columns; first += columnBlock {
		for start := 0; start < inner; start += most {
			count := min(most, inner-start)
			for i := range count {
				z := parts[float32](right[(start+i)*columns+first:][:columnBlock])
				a, b := archsimd.LoadFloat32x16(z), archsimd.LoadFloat32x16(z[16:])
				storeBoth(&storage[2*i], a, b)
				storeBoth(&storage[2*i+1], swapped(a).Mul(signs), swapped(b).Mul(signs))
			}
			for row := 0; row < rows; row += 4 {
				var sums [4]*[2 * columnBlock]float32
				var factors [4][]float32
				for i := range sums {
					at := min(row+i, rows-1)
					sums[i] = (*[2 * columnBlock]float32)(parts[float32](product[at*columns+first:]))
					factors[i] = parts[float32](left[at*inner+start:])
				}
				multiplyTile(&sums, &factors, storage[:2*count], start > 0)
			}
		}
	}
	archsimd.ClearAVXUpperBits()
}

// multiplyTile is a product of real matrices. A longer step would run the compiler out of registers.
func multiplyTile(sums *[4]*[2 * columnBlock]float32, left *[4][]float32, right [][2 * columnBlock]float32, adds bool) {
	left0, left1, left2, left3 := left[0][:len(right)], left[1][:len(right)], left[2][:len(right)], left[3][:len(right)]
	var a0, b0, a1, b1, a2, b2, a3, b3 singles
	if adds {
		a0, b0 = loadBoth(sums[0])
		a1, b1 = loadBoth(sums[1])
		a2, b2 = loadBoth(sums[2])
		a3, b3 = loadBoth(sums[3])
	}
	for i := range right {
		a, b := archsimd.LoadFloat32x16Array((*[16]float32)(right[i][:16])), archsimd.LoadFloat32x16Array((*[16]float32)(right[i][16:]))
		by0, by1 := archsimd.BroadcastFloat32x16(left0[i]), archsimd.BroadcastFloat32x16(left1[i])
		by2, by3 := archsimd.BroadcastFloat32x16(left2[i]), archsimd.BroadcastFloat32x16(left3[i])
		a0, b0, a1, b1 = by0.MulAdd(a, a0), by0.MulAdd(b, b0), by1.MulAdd(a, a1), by1.MulAdd(b, b1)
		a2, b2, a3, b3 = by2.MulAdd(a, a2), by2.MulAdd(b, b2), by3.MulAdd(a, a3), by3.MulAdd(b, b3)
	}
	storeBoth(sums[0], a0, b0)
	storeBoth(sums[1], a1, b1)
	storeBoth(sums[2], a2, b2)
	storeBoth(sums[3], a3, b3)
}

func loadBoth(from *[32]float32) (a, b singles) {
	return archsimd.LoadFloat32x16(from[:]), archsimd.LoadFloat32x16(from[16:])
}

func storeBoth(to *[32]float32, a, b singles) {
	a.Store(to[:])
	b.Store(to[16:])
}

func dotWith(x, y, z doubles, by *vec) doubles {
	return x.MulAdd(eachDouble(by.X), y.MulAdd(eachDouble(by.Y), z.Mul(eachDouble(by.Z))))
}

// sampleFrontWide follows front.at.
func sampleFrontWide(f *front, places *[3][]float64, lengthsM, amplitudes []float64) {
	isSphere := f.edge == vec{}
	for i := 0; i < len(lengthsM); i += elementBlock {
		x := archsimd.LoadFloat64x8(places[0][i:]).Sub(eachDouble(f.originM.X))
		y := archsimd.LoadFloat64x8(places[1][i:]).Sub(eachDouble(f.originM.Y))
		z := archsimd.LoadFloat64x8(places[2][i:]).Sub(eachDouble(f.originM.Z))
		if isSphere {
			distanceM := x.MulAdd(x, y.MulAdd(y, z.Mul(z))).Sqrt().Add(eachDouble(tinyM))
			distanceM.Add(eachDouble(f.lengthM)).Store(lengthsM[i:])
			eachDouble(f.amplitude).Div(distanceM).Store(amplitudes[i:])
			continue
		}
		alongM := dotWith(x, y, z, &f.edge)
		offX, offY, offZ := alongM.MulAdd(eachDouble(-f.edge.X), x), alongM.MulAdd(eachDouble(-f.edge.Y), y), alongM.MulAdd(eachDouble(-f.edge.Z), z)
		radiusM := offX.MulAdd(offX, offY.MulAdd(offY, offZ.Mul(offZ))).Sqrt()
		acrossM, slideM := radiusM.Add(eachDouble(f.behindM)), alongM.Sub(eachDouble(f.alongM))
		distanceM := acrossM.MulAdd(acrossM, slideM.Mul(slideM)).Sqrt()
		widthM, half := distanceM.Mul(eachDouble(f.transition)), eachDouble(0.5)
		a := radiusM.Sub(dotWith(x, y, z, &f.boundaries[0])).Abs().MulAdd(half, widthM)
		b := radiusM.Sub(dotWith(x, y, z, &f.boundaries[1])).Abs().MulAdd(half, widthM)
		c := radiusM.Sub(dotWith(x, y, z, &f.boundaries[2])).Abs().MulAdd(half, widthM)
		power := a.MulAdd(b, a.Add(b).Mul(c)).Div(a.Mul(b).Mul(c).Mul(distanceM))
		power.Mul(widthM).Mul(distanceM).Min(eachDouble(1)).MulAdd(eachDouble(-f.leadM), distanceM.Add(eachDouble(f.lengthM))).Store(lengthsM[i:])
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
func paired(x doubles) singles {
	return singles{}.SetLo(x.ConvertToFloat32()).Permute(archsimd.LoadUint32x16Array(&twice))
}

func formWaveWide(responses []complex64, lengthsM, amplitudes []float64, lengthM, amplitude, radPerM float64) {
	out, turnsPerM, perAmplitude := parts[float32](responses), eachDouble(radPerM/(2*math.Pi)), eachDouble(1/amplitude)
	for i := 0; i < len(lengthsM); i += elementBlock {
		whole := eachDouble(lengthM).Sub(archsimd.LoadFloat64x8(lengthsM[i:])).Mul(turnsPerM)
		turns := paired(whole.Sub(whole.RoundScaled(0))).Add(archsimd.LoadFloat32x16Array(&cosineFirst))
		turns = turns.Sub(turns.RoundScaled(0))
		squared, sum := turns.Mul(turns), singles{}
		for _, term := range &sineSeries {
			sum = sum.MulAdd(squared, eachSingle(term))
		}
		sum.Mul(turns).Mul(paired(archsimd.LoadFloat64x8(amplitudes[i:]).Mul(perAmplitude))).Store(out[2*i:])
	}
	archsimd.ClearAVXUpperBits()
}

func sumOfTriplesWide(a, b, c []complex64) float64 {
	whole, sum := len(a)&^7, singles{}
	as, bs, cs := parts[float32](a[:whole]), parts[float32](b), parts[float32](c)
	signs := archsimd.LoadFloat32x16Array(&realSigns)
	for i := 0; i < len(as); i += 16 {
		x, y := archsimd.LoadFloat32x16(as[i:]), archsimd.LoadFloat32x16(bs[i:])
		product := x.ConcatPermuteScalarsGrouped(0, 0, 2, 2, x).MulAdd(y, x.ConcatPermuteScalarsGrouped(1, 1, 3, 3, x).Mul(swapped(y).Mul(signs)))
		sum = product.MulAdd(archsimd.LoadFloat32x16(cs[i:]), sum)
	}
	var lanes [16]float32
	sum.Mul(signs).StoreArray(&lanes)
	archsimd.ClearAVXUpperBits()
	total := sumOfTriplesPortable(a[whole:], b[whole:], c[whole:])
	for _, lane := range lanes {
		total -= float64(lane)
	}
	return total
}
