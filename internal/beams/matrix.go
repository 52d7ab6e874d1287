package beams

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"beamloom/internal/formats/numpy"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

const (
	// leftoverShare is the share of a matrix's power that its factors may leave out. It lies above the rounding of
	// float32, which is near 1e-15, and changes an amplitude by at most a millionth of the whole channel's.
	leftoverShare = 1e-12
	// mostFactors is the rank beyond which rating every pair is quicker than the search.
	mostFactors = 12
)

// matrixSpace is the storage for links that come as matrices, or are turned into them.
type matrixSpace struct {
	values, halfway      []complex128
	tx, rx               factors
	left, right, product []complex64
	excess               []float64
}

// factors is an orthonormal basis of a matrix's rows, and each row's coefficients in it.
type factors struct {
	basis        []complex128 // for each vector, then each column
	coefficients []complex128 // for each vector, then each row
	leftovers    []float64    // each row's power outside the basis
	rank         int
}

func powerOf(values []complex128) float64 {
	parts := numpy.View[float64](numpy.Bytes(values...))
	return floats.Dot(parts, parts)
}

// MatrixPower is the sum of the squared magnitudes of stored values, of NumPy's type "<c8" or "<c16".
func MatrixPower(dtype string, stored []byte) (sum float64) {
	if dtype == numpy.Complex128 {
		return powerOf(numpy.View[complex128](stored))
	}
	wide := make([]complex128, 512) // small enough for the first cache
	for narrow := range slices.Chunk(numpy.View[complex64](stored), len(wide)) {
		widen(wide, narrow)
		sum += powerOf(wide[:len(narrow)])
	}
	return sum
}

// find is Gram-Schmidt with the strongest remaining row as the pivot. It gives up past mostFactors.
func (f *factors) find(matrix []complex128, columns int) bool {
	f.basis, f.coefficients, f.leftovers, f.rank = f.basis[:0], f.coefficients[:0], f.leftovers[:0], 0
	for row := range slices.Chunk(matrix, columns) {
		f.leftovers = append(f.leftovers, powerOf(row))
	}
	for negligible := leftoverShare * floats.Sum(f.leftovers); floats.Sum(f.leftovers) > negligible; f.rank++ {
		if f.rank == mostFactors {
			return false
		}
		f.basis = append(f.basis, matrix[floats.MaxIdx(f.leftovers)*columns:][:columns]...)
		earlier, vector := f.basis[:f.rank*columns], f.basis[f.rank*columns:]
		for range 2 { // the second pass removes the rounding of the first
			for other := range slices.Chunk(earlier, columns) {
				cmplxs.AddScaled(vector, -cmplxs.Dot(other, vector), other)
			}
		}
		normalized(vector)
		rows := len(f.leftovers)
		f.coefficients = slices.Grow(f.coefficients, rows)[:(f.rank+1)*rows]
		dotRows(f.coefficients[f.rank*rows:], vector, matrix)
		for i, coefficient := range f.coefficients[f.rank*rows:] {
			f.leftovers[i] -= schema.Power(coefficient)
		}
	}
	return true
}

// matrixIn returns a stored matrix of either precision as complex128.
func (r *Rater) matrixIn(stored []byte) []complex128 {
	count := r.recipe.Subcarriers * r.tx.inputs() * r.rx.inputs()
	if len(stored) == 16*count {
		return numpy.View[complex128](stored)
	}
	r.matrix.values = resized(r.matrix.values, len(stored)/8)
	widen(r.matrix.values, numpy.View[complex64](stored))
	return r.matrix.values
}

// loadMatrix takes H[subcarrier][rx element][tx element]. A few paths make a matrix of low rank at both ends, so it is
// a short sum of terms that the search can take for paths, at a twentieth of the cost of multiplying it out.
func (r *Rater) loadMatrix(stored []byte) {
	m, matrix, count := &r.matrix, r.matrixIn(stored), r.recipe.Subcarriers
	if !m.tx.find(matrix, r.tx.inputs()) || !m.rx.find(m.tx.coefficients, r.rx.inputs()) {
		r.tabulate(matrix)
		return
	}
	// Term j·tx.rank + i has receive vector j and transmit vector i, which is the order of the coefficients.
	terms := m.tx.rank * m.rx.rank
	r.tx.project(m.tx.basis, terms, func(term int) int { return term % m.tx.rank })
	r.rx.project(m.rx.basis, terms, func(term int) int { return term / m.tx.rank })
	r.spectra, r.strengths = append(r.spectra[:0], m.rx.coefficients...), r.strengths[:0]
	for spectrum := range slices.Chunk(r.spectra, count) {
		r.strengths = append(r.strengths, math.Sqrt(powerOf(spectrum)/float64(count)))
	}
	r.nullPower = nullShare * floats.Dot(r.strengths, r.strengths)
}

// project sets each beam's gain for each term, which has one of the basis vectors.
func (e *end) project(basis []complex128, terms int, vectorOf func(term int) int) {
	e.terms, e.gains = terms, e.gains[:0]
	for weights := range e.vectors() {
		e.projections = e.projections[:0]
		for vector := range slices.Chunk(basis, len(weights)) {
			e.projections = append(e.projections, cmplxs.Dot(weights, vector))
		}
		for term := range terms {
			e.gains = append(e.gains, e.projections[vectorOf(term)])
		}
	}
}

// tabulate works out every pair's response.
func (r *Rater) tabulate(matrix []complex128) {
	count := r.recipe.Subcarriers
	r.table, r.matrix.halfway = resized(r.table, r.Pairs()*count), resized(r.matrix.halfway, count*r.rx.inputs())
	unfilled := r.table
	for txWeights := range r.tx.vectors() {
		dotRows(r.matrix.halfway, txWeights, matrix)
		for rxWeights := range r.rx.vectors() {
			dotRows(unfilled[:count], rxWeights, r.matrix.halfway)
			unfilled = unfilled[count:]
		}
	}
	r.nullPower = nullShare * powerOf(matrix) / float64(count)
}

// loadTable takes each pair's magnitude on the one subcarrier, or 1 for the best pair where nothing else is known.
func (r *Rater) loadTable(stored []byte) {
	r.table = resized(r.table, r.Pairs()*r.recipe.Subcarriers)
	clear(r.table)
	if r.recipe.From == dataset.PairGainsColumn {
		for pair, gain := range numpy.View[float64](stored) {
			r.table[pair] = complex(gain, 0)
		}
	} else if len(stored) > 0 {
		r.table[numpy.View[int32](stored)[0]] = 1
	}
	r.nullPower = nullShare * powerOf(r.table)
}

// bestInTable is Best for a link whose responses are all at hand.
func (r *Rater) bestInTable(count int) {
	needed := 0.0
	for pair := range r.Pairs() {
		needed = r.try(pair/len(r.rx.beams), pair%len(r.rx.beams), count, needed)
	}
}

// Gain returns a pair's root mean square amplitude on the loaded link, without the noise level.
func (r *Rater) Gain(pair int) float64 {
	return math.Sqrt(r.respond(pair/len(r.rx.beams), pair%len(r.rx.beams)))
}

// AppendRates appends the rate of every pair on the loaded link, to the precision of float32.
func (r *Rater) AppendRates(rates []float32) []float32 {
	rates = slices.Grow(rates, r.Pairs())
	if len(r.table) > 0 || r.tx.terms == 0 {
		for pair := range r.Pairs() {
			rates = append(rates, float32(r.Rate(pair)))
		}
		return rates
	}
	// This many factors of 1 + SNR, each under 190 dB, fit in a float64.
	const perLogarithm = 16
	m, count, rxBeams := &r.matrix, r.recipe.Subcarriers, len(r.rx.beams)
	m.excess = resized(m.excess, rxBeams)
	r.layOutGains()
	overNoise, perNat := math.Sqrt(r.recipe.PowerOverNoise), 1/(math.Ln2*float64(count))
	for txBeam := range r.tx.beams {
		if r.halted() {
			return append(rates, make([]float32, (len(r.tx.beams)-txBeam)*rxBeams)...)
		}
		rates = append(rates, make([]float32, rxBeams)...)
		row := rates[len(rates)-rxBeams:]
		for responses := range slices.Chunk(r.respondToBeam(txBeam, overNoise), perLogarithm*rxBeams) {
			compound(m.excess, responses)
			for rxBeam, excess := range m.excess {
				row[rxBeam] += float32(perNat * quickLog1p(excess))
			}
		}
	}
	return rates
}

// quickLog1p is good for float32. Most pairs lie far under the noise, where the series is short.
func quickLog1p(x float64) float64 {
	if x < 0.02 {
		return x * (1 - x*(1./2-x*(1./3-x*(1./4-x/5))))
	}
	return math.Log(1 + x)
}

// layOutGains readies respondToBeam for the loaded link.
func (r *Rater) layOutGains() {
	m, terms, rxBeams := &r.matrix, r.tx.terms, len(r.rx.beams)
	m.right = resized(m.right, terms*rxBeams)
	for beam := range rxBeams {
		for term, gain := range r.rx.gainsOf(beam) {
			m.right[term*rxBeams+beam] = complex64(gain)
		}
	}
}

// respondToBeam returns the response on each subcarrier, then each receiving beam, times a factor.
func (r *Rater) respondToBeam(txBeam int, factor float64) []complex64 {
	m, count, terms, rxBeams := &r.matrix, r.recipe.Subcarriers, r.tx.terms, len(r.rx.beams)
	m.left, m.product = resized(m.left, count*terms), resized(m.product, count*rxBeams)
	for term, gain := range r.tx.gainsOf(txBeam) {
		gain = scale(gain, factor)
		for k, response := range r.spectra[term*count:][:count] {
			m.left[k*terms+term] = complex64(gain * response)
		}
	}
	multiply(m.product, m.left, m.right, terms, rxBeams)
	return m.product
}
