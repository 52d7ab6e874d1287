//go:build goexperiment.simd && amd64

package avx512

import (
	"math/bits"
	"simd/archsimd"
	"slices"
)

// A sparse product's panel is as wide as the sums that hide the latency of a multiply-add, and fits the first cache.
const sparseColumns, sparseDepth = 8 * lanes, 64

// sparseRows lists the numbers of a matrix that are not zero, row by row for one block of its columns after another.
type sparseRows struct {
	values []float32
	// places are those of the rows of a panel that each value multiplies.
	places []uint32
	// bounds has 0, and then the end of each row of each block.
	bounds []int
}

var firstPlaces = [lanes]uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// list gives up once more than this share of the numbers so far are not zero.
func (s *sparseRows) list(m matrix, rows, columns int, mostShare float64, turned *scratch) bool {
	room := int(mostShare*float64(rows*columns)) + rows*sparseDepth + lanes
	s.values, s.places, s.bounds = slices.Grow(s.values[:0], room)[:room], slices.Grow(s.places[:0], room)[:room], append(s.bounds[:0], 0)
	for first := 0; first < columns; first += sparseDepth {
		block, width := m.from(0, first), min(sparseDepth, columns-first)
		if block.columnStep != 1 {
			block = block.copyTo(turned.take(rows*sparseDepth), rows, width, sparseDepth)
		}
		if float64(s.listBlock(block, rows, width)) > mostShare*float64(rows*(first+width)) {
			return false
		}
	}
	return true
}

func (s *sparseRows) listBlock(block matrix, rows, width int) (count int) {
	first := archsimd.LoadUint32x16Array(&firstPlaces).Mul(archsimd.BroadcastUint32x16(sparseColumns))
	step, values, allPlaces := archsimd.BroadcastUint32x16(lanes*sparseColumns), s.values, s.places
	count = s.bounds[len(s.bounds)-1]
	for i := range rows {
		row, places := block.values[i*block.rowStep:][:width], first
		for j := 0; j < width; j += lanes {
			x := load(row[j:])
			kept := x.NotEqual(vector{})
			x.Compress(kept).Store(values[count:])
			places.Compress(kept).Store(allPlaces[count:])
			count, places = count+bits.OnesCount16(kept.ToBits()), places.Add(step)
		}
		s.bounds = append(s.bounds, count)
	}
	return count
}

//go:noescape
func multiplySparseStrip(s *strip, values *float32, places *uint32, bounds *int)

// multiplySparse does the product, and says so, if it is wide and much of a is zero, as after the ReLU of a wide layer.
func (w *workspace) multiplySparse(p *product) bool {
	const leastRows, leastColumns, mostShare = 32, 2 * sparseColumns, 0.5
	listed := &w.nonzero
	if p.rows < leastRows || p.columns < leastColumns || !listed.list(p.a, p.rows, p.depth, mostShare, &w.turned) {
		return false
	}
	p.eachPanel(sparseDepth, sparseColumns, func(p panel) {
		if p.columns < sparseColumns {
			w.multiply(&p.product)
			return
		}
		p.b = p.b.copyTo(w.panel.take(sparseDepth*sparseColumns), p.depth, sparseColumns, sparseColumns)
		bounds := listed.bounds[p.block*p.rows:][:p.rows+1]
		s := p.strip(bounds[p.rows] - bounds[0])
		multiplySparseStrip(&s, &listed.values[0], &listed.places[0], &bounds[0])
	})
	return true
}
