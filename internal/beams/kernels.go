package beams

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/cblas64"
	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"beamloom/schema"
)

// kernels_amd64.go replaces all these loops where the CPU has AVX2. The first are over whole channel matrices.
var multiply, widen, dotRows, compound = multiplyPortable, widenPortable, dotRowsPortable, compoundPortable

// The loops over an array's elements and a link's terms.
var sampleFront, formWave, sumOfTriples = sampleFrontPortable, formWavePortable, sumOfTriplesPortable

// The loops over a link's paths. Their vector twins round as they do, so a label set's fingerprint is the same with both.
var (
	timesSeries, formPulses, sumRows          = timesSeriesPortable, formPulsesPortable, sumRowsPortable
	measureGains, narrowProducts, dotRealRows = measureGainsPortable, narrowProductsPortable, dotRealRowsPortable
)

// realBlock divides the length of the rows that dotRealRows is quickest with.
const realBlock = 4

// elementBlock divides the length of the slices that sampleFront and formWave take.
const elementBlock = 4

func roundUp(count, block int) int { return (count + block - 1) / block * block }

// columnBlock divides the number of columns that multiply is quickest with.
const columnBlock = 16

// rowsAtOnce is enough rows for multiply to reach its speed, and few enough to stay in the cache.
const rowsAtOnce = 128

// multiplyPortable sets product to left, of inner columns, times right, of inner rows.
func multiplyPortable(product, left, right []complex64, inner, columns int) {
	rows := len(left) / inner
	cblas64.Gemm(blas.NoTrans, blas.NoTrans, 1, cblas64.General{Rows: rows, Cols: inner, Stride: inner, Data: left},
		cblas64.General{Rows: inner, Cols: columns, Stride: columns, Data: right},
		0, cblas64.General{Rows: rows, Cols: columns, Stride: columns, Data: product})
}

func widenPortable(to []complex128, from []complex64) {
	for i, value := range from {
		to[i] = complex128(value)
	}
}

// dotRowsPortable sets each of dots to the vector's conjugate times that row of the matrix.
func dotRowsPortable(dots, vector, matrix []complex128) {
	for row := range dots {
		dots[row] = cmplxs.Dot(vector, matrix[row*len(vector):][:len(vector)])
	}
}

// compoundPortable sets each excess to the product of 1 + |z|² down that column of the responses, less 1.
func compoundPortable(excess []float64, responses []complex64) {
	clear(excess)
	for ; len(responses) > 0; responses = responses[len(excess):] {
		for column, z := range responses[:len(excess)] {
			snr := schema.Power(complex128(z))
			excess[column] += excess[column]*snr + snr
		}
	}
}

// sampleFrontPortable is front.at for places that are given by axis.
func sampleFrontPortable(f *front, placesM *[3][]float64, lengthsM, amplitudes []float64) {
	for i := range lengthsM {
		lengthsM[i], amplitudes[i] = f.at(schema.V(placesM[0][i], placesM[1][i], placesM[2][i]))
	}
}

// formWavePortable gives each element's response, relative to a point with this length and amplitude.
func formWavePortable(responses []complex64, lengthsM, amplitudes []float64, lengthM, amplitude, radPerM float64) {
	perAmplitude := 1 / amplitude
	for i := range lengthsM {
		responses[i] = complex64(scale(quickPhasor(radPerM*(lengthM-lengthsM[i])), amplitudes[i]*perAmplitude))
	}
}

// sumOfTriplesPortable is the real part of the sum of a·b·c.
func sumOfTriplesPortable(a, b, c []complex64) (sum float64) {
	for i := range a {
		sum += real(complex128(a[i]) * complex128(b[i]) * complex128(c[i]))
	}
	return sum
}

// timesSeriesPortable multiplies each product by the sum of the first count powers of its step times another. A span is a
// step to the power of count.
func timesSeriesPortable(products, steps, spans []complex128, step, span complex128, count int) {
	for i := range products {
		ratio := steps[i] * step
		if hasClosedSeries(ratio) {
			products[i] *= closedSeries(ratio, spans[i]*span)
			continue
		}
		var sum complex128
		for range count {
			sum = sum*ratio + 1
		}
		products[i] *= sum
	}
}

// formPulsesPortable gives each delay an equal part of the taps, and sets that to its pulse as addPulse folds it.
func formPulsesPortable(taps, delays []float64, rollOff float64, count int) {
	clear(taps)
	for i, delay := range delays {
		size := len(taps) / len(delays)
		addPulse(taps[i*size:][:size], delay, rollOff, count)
	}
}

// sumRowsPortable sums the matrix's rows, each times its a·b.
func sumRowsPortable(sums, a, b, matrix []complex128) {
	clear(sums)
	for i := range a {
		cmplxs.AddScaled(sums, a[i]*b[i], matrix[i*len(sums):][:len(sums)])
	}
}

// measureGainsPortable sets each magnitude to |gain|·√strength, and raises its peak to that.
func measureGainsPortable(magnitudes, peaks []float64, gains []complex128, strengths []float64) {
	for i, gain := range gains {
		magnitudes[i] = math.Sqrt(schema.Power(gain) * strengths[i])
		if magnitudes[i] > peaks[i] {
			peaks[i] = magnitudes[i]
		}
	}
}

func narrowProductsPortable(products []complex64, a, b []complex128) {
	for i := range products {
		products[i] = complex64(a[i] * b[i])
	}
}

// dotRealRowsPortable sets each of dots to the vector times that row of the matrix.
func dotRealRowsPortable(dots, vector, matrix []float64) {
	for row := range dots {
		dots[row] = floats.Dot(vector, matrix[row*len(vector):][:len(vector)])
	}
}
