// Package beams turns paths into beams: array responses, codebooks, the wideband channel, the search for the best
// pairs, and what follows from them along a track. docs/labels.md gives the formulas.
package beams

import (
	"math"
	"math/cmplx"

	"beamloom/schema"
)

// Array is a grid of elements along a device's forward, left and up axes. Element 0 stands at the antenna's
// position, and the forward index varies fastest.
type Array struct {
	Elements           [3]int
	SpacingWavelengths float64
}

// Size is the number of elements.
func (a Array) Size() int { return a.Elements[0] * a.Elements[1] * a.Elements[2] }

// A wave is a plane wave across an array. Along each axis, step is the response of an element over that of the one
// before, and span is step to the power of the number of elements.
type wave [3]struct{ step, span complex128 }

func phasor(rad float64) complex128 {
	sin, cos := math.Sincos(rad)
	return complex(cos, sin)
}

func scale(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

func (a Array) waveWithSteps(stepsRad [3]float64) (w wave) {
	for axis, count := range a.Elements {
		if count > 1 {
			w[axis].step, w[axis].span = phasor(stepsRad[axis]), phasor(stepsRad[axis]*float64(count))
		}
	}
	return w
}

// waveFrom applies exp(+j·2π·r·u/λ) to a direction u in the device's frame, at either end of a link.
func (a Array) waveFrom(direction schema.Vec3) wave {
	return a.waveWithSteps(direction.Scale(2 * math.Pi * a.SpacingWavelengths).Array())
}

// appendResponse appends each element's response to the wave.
func (a Array) appendResponse(to []complex128, w *wave) []complex128 {
	start := len(to)
	to = append(to, 1)
	for axis, count := range a.Elements {
		stride := len(to) - start
		for range stride * (count - 1) {
			to = append(to, to[len(to)-stride]*w[axis].step)
		}
	}
	return to
}

// waveList holds waves by axis, so that vector instructions can take several at once.
type waveList [3]struct{ steps, spans []complex128 }

func (l *waveList) set(a Array, waves []wave) {
	for axis := range l {
		along := &l[axis]
		along.steps, along.spans = along.steps[:0], along.spans[:0]
		for i := 0; i < len(waves) && a.Elements[axis] > 1; i++ {
			along.steps, along.spans = append(along.steps, waves[i][axis].step), append(along.spans, waves[i][axis].span)
		}
	}
}

// overlaps sets, for each of the list's first waves, the sum over the elements of its response times the conjugate of
// the other wave's.
func (a *Array) overlaps(sums []complex128, list *waveList, conjugated *wave) {
	for i := range sums {
		sums[i] = 1
	}
	for axis, count := range &a.Elements {
		if count > 1 {
			timesSeries(sums, list[axis].steps, list[axis].spans, cmplx.Conj(conjugated[axis].step), cmplx.Conj(conjugated[axis].span), count)
		}
	}
}

// leastGap is the squared distance of a ratio from 1 under which the closed form of its series is 0/0.
const leastGap = 1e-6

func hasClosedSeries(ratio complex128) bool { return schema.Power(ratio-1) > leastGap }

// closedSeries is the sum of a ratio's first powers, given the next one.
func closedSeries(ratio, next complex128) complex128 {
	return scale((next-1)*cmplx.Conj(ratio-1), 1/schema.Power(ratio-1))
}
