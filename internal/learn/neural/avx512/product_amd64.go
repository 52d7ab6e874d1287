//go:build goexperiment.simd && amd64

package avx512

import "math"

// matrix has a step of 1 along its rows or its columns.
type matrix struct {
	values              []float32
	rowStep, columnStep int
}

func (m matrix) from(row, column int) matrix {
	return matrix{m.values[row*m.rowStep+column*m.columnStep:], m.rowStep, m.columnStep}
}

// first checks that the matrix has so many rows and columns.
func (m matrix) first(rows, columns int) *float32 {
	_ = m.values[(rows-1)*m.rowStep+(columns-1)*m.columnStep]
	return &m.values[0]
}

// copyTo lays the matrix out in rows that are this far apart.
func (m matrix) copyTo(values []float32, rows, columns, rowStep int) matrix {
	move{{rows, rowStep, m.rowStep}, {columns, 1, m.columnStep}}.run(values, m.values, 0, 0)
	return matrix{values, rowStep, 1}
}

// product is result = start + a b, with or without a ReLU. Each sum runs in the order of the depth, whatever computes it.
type product struct {
	rows, depth, columns int
	// start may be empty, a bias with a row step of 0, or the result itself.
	result, start, a, b matrix
	relu                bool
	// next, if set, is fetched into the cache meanwhile.
	next []float32
}

// strip is a panel as the assembly takes it. Its steps are in bytes.
type strip struct {
	result, start, a, b, next                          *float32
	resultRow, startRow, aRow, aColumn, bRow, nextStep int
	rows, depth                                        int
	columns                                            uint64 // a bit for each
	floor                                              float32
}

// strip takes the number of turns of the innermost loop, each of which fetches a little of what comes next.
func (p *product) strip(turns int) strip {
	s := strip{
		result: p.result.first(p.rows, p.columns), start: p.start.first(p.rows, p.columns),
		a: p.a.first(p.rows, p.depth), b: p.b.first(p.depth, p.columns),
		resultRow: floatBytes * p.result.rowStep, startRow: floatBytes * p.start.rowStep,
		aRow: floatBytes * p.a.rowStep, aColumn: floatBytes * p.a.columnStep, bRow: floatBytes * p.b.rowStep,
		rows: p.rows, depth: p.depth, columns: 1<<p.columns - 1, floor: float32(math.Inf(-1)),
	}
	s.next = s.b
	if len(p.next) > 0 {
		s.next, s.nextStep = &p.next[0], min(ceilDiv(floatBytes*len(p.next), max(turns, 1)), floatBytes*lanes)
	}
	if p.relu {
		s.floor = 0
	}
	return s
}

//go:noescape
func multiplyStrip1(s *strip)

//go:noescape
func multiplyStrip2(s *strip)

//go:noescape
func multiplyStrip3(s *strip)

//go:noescape
func multiplyStrip4(s *strip)

func (s *strip) multiply(vectors int) {
	switch vectors {
	case 1:
		multiplyStrip1(s)
	case 2:
		multiplyStrip2(s)
	case 3:
		multiplyStrip3(s)
	default:
		multiplyStrip4(s)
	}
}

func (w *workspace) multiply(p *product) {
	// Rows that lie a large power of two apart would crowd into a few of the cache's sets. Copying pays from some rows of a on.
	const mostVectors, mostDepth, rowsAtOnce, crowdedStep, leastRowsToCopy = 4, 128, 6, 256, 48
	width := lanes * evenShare(ceilDiv(p.columns, lanes), mostVectors)
	p.eachPanel(evenShare(p.depth, mostDepth), width, func(p panel) {
		if p.b.columnStep != 1 || p.b.rowStep%crowdedStep == 0 && p.rows >= leastRowsToCopy {
			p.b = p.b.copyTo(w.panel.take(p.depth*width), p.depth, p.columns, width)
		}
		s := p.strip(ceilDiv(p.rows, rowsAtOnce) * p.depth)
		s.multiply(ceilDiv(p.columns, lanes))
	})
}
