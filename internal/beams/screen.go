package beams

import (
	"math"
	"slices"

	"beamloom/schema"
)

// With many terms the triangle inequality lets many pairs through. So those of a transmitting beam are first rated
// together, as a product of matrices in single precision, which costs a fraction of trying them.

// leastScreened is the number of terms from which that pays.
const leastScreened = 32

// screen lowers the bound of each of a beam's pairs to little more than its amplitude, and sorts them by it.
func (r *Rater) screen(txBeam int, pairs []candidate) {
	const rounding = 1e-4 // as a share of the bound
	m, terms, count := &r.matrix, r.tx.terms, r.recipe.Subcarriers
	columns, unit := roundUp(count, columnBlock), slices.Max(r.strengths)
	if !r.search.laidOut {
		m.right, r.search.laidOut = resized(m.right, terms*columns), true
		clear(m.right)
		for term := range terms {
			row := m.right[term*columns:][:count]
			for k, value := range r.spectra[term*count:][:count] {
				row[k] = complex64(scale(value, 1/unit))
			}
		}
	}
	for some := range slices.Chunk(pairs, columnBlock) {
		m.left, m.product = resized(m.left, len(some)*terms), resized(m.product, len(some)*columns)
		for i, pair := range some {
			narrowProducts(m.left[i*terms:][:terms], r.tx.gainsOf(txBeam), r.rx.gainsOf(pair.number))
		}
		multiply(m.product, m.left, m.right, terms, columns)
		for i, pair := range some {
			power := 0.0
			for _, response := range m.product[i*columns:][:count] {
				power += schema.Power(complex128(response))
			}
			some[i].score = unit*math.Sqrt(power/float64(count)) + rounding*pair.score
		}
	}
	sortByScore(pairs)
}
