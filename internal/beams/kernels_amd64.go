//go:build goexperiment.simd && amd64

package beams

import (
	"simd/archsimd"
	"unsafe"

	"beamloom/internal/formats/numpy"
)

func init() {
	if archsimd.X86.AVX2() && archsimd.X86.FMA() {
		multiply, widen, dotRows, compound = multiplyVectors, widenVectors, dotRowsVectors, compoundVectors
		sampleFront, formWave, sumOfTriples = sampleFrontVectors, formWaveVectors, sumOfTriplesVectors
		timesSeries, formPulses, sumRows = timesSeriesVectors, formPulsesVectors, sumRowsVectors
		measureGains, narrowProducts, dotRealRows = measureGainsVectors, narrowProductsVectors, dotRealRowsVectors
	}
	if archsimd.X86.AVX512() {
		multiply = multiplyWide
	}
}

// parts lays complex numbers out as real and imaginary parts in turn.
func parts[P float32 | float64, C complex64 | complex128](values []C) []P {
	return numpy.View[P](numpy.Bytes(values...))
}

// multiplyVectors uses (a + jb)·z = a·z + b·(jz), which needs no shuffle once jz is at hand.
func multiplyVectors(product, left, right []complex64, inner, columns int) {
	if columns%columnBlock != 0 {
		multiplyPortable(product, left, right, inner, columns)
		return
	}
	for start := 0; start < inner; start += mostInner {
		multiplyPart(product, left[start:], right[start*columns:], min(mostInner, inner-start), inner, columns, start > 0)
	}
}

const mostInner = 32

var realSigns = [16]float32{-1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1}

// timesJ multiplies four complex numbers by j.
func timesJ(z archsimd.Float32x8) archsimd.Float32x8 {
	return z.ConcatPermuteScalarsGrouped(1, 0, 3, 2, z).Mul(archsimd.LoadFloat32x8(realSigns[:]))
}

// multiplyPart takes the first inner columns of left, whose rows are stride apart.
func multiplyPart(product, left, right []complex64, inner, stride, columns int, adds bool) {
	const block = columnBlock / 2
	var storage [2 * mostInner][2]archsimd.Float32x8 // a part of right, with each row followed by j times it
	rows, factors := len(product)/max(columns, 1), parts[float32](left)
	for first := 0; first < columns; first += block {
		for i := range inner {
			z := parts[float32](right[i*columns+first:][:block])
			a, b := archsimd.LoadFloat32x8(z), archsimd.LoadFloat32x8(z[8:])
			storage[2*i][0], storage[2*i][1], storage[2*i+1][0], storage[2*i+1][1] = a, b, timesJ(a), timesJ(b)
		}
		// Four rows give eight sums, which keep the multipliers busy. Where the rows run out, the last is taken again.
		for row := 0; row < rows; row += 4 {
			row1, row2, row3 := min(row+1, rows-1), min(row+2, rows-1), min(row+3, rows-1)
			out := func(row int) *[2]archsimd.Float32x8 {
				return (*[2]archsimd.Float32x8)(unsafe.Pointer((*[block]complex64)(product[row*columns+first:])))
			}
			out0, out1, out2, out3 := out(row), out(row1), out(row2), out(row3)
			var a0, b0, a1, b1, a2, b2, a3, b3 archsimd.Float32x8
			if adds {
				a0, b0, a1, b1, a2, b2, a3, b3 = out0[0], out0[1], out1[0], out1[1], out2[0], out2[1], out3[0], out3[1]
			}
			part := storage[:2*inner]
			left0, left1 := factors[2*row*stride:][:len(part)], factors[2*row1*stride:][:len(part)]
			left2, left3 := factors[2*row2*stride:][:len(part)], factors[2*row3*stride:][:len(part)]
			for i := range part {
				a, b := part[i][0], part[i][1]
				by0, by1 := archsimd.BroadcastFloat32x8(left0[i]), archsimd.BroadcastFloat32x8(left1[i])
				by2, by3 := archsimd.BroadcastFloat32x8(left2[i]), archsimd.BroadcastFloat32x8(left3[i])
				a0, b0, a1, b1 = by0.MulAdd(a, a0), by0.MulAdd(b, b0), by1.MulAdd(a, a1), by1.MulAdd(b, b1)
				a2, b2, a3, b3 = by2.MulAdd(a, a2), by2.MulAdd(b, b2), by3.MulAdd(a, a3), by3.MulAdd(b, b3)
			}
			out0[0], out0[1], out1[0], out1[1], out2[0], out2[1], out3[0], out3[1] = a0, b0, a1, b1, a2, b2, a3, b3
		}
	}
	archsimd.ClearAVXUpperBits()
}

func widenVectors(to []complex128, from []complex64) {
	whole := len(from) &^ 3
	wide, narrow := parts[float64](to[:whole]), parts[float32](from[:whole])
	for ; len(narrow) >= 8 && len(wide) >= 8; wide, narrow = wide[8:], narrow[8:] {
		archsimd.LoadFloat32x4(narrow).ConvertToFloat64().Store(wide)
		archsimd.LoadFloat32x4(narrow[4:]).ConvertToFloat64().Store(wide[4:])
	}
	archsimd.ClearAVXUpperBits()
	widenPortable(to[whole:], from[whole:])
}

// dotRowsVectors takes the real part of conj(v)·z as the real dot product of v and z, and the imaginary as that of jv.
func dotRowsVectors(dots, vector, matrix []complex128) {
	const block, longest = 2, 256
	if len(vector)%block != 0 {
		dotRowsPortable(dots, vector, matrix)
		return
	}
	clear(dots)
	var storage [longest]complex128
	for start := 0; start < len(vector); start += longest {
		part := vector[start:min(start+longest, len(vector))]
		for i, v := range part {
			storage[i] = complex(-imag(v), real(v))
		}
		addDots(dots, parts[float64](part), parts[float64](storage[:len(part)]), parts[float64](matrix[start:]), 2*len(vector))
	}
	whole := len(dots) &^ 3
	dotRowsPortable(dots[whole:], vector, matrix[whole*len(vector):])
}

// addDots adds to each dot that of a part of its row. The rows are stride apart, and those past a multiple of four are left.
func addDots(dots []complex128, plain, turned, values []float64, stride int) {
	results := parts[float64](dots)
	// Four rows at a time share each load of the vector.
	for size := len(plain); len(results) >= 8; results, values = results[8:], values[min(4*stride, len(values)):] {
		var re0, re1, re2, re3, im0, im1, im2, im3 archsimd.Float64x4
		row0, row1, row2, row3 := values[:size], values[stride:][:size], values[2*stride:][:size], values[3*stride:][:size]
		turned := turned[:size]
		for i := 0; i < size-3; i += 4 {
			v, jv := load(plain[i:i+4]), load(turned[i:i+4])
			z0, z1, z2, z3 := load(row0[i:i+4]), load(row1[i:i+4]), load(row2[i:i+4]), load(row3[i:i+4])
			re0, im0, re1, im1 = z0.MulAdd(v, re0), z0.MulAdd(jv, im0), z1.MulAdd(v, re1), z1.MulAdd(jv, im1)
			re2, im2, re3, im3 = z2.MulAdd(v, re2), z2.MulAdd(jv, im2), z3.MulAdd(v, re3), z3.MulAdd(jv, im3)
		}
		addSum(results[0:], re0, im0)
		addSum(results[2:], re1, im1)
		addSum(results[4:], re2, im2)
		addSum(results[6:], re3, im3)
	}
	archsimd.ClearAVXUpperBits()
}

func addSum(to []float64, re, im archsimd.Float64x4) {
	re.GetLo().Add(re.GetHi()).ConcatAddPairs(im.GetLo().Add(im.GetHi())).Add(archsimd.LoadFloat64x2(to)).Store(to)
}

func compoundVectors(excess []float64, responses []complex64) {
	const block = 8
	if len(excess)%block != 0 {
		compoundPortable(excess, responses)
		return
	}
	values := parts[float32](responses)
	for first := 0; first < len(excess); first += block {
		var low, high archsimd.Float64x4
		for at := 2 * first; at < len(values); at += 2 * len(excess) {
			z := (*[2 * block]float32)(values[at:])
			snrLow, snrHigh := powers(z[:block]), powers(z[block:])
			low, high = low.MulAdd(snrLow, low.Add(snrLow)), high.MulAdd(snrHigh, high.Add(snrHigh))
		}
		low.Store(excess[first:])
		high.Store(excess[first+4:])
	}
	archsimd.ClearAVXUpperBits()
}

// powers takes the parts of four complex numbers.
func powers(z []float32) archsimd.Float64x4 {
	parts := archsimd.LoadFloat32x8(z)
	squares := parts.Mul(parts)
	return squares.GetLo().ConcatAddPairs(squares.GetHi()).ConvertToFloat64()
}

type doubles = archsimd.Float64x4

func load(values []float64) doubles { return archsimd.LoadFloat64x4(values) }
func eachDouble(x float64) doubles  { return archsimd.BroadcastFloat64x4(x) }
