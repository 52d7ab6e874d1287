//go:build goexperiment.simd && amd64

package beams

import (
	"math"
	"math/bits"
	"simd/archsimd"
	"slices"
)

// Nothing here fuses a product with a sum, since the portable twins do not.

var evenLanes, oddLanes = [8]uint64{0, 2, 4, 6, 8, 10, 12, 14}, [8]uint64{1, 3, 5, 7, 9, 11, 13, 15}

// inTurn puts eight real parts and eight imaginary ones together again.
var inTurn = [2][8]uint64{{0, 8, 1, 9, 2, 10, 3, 11}, {4, 12, 5, 13, 6, 14, 7, 15}}

func order(lanes *[8]uint64) archsimd.Uint64x8 { return archsimd.LoadUint64x8Array(lanes) }

// apart returns the real and the imaginary parts of eight complex numbers.
func apart(z *[16]float64) (re, im doubles) {
	low, high := archsimd.LoadFloat64x8(z[:8]), archsimd.LoadFloat64x8(z[8:])
	return low.ConcatPermute(high, order(&evenLanes)), low.ConcatPermute(high, order(&oddLanes))
}

func times(a, b, c, d doubles) (re, im doubles) {
	return a.Mul(c).Sub(b.Mul(d)), a.Mul(d).Add(b.Mul(c))
}

func timesSeriesWide(products, steps, spans []complex128, step, span complex128, count int) {
	var storage [32]int
	whole, unclosed := len(products)&^7, storage[:0]
	productParts, stepParts, spanParts := parts[float64](products), parts[float64](steps), parts[float64](spans)
	for i := 0; i < whole; i += 8 {
		one := eachDouble(1)
		re, im := apart((*[16]float64)(stepParts[2*i:]))
		gapRe, gapIm := times(re, im, eachDouble(real(step)), eachDouble(imag(step)))
		gapRe = gapRe.Sub(one)
		gap := gapRe.Mul(gapRe).Add(gapIm.Mul(gapIm))
		re, im = apart((*[16]float64)(spanParts[2*i:]))
		re, im = times(re, im, eachDouble(real(span)), eachDouble(imag(span)))
		re, im = times(re.Sub(one), im, gapRe, gapIm.Neg())
		closed, perGap := gap.Greater(eachDouble(leastGap)), one.Div(gap)
		out := (*[16]float64)(productParts[2*i:])
		oldRe, oldIm := apart(out)
		re, im = times(oldRe, oldIm, re.Mul(perGap), im.Mul(perGap))
		re, im = re.IfElse(closed, oldRe), im.IfElse(closed, oldIm)
		re.ConcatPermute(im, order(&inTurn[0])).Store(out[:8])
		re.ConcatPermute(im, order(&inTurn[1])).Store(out[8:])
		for left := ^closed.ToBits(); left != 0; left &= left - 1 {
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
	var re, im doubles
	ratioRe, ratioIm, one := archsimd.LoadFloat64x8Array(&res), archsimd.LoadFloat64x8Array(&ims), eachDouble(1)
	for range count {
		re, im = times(re, im, ratioRe, ratioIm)
		re = re.Add(one)
	}
	re.StoreArray(&res)
	im.StoreArray(&ims)
	archsimd.ClearAVXUpperBits()
	for i, at := range places {
		products[at] *= complex(res[i], ims[i])
	}
}

// formPulsesWide takes eight paths at a time, and leaves to addPulse those that have a tap on a singular point.
func formPulsesWide(taps, delays []float64, rollOff float64, count int) {
	const block, mostTaps = 8, 64
	if len(delays) < block || len(taps) > mostTaps*len(delays) {
		formPulsesPortable(taps, delays, rollOff, count)
		return
	}
	size, turn := len(taps)/len(delays), phasor(math.Pi*rollOff)
	var sums [mostTaps][block]float64
	for first := 0; first < len(delays); first += block {
		first := min(first, len(delays)-block)
		var sines, windowsRe, windowsIm [block]float64
		for i, delay := range delays[first:][:block] {
			sine, window := pulseStart(delay, rollOff)
			sines[i], windowsRe[i], windowsIm[i] = sine, real(window), imag(window)
		}
		clear(sums[:size])
		delay, sine := archsimd.LoadFloat64x8(delays[first:]), archsimd.LoadFloat64x8Array(&sines)
		re, im := archsimd.LoadFloat64x8Array(&windowsRe), archsimd.LoadFloat64x8Array(&windowsIm)
		var singular uint8
		for n, slot := 0, 0; n < count; n++ {
			t := eachDouble(float64(n)).Sub(delay)
			edge := eachDouble(1).Sub(eachDouble(2 * rollOff).Mul(t.Abs()))
			singular |= t.Equal(doubles{}).Or(edge.Abs().Less(eachDouble(leastEdge))).ToBits()
			sine.Mul(re).Div(t.Mul(edge).Mul(eachDouble(2).Sub(edge))).Add(archsimd.LoadFloat64x8Array(&sums[slot])).StoreArray(&sums[slot])
			sine = sine.Neg()
			re, im = times(re, im, eachDouble(real(turn)), eachDouble(imag(turn)))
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

var realSignsOfDoubles = [8]float64{-1, 1, -1, 1, -1, 1, -1, 1}

// scaled multiplies four complex numbers by one, whose imaginary part has realSignsOfDoubles.
func scaled(z, re, im doubles) doubles {
	return z.Mul(re).Add(z.ConcatPermuteScalarsGrouped(1, 0, z).Mul(im))
}

// sumRowsWide takes sixteen columns at a time.
func sumRowsWide(sums, a, b, matrix []complex128) {
	if len(sums)%columnBlock != 0 {
		sumRowsPortable(sums, a, b, matrix)
		return
	}
	values, b := parts[float64](matrix), b[:len(a)]
	for first := 0; first < len(sums); first += columnBlock {
		var s0, s1, s2, s3 doubles
		signs := archsimd.LoadFloat64x8Array(&realSignsOfDoubles)
		for i := range a {
			factor, row := a[i]*b[i], (*[2 * columnBlock]float64)(values[2*(i*len(sums)+first):])
			re, im := eachDouble(real(factor)), eachDouble(imag(factor)).Mul(signs)
			s0, s1 = s0.Add(scaled(archsimd.LoadFloat64x8(row[0:]), re, im)), s1.Add(scaled(archsimd.LoadFloat64x8(row[8:]), re, im))
			s2, s3 = s2.Add(scaled(archsimd.LoadFloat64x8(row[16:]), re, im)), s3.Add(scaled(archsimd.LoadFloat64x8(row[24:]), re, im))
		}
		out := (*[2 * columnBlock]float64)(parts[float64](sums[first:]))
		s0.Store(out[0:])
		s1.Store(out[8:])
		s2.Store(out[16:])
		s3.Store(out[24:])
	}
	archsimd.ClearAVXUpperBits()
}

func measureGainsWide(magnitudes, peaks []float64, gains []complex128, strengths []float64) {
	whole, values := len(gains)&^7, parts[float64](gains)
	for i := 0; i < whole; i += 8 {
		re, im := apart((*[16]float64)(values[2*i:]))
		magnitude := re.Mul(re).Add(im.Mul(im)).Mul(archsimd.LoadFloat64x8(strengths[i:])).Sqrt()
		magnitude.Store(magnitudes[i:])
		magnitude.Max(archsimd.LoadFloat64x8(peaks[i:])).Store(peaks[i:])
	}
	archsimd.ClearAVXUpperBits()
	measureGainsPortable(magnitudes[whole:], peaks[whole:], gains[whole:], strengths[whole:])
}

func narrowProductsWide(products []complex64, a, b []complex128) {
	whole, out, as, bs := len(products)&^3, parts[float32](products), parts[float64](a), parts[float64](b)
	signs := archsimd.LoadFloat64x8Array(&realSignsOfDoubles)
	for i := 0; i < 2*whole; i += 8 {
		x, y := archsimd.LoadFloat64x8(as[i:i+8]), archsimd.LoadFloat64x8(bs[i:i+8])
		turned := y.ConcatPermuteScalarsGrouped(1, 0, y).Mul(signs)
		x.ConcatPermuteScalarsGrouped(0, 0, x).Mul(y).Add(x.ConcatPermuteScalarsGrouped(1, 1, x).Mul(turned)).ConvertToFloat32().Store(out[i : i+8])
	}
	archsimd.ClearAVXUpperBits()
	narrowProductsPortable(products[whole:], a[whole:], b[whole:])
}

// dotRealRowsWide takes four rows at a time. Like floats.Dot, it keeps four sums for each.
func dotRealRowsWide(dots, vector, matrix []float64) {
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
