//go:build goexperiment.simd && amd64

package avx512

import (
	"simd/archsimd"
	"slices"
)

// axis is a count of numbers, and the distance between them where they go and where they come from.
type axis struct{ count, to, from int }

// move copies an array from one layout to another. It has at least two axes, of which the last two are copied together.
type move []axis

func newMove(dimensions, toSteps, fromSteps []int) move {
	m := move{{1, 0, 0}, {1, 1, 1}}
	for i, count := range dimensions {
		next, last := axis{count, toSteps[i], fromSteps[i]}, &m[len(m)-1]
		switch {
		case count == 1:
		case last.count == 1 || last.to == count*next.to && last.from == count*next.from:
			*last = axis{last.count * count, next.to, next.from}
		default:
			m = append(m, next)
		}
	}
	// A transposition needs the axis that lies in order at the source beside the one that does at the destination.
	last := len(m) - 1
	if i := slices.IndexFunc(m[:last], func(a axis) bool { return a.from == 1 }); i >= 0 {
		m[i], m[last-1] = m[last-1], m[i]
	}
	return m
}

func (m move) isPlain() bool { return len(m) == 2 && m[0].count == 1 && m[1].from == 1 }

func (m move) run(to, from []float32, toAt, fromAt int) {
	outer, inner := m[0], m[1]
	if len(m) == 2 && outer.from == 1 && inner.to == 1 && inner.from > 1 {
		transpose(to[toAt:], from[fromAt:], outer, inner)
		return
	}
	for range outer.count {
		switch {
		case len(m) > 2:
			m[1:].run(to, from, toAt, fromAt)
		case inner.to == 1 && inner.from == 1:
			copy(to[toAt:toAt+inner.count], from[fromAt:])
		case inner.to == 1 && inner.from == 0:
			fill(to[toAt:toAt+inner.count], from[fromAt])
		default:
			for i := range inner.count {
				to[toAt+i*inner.to] = from[fromAt+i*inner.from]
			}
		}
		toAt, fromAt = toAt+outer.to, fromAt+outer.from
	}
}

func fill(values []float32, x float32) {
	copies := splat(x)
	for i := 0; i < len(values); i += lanes {
		store(values[i:], copies)
	}
}

// transpose fills rows of the destination from columns of the source, in squares of a vector's width.
func transpose(to, from []float32, rows, columns axis) {
	var square [lanes * lanes]float32
	for column := 0; column < columns.count; column += lanes {
		for row := 0; row < rows.count; row += lanes {
			source, target := from[column*columns.from+row:], to[row*rows.to+column:]
			height, width := min(lanes, rows.count-row), min(lanes, columns.count-column)
			if height == lanes && width == lanes {
				transposeSquare(target, source, rows.to, columns.from)
				continue
			}
			for i := range width {
				load(source[i*columns.from:][:height]).Store(square[i*lanes:])
			}
			transposeSquare(square[:], square[:], lanes, lanes)
			for i := range height {
				store(target[i*rows.to:][:width], load(square[i*lanes:]))
			}
		}
	}
}

// These interleave the first halves of two vectors, and the second halves.
var (
	zipFirst  = [lanes]uint32{0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23}
	zipSecond = [lanes]uint32{8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31}
)

// transposeSquare interleaves each row with the one half a square below it, four times over. A pass does two of those.
func transposeSquare(to, from []float32, toStep, fromStep int) {
	var halfway [lanes * lanes]float32
	between := cursorOver(halfway[:], len(halfway))
	zipTwice(between, cursorOver(from, (lanes-1)*fromStep+lanes), lanes, fromStep)
	zipTwice(cursorOver(to, (lanes-1)*toStep+lanes), between, toStep, lanes)
}

func zipTwice(to, from cursor, toStep, fromStep int) {
	first, second := archsimd.LoadUint32x16Array(&zipFirst), archsimd.LoadUint32x16Array(&zipSecond)
	for i := range 4 {
		a, b, c, d := from.load(i*fromStep), from.load((i+4)*fromStep), from.load((i+8)*fromStep), from.load((i+12)*fromStep)
		a, c, b, d = a.ConcatPermute(c, first), a.ConcatPermute(c, second), b.ConcatPermute(d, first), b.ConcatPermute(d, second)
		to.store(4*i*toStep, a.ConcatPermute(b, first))
		to.store((4*i+1)*toStep, a.ConcatPermute(b, second))
		to.store((4*i+2)*toStep, c.ConcatPermute(d, first))
		to.store((4*i+3)*toStep, c.ConcatPermute(d, second))
	}
}
