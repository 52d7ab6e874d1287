//go:build goexperiment.simd && amd64

package beams

import (
	"math"
	"math/bits"
	"simd/archsimd"
	"slices"
)

// Nothing here fuses a product with a sum, since the portable twins do not. Numbers that a loop needs wait in small
// arrays: the compiler would reload plain variables with scalar instructions, which stall the vector code on Zen 2.

// apart returns the real and the imaginary parts of four complex numbers.
func apart(z *[8]float64) (re, im doubles) {
	low, high := load(z[:4]), load(z[4:])
	even, odd := low.ConcatPermute128Scalars(0, 2, high), low.ConcatPermute128Scalars(1, 3, high)
	return even.ConcatPermuteScalarsGrouped(0, 2, odd), even.ConcatPermuteScalarsGrouped(1, 3, odd)
}

func storeTogether(z *[8]float64, re, im doubles) {
	even, odd := re.ConcatPermuteScalarsGrouped(0, 2, im), re.ConcatPermuteScalarsGrouped(1, 3, im)
	even.ConcatPermute128Scalars(0, 2, odd).Store(z[:4])
	even.ConcatPermute128Scalars(1, 3, odd).Store(z[4:])
}

func times(a, b, c, d doubles) (re, im doubles) {
	return a.Mul(c).Sub(b.Mul(d)), a.Mul(d).Add(b.Mul(c))
}

func timesSeriesVectors(products, steps, spans []complex128, step, span complex128, count int) {
	var storage [32]int
	whole, unclosed := len(products)&^3, storage[:0]
	productParts, stepParts, spanParts := parts[float64](products), parts[float64](steps), parts[float64](spans)
	by := [...]float64{real(step), imag(step), real(span), imag(span)}
	for i := 0; i < whole; i += 4 {
		one := eachDouble(1)
		re, im := apart((*[8]float64)(stepParts[2*i:]))
		gapRe, gapIm := times(re, im, eachDouble(by[0]), eachDouble(by[1]))
		gapRe = gapRe.Sub(one)
		gap := gapRe.Mul(gapRe).Add(gapIm.Mul(gapIm))
		re, im = apart((*[8]float64)(spanParts[2*i:]))
		re, im = times(re, im, eachDouble(by[2]), eachDouble(by[3]))
		re, im = times(re.Sub(one), im, gapRe, gapIm.Neg())
		closed, perGap := gap.Greater(eachDouble(leastGap)), one.Div(gap)
		out := (*[8]float64)(productParts[2*i:])
		oldRe, oldIm := apart(out)
		re, im = times(oldRe, oldIm, re.Mul(perGap), im.Mul(perGap))
		storeTogether(out, re.IfElse(closed, oldRe), im.IfElse(closed, oldIm))
		for left := closed.ToBits() ^ 0b1111; left != 0; left &= left - 1 {
			unclosed = append(unclosed, i+bits.TrailingZeros8(left))
		}
	}
	archsimd.ClearAVXUpperBits()
	for i := whole; i < len(products); i++ {
		if ratio := steps[i] * step; hasClosedSeries(ratio) {
			products[i] *= closedSeries(ratio, spans[i]*span)
		} else {
			unclosed = append(unclosed, i)
		}
	}
	for some := range slices.Chunk(unclosed, 8) {
		timesSummedSeries(products, steps, some, step, count)
	}
}

// timesSummedSeries is timesSeries, term by term, for up to eight of the products. Paths that leave in one direction are
// common, and each has such a series with every other.
func timesSummedSeries(products, steps []complex128, places []int, step complex128, count int) {
	var res, ims [8]float64
	for i, at := range places {
		ratio := steps[at] * step
		res[i], ims[i] = real(ratio), imag(ratio)
	}
	// The two halves do not wait for each other.
	var re0, im0, re1, im1 doubles
	ratioRe0, ratioIm0, ratioRe1, ratioIm1, one := load(res[:4]), load(ims[:4]), load(res[4:]), load(ims[4:]), eachDouble(1)
	for range count {
		re0, im0 = times(re0, im0, ratioRe0, ratioIm0)
		re1, im1 = times(re1, im1, ratioRe1, ratioIm1)
		re0, re1 = re0.Add(one), re1.Add(one)
	}
	re0.Store(res[:4])
	im0.Store(ims[:4])
	re1.Store(res[4:])
	im1.Store(ims[4:])
	archsimd.ClearAVXUpperBits()
	for i, at := range places {
		products[at] *= complex(res[i], ims[i])
	}
}

// formPulsesVectors takes four paths at a time, and leaves to addPulse those that have a tap on a singular point.
func formPulsesVectors(taps, delays []float64, rollOff float64, count int) {
	const block, mostTaps = 4, 64
	if len(delays) < block || len(taps) > mostTaps*len(delays) {
		formPulsesPortable(taps, delays, rollOff, count)
		return
	}
	size, turn := len(taps)/len(delays), phasor(math.Pi*rollOff)
	pulse := [...]float64{2 * rollOff, real(turn), imag(turn)}
	var sums [mostTaps][block]float64
	for first := 0; first < len(delays); first += block {
		first := min(first, len(delays)-block)
		var sines, windowsRe, windowsIm [block]float64
		for i, delay := range delays[first:][:block] {
			sine, window := pulseStart(delay, rollOff)
			sines[i], windowsRe[i], windowsIm[i] = sine, real(window), imag(window)
		}
		clear(sums[:size])
		delay, sine := load(delays[first:]), archsimd.LoadFloat64x4Array(&sines)
		re, im := archsimd.LoadFloat64x4Array(&windowsRe), archsimd.LoadFloat64x4Array(&windowsIm)
		var singular uint8
		var tap doubles
		for n, slot := 0, 0; n < count; n++ {
			t := tap.Sub(delay)
			edge := eachDouble(1).Sub(eachDouble(pulse[0]).Mul(t.Abs()))
			singular |= t.Equal(doubles{}).Or(edge.Abs().Less(eachDouble(leastEdge))).ToBits()
			sine.Mul(re).Div(t.Mul(edge).Mul(eachDouble(2).Sub(edge))).Add(archsimd.LoadFloat64x4Array(&sums[slot])).StoreArray(&sums[slot])
			sine, tap = sine.Neg(), tap.Add(eachDouble(1))
			re, im = times(re, im, eachDouble(pulse[1]), eachDouble(pulse[2]))
			slot++
			if slot == size {
				slot = 0
			}
		}
		archsimd.ClearAVXUpperBits()
		for i := range block {
			own := taps[(first+i)*size:][:size]
			for slot := range own {
				own[slot] = sums[slot][i]
			}
			if singular>>i&1 != 0 {
				formPulsesPortable(own, delays[first+i:][:1], rollOff, count)
			}
		}
	}
}

var realSignsOfDoubles = [4]float64{-1, 1, -1, 1}

// scaled multiplies two complex numbers by one, whose imaginary part has realSignsOfDoubles.
func scaled(z, re, im doubles) doubles {
	return z.Mul(re).Add(z.ConcatPermuteScalarsGrouped(1, 0, z).Mul(im))
}

// sumRowsVectors takes eight columns at a time.
func sumRowsVectors(sums, a, b, matrix []complex128) {
	const block = 8
	if len(sums)%block != 0 {
		sumRowsPortable(sums, a, b, matrix)
		return
	}
	values, b := parts[float64](matrix), b[:len(a)]
	for first := 0; first < len(sums); first += block {
		var s0, s1, s2, s3 doubles
		signs := archsimd.LoadFloat64x4Array(&realSignsOfDoubles)
		for i := range a {
			own, row := archsimd.LoadFloat64x2(parts[float64](a[i:i+1])), (*[2 * block]float64)(values[2*(i*len(sums)+first):])
			factor := scaled(doubles{}.SetLo(own).SetHi(own), eachDouble(real(b[i])), eachDouble(imag(b[i])).Mul(signs))
			re, im := factor.ConcatPermuteScalarsGrouped(0, 0, factor), factor.ConcatPermuteScalarsGrouped(1, 1, factor).Mul(signs)
			s0, s1 = s0.Add(scaled(load(row[0:]), re, im)), s1.Add(scaled(load(row[4:]), re, im))
			s2, s3 = s2.Add(scaled(load(row[8:]), re, im)), s3.Add(scaled(load(row[12:]), re, im))
		}
		out := (*[2 * block]float64)(parts[float64](sums[first:]))
		s0.Store(out[0:])
		s1.Store(out[4:])
		s2.Store(out[8:])
		s3.Store(out[12:])
	}
	archsimd.ClearAVXUpperBits()
}

func measureGainsVectors(magnitudes, peaks []float64, gains []complex128, strengths []float64) {
	whole, values := len(gains)&^3, parts[float64](gains)
	for i := 0; i < whole; i += 4 {
		re, im := apart((*[8]float64)(values[2*i:]))
		magnitude := re.Mul(re).Add(im.Mul(im)).Mul(load(strengths[i:])).Sqrt()
		magnitude.Store(magnitudes[i:])
		magnitude.Max(load(peaks[i:])).Store(peaks[i:])
	}
	archsimd.ClearAVXUpperBits()
	measureGainsPortable(magnitudes[whole:], peaks[whole:], gains[whole:], strengths[whole:])
}

func narrowProductsVectors(products []complex64, a, b []complex128) {
	whole, out, as, bs := len(products)&^1, parts[float32](products), parts[float64](a), parts[float64](b)
	signs := archsimd.LoadFloat64x4Array(&realSignsOfDoubles)
	for i := 0; i < 2*whole; i += 4 {
		x, y := load(as[i:i+4]), load(bs[i:i+4])
		turned := y.ConcatPermuteScalarsGrouped(1, 0, y).Mul(signs)
		x.ConcatPermuteScalarsGrouped(0, 0, x).Mul(y).Add(x.ConcatPermuteScalarsGrouped(1, 1, x).Mul(turned)).ConvertToFloat32().Store(out[i : i+4])
	}
	archsimd.ClearAVXUpperBits()
	narrowProductsPortable(products[whole:], a[whole:], b[whole:])
}

// dotRealRowsVectors takes four rows at a time. Like floats.Dot, it keeps four sums for each.
func dotRealRowsVectors(dots, vector, matrix []float64) {
	size, row := len(vector), 0
	for ; size%realBlock == 0 && row+4 <= len(dots); row += 4 {
		row0, row1, row2, row3 := matrix[row*size:][:size], matrix[(row+1)*size:][:size], matrix[(row+2)*size:][:size], matrix[(row+3)*size:][:size]
		var s0, s1, s2, s3 archsimd.Float64x4
		for i := 0; i < size-3; i += 4 {
			v := load(vector[i : i+4])
			s0, s1 = s0.Add(v.Mul(load(row0[i:i+4]))), s1.Add(v.Mul(load(row1[i:i+4])))
			s2, s3 = s2.Add(v.Mul(load(row2[i:i+4]))), s3.Add(v.Mul(load(row3[i:i+4])))
		}
		s0.GetLo().Add(s0.GetHi()).ConcatAddPairs(s1.GetLo().Add(s1.GetHi())).Store(dots[row : row+2])
		s2.GetLo().Add(s2.GetHi()).ConcatAddPairs(s3.GetLo().Add(s3.GetHi())).Store(dots[row+2 : row+4])
	}
	archsimd.ClearAVXUpperBits()
	dotRealRowsPortable(dots[row:], vector, matrix[row*size:])
}
