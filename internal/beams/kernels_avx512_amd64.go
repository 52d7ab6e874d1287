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
	for row := 0; row < rows; row += 4 {
		var at [4]int
		for i := range at {
			at[i] = min(row+i, rows-1)
		}
		for first := 0; first < columns; first += columnBlock {
			multiplyTile(parts[float32](product[first:]), left, parts[float32](right[first:]), &at, inner, 2*columns)
		}
	}
}

func multiplyTile(product []float32, left []complex64, right []float32, rows *[4]int, inner, stride int) {
	left0, left1, left2, left3 := left[rows[0]*inner:][:inner], left[rows[1]*inner:][:inner], left[rows[2]*inner:][:inner], left[rows[3]*inner:][:inner]
	var a0, b0, a1, b1, a2, b2, a3, b3 singles
	signs := archsimd.LoadFloat32x16Array(&realSigns)
	for i := range left0 {
		z := (*[2 * columnBlock]float32)(right[i*stride:])
		a, b := archsimd.LoadFloat32x16(z[:]), archsimd.LoadFloat32x16(z[16:])
		ja, jb := swapped(a).Mul(signs), swapped(b).Mul(signs)
		re, im := eachSingle(real(left0[i])), eachSingle(imag(left0[i]))
		a0, b0 = im.MulAdd(ja, re.MulAdd(a, a0)), im.MulAdd(jb, re.MulAdd(b, b0))
		re, im = eachSingle(real(left1[i])), eachSingle(imag(left1[i]))
		a1, b1 = im.MulAdd(ja, re.MulAdd(a, a1)), im.MulAdd(jb, re.MulAdd(b, b1))
		re, im = eachSingle(real(left2[i])), eachSingle(imag(left2[i]))
		a2, b2 = im.MulAdd(ja, re.MulAdd(a, a2)), im.MulAdd(jb, re.MulAdd(b, b2))
		re, im = eachSingle(real(left3[i])), eachSingle(imag(left3[i]))
		a3, b3 = im.MulAdd(ja, re.MulAdd(a, a3)), im.MulAdd(jb, re.MulAdd(b, b3))
	}
	storeBoth(product[rows[0]*stride:], a0, b0)
	storeBoth(product[rows[1]*stride:], a1, b1)
	storeBoth(product[rows[2]*stride:], a2, b2)
	storeBoth(product[rows[3]*stride:], a3, b3)
	archsimd.ClearAVXUpperBits()
}

func storeBoth(to []float32, a, b singles) {
	a.Store(to)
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
