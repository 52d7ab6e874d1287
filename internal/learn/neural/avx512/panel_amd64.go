//go:build goexperiment.simd && amd64

package avx512

var zeros [sparseColumns]float32

// panel is a product's part for a rectangle of b, which is small enough for the first cache.
type panel struct {
	product
	// block numbers the rectangle along the depth.
	block int
}

// eachPanel goes through b in the order of its memory. Each panel is given a share of the next row of panels to fetch.
func (p *product) eachPanel(depth, width int, visit func(panel)) {
	blocks, strips := ceilDiv(p.depth, depth), ceilDiv(p.columns, width)
	for i := range blocks * strips {
		block, strip, next := i/strips, i%strips, p.next
		switch {
		case p.b.columnStep != 1:
			block, strip = i%blocks, i/blocks
			next = shareOf(shareOf(p.b.values, strip+1, width*p.b.columnStep), block, ceilDiv(width*p.b.columnStep, blocks))
		case next == nil:
			large, step := p.b.values, p.b.rowStep
			if p.a.columnStep > step {
				large, step = p.a.values, p.a.columnStep
			}
			next = shareOf(shareOf(large, block+1, depth*step), strip, ceilDiv(depth*step, strips))
		default:
			next = shareOf(next, i, ceilDiv(len(next), blocks*strips))
		}
		first, column := block*depth, strip*width
		part := product{
			rows: p.rows, depth: min(depth, p.depth-first), columns: min(width, p.columns-column), relu: p.relu && block == blocks-1,
			result: p.result.from(0, column), start: matrix{zeros[:], 0, 1}, a: p.a.from(0, first), b: p.b.from(first, column), next: next,
		}
		if block > 0 {
			part.start = part.result
		} else if p.start.values != nil {
			part.start = p.start.from(0, column)
		}
		visit(panel{part, block})
	}
}

func shareOf(values []float32, number, size int) []float32 {
	return values[min(number*size, len(values)):min((number+1)*size, len(values))]
}
