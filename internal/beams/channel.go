package beams

import (
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"beamloom/internal/formats/numpy"
	"beamloom/schema/dataset"
)

// ChannelShape is that of a station's channel matrices: subcarriers, receiving ports and transmitting ports.
func (r *Rater) ChannelShape(station string) []int {
	return []int{r.recipe.Subcarriers, r.receiver.inputs(), r.transmitter(station).inputs()}
}

// Channel fills matrix, of ChannelShape, with the H[k] that the labels are made from. It leaves no link loaded.
func (r *Rater) Channel(s *dataset.Sample, matrix []complex64) {
	r.loadPaths(s)
	r.formTerms(s, r.throughPulse, false)
	r.multiplyOut(matrix)
}

// FrequencyResponse is Channel without the pulse, and with each path's whole delay.
func (r *Rater) FrequencyResponse(s *dataset.Sample, matrix []complex64) {
	r.aim(s)
	r.formTerms(s, r.withoutPulse, false)
	r.multiplyOut(matrix)
}

func (r *Rater) multiplyOut(matrix []complex64) {
	m, count, terms, rxSize, txSize := &r.matrix, r.recipe.Subcarriers, r.tx.terms, r.rx.inputs(), r.tx.inputs()
	if terms == 0 {
		clear(matrix)
		return
	}
	for first := 0; first < count*rxSize && !r.halted(); first += rowsAtOnce {
		rows := min(rowsAtOnce, count*rxSize-first)
		m.left = resized(m.left, rows*terms)
		for row := range rows {
			k, port := (first+row)/rxSize, (first+row)%rxSize
			for term := range terms {
				m.left[row*terms+term] = complex64(r.spectra[term*count+k] * complex128(r.rx.responses[term*rxSize+port]))
			}
		}
		multiply(matrix[first*txSize:][:rows*txSize], m.left, r.tx.responses, terms, txSize)
	}
}

// ChannelPower returns the mean over the subcarriers of the channel matrix's squared Frobenius norm. A device with
// measured beams counts as an array of their peak gain. It needs no noise level, and leaves no link loaded.
func (r *Rater) ChannelPower(s *dataset.Sample) float64 {
	switch r.recipe.From {
	case dataset.ChannelColumn:
		return floats.Sum(numpy.View[float64](s.Arrays[dataset.ChannelPowerColumn]))
	case dataset.PairGainsColumn: // which are of a full orthogonal codebook
		gains := numpy.View[float64](s.Arrays[dataset.PairGainsColumn])
		return floats.Dot(gains, gains)
	}
	if r.loadPaths(s); r.hasClosedForm() {
		return r.closedPower(s)
	}
	r.formTerms(s, r.throughPulse, false)
	return r.termsPower() / float64(r.recipe.Subcarriers) * r.tx.peakGain / float64(r.tx.Size()) * r.rx.peakGain / float64(r.rx.Size())
}

// termsPower sums, over every two terms, the product of the overlaps of their three factors. It takes the terms in blocks,
// each with itself and, twice, with those before it.
func (r *Rater) termsPower() (total float64) {
	m, terms := &r.matrix, r.tx.terms
	if terms == 0 || r.halted() {
		return 0
	}
	unit := slices.Max(r.strengths) + 1e-300 // which keeps weak links in the range of single precision
	m.left = resized(m.left, len(r.spectra))
	for i, value := range r.spectra {
		m.left[i] = complex64(scale(value, 1/unit))
	}
	m.product = resized(m.product, 3*terms*columnBlock)
	for first := 0; first < terms && !r.halted(); first += columnBlock {
		end := min(first+columnBlock, terms)
		var overlaps [3][]complex64
		for i, factors := range [3][]complex64{r.tx.responses, r.rx.responses, m.left} {
			size := len(factors) / terms
			m.right = resized(m.right, size*columnBlock)
			clear(m.right)
			for term := first; term < end; term++ {
				for at, z := range factors[term*size:][:size] {
					m.right[at*columnBlock+term-first] = complex(real(z), -imag(z))
				}
			}
			overlaps[i] = m.product[i*terms*columnBlock:][:end*columnBlock]
			multiply(overlaps[i], factors[:end*size], m.right, size, columnBlock)
		}
		for row := 0; row < end; row += columnBlock {
			from, to := row*columnBlock, min(row+columnBlock, end)*columnBlock
			total += float64(min(2, 1+first-row)) * sumOfTriples(overlaps[0][from:to], overlaps[1][from:to], overlaps[2][from:to])
		}
	}
	return total * unit * unit
}

// closedPower is termsPower for a link with a closed form. By Parseval's theorem the mean over the subcarriers is a sum
// over the taps.
func (r *Rater) closedPower(s *dataset.Sample) (total float64) {
	r.factors = r.factors[:0]
	for i := range s.Paths {
		r.factors = append(r.factors, s.Paths[i].Gain)
	}
	r.tx.listed.set(r.tx.Array, r.tx.waves)
	r.rx.listed.set(r.rx.Array, r.rx.waves)
	for i := 0; i < len(s.Paths) && !r.halted(); i++ {
		for _, e := range r.ends() {
			e.overlapping = resized(e.overlapping, i+1)
			e.overlaps(e.overlapping, &e.listed, &e.waves[i])
		}
		r.dots = resized(r.dots, i+1)
		dotRealRows(r.dots, r.tapsOf(i), r.taps)
		conjugate, gains, tx, rx := cmplx.Conj(r.factors[i]), r.factors[:i+1], r.tx.overlapping[:i+1], r.rx.overlapping[:i+1]
		for j, dot := range r.dots {
			term := dot * real(gains[j]*conjugate*tx[j]*rx[j])
			if j < i {
				term *= 2
			}
			total += term
		}
	}
	return total
}
