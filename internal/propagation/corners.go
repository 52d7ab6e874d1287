package propagation

import (
	"math"

	"beamloom/internal/scene"
)

// fadeAtCorners weakens a bend whose point lies near the end of its edge. A ray would otherwise vanish at full strength
// as its point slides off, where a real corner diffracts too and smooths that out.
//
// A term fades over the last Fresnel width of the edge, or over its own distance from its boundary if that is less. So on
// the boundary it keeps the whole jump that it must make up for. Where the outline that the ray sees goes on round the
// corner, as when a link passes obliquely over a roof, both edges have a ray for a short stretch, and fade over just that.
func (s *search) fadeAtCorners(b *bend, pointM vec) {
	w, depthPerM := b.wedge, math.Sqrt(s.radPerM/(2*b.reducedM))
	alongM := pointM.Sub(w.StartM).Dot(w.Direction)
	for end, leftM := range [2]float64{alongM, w.LengthM - alongM} {
		leftM *= b.sinCone // as seen along the ray
		cornerM, outward := w.At(float64(end)*w.LengthM), w.Direction.Scale(float64(2*end-1))
		if leftM*depthPerM >= 1 || s.moment.GoesOn(w, cornerM, outward) {
			continue
		}
		for p, share := range s.sharesBeforeCorner(b, cornerM, outward, leftM) {
			b.terms[p].weight *= min(share, 1)
		}
	}
}

// sharesBeforeCorner gives what is left of each term leftM before a corner. They go on rising past 1.
func (s *search) sharesBeforeCorner(b *bend, cornerM, outward vec, leftM float64) (shares [4]float64) {
	depthPerM := math.Sqrt(s.radPerM / (2 * b.reducedM))
	var perM [4]float64
	for p, t := range b.terms {
		perM[p] = depthPerM * math.Sqrt(1+1/(2*t.depth*t.depth+1e-30))
		shares[p] = leftM * perM[p]
	}
	s.eachEdgeFrom(b.wedge, cornerM, func(onwardM vec) {
		sideways := func(ray vec) float64 { return onwardM.Dot(outward.AddScaled(ray, -ray.Dot(outward))) / b.sinCone }
		if extentM := min(sideways(b.in), sideways(b.out)); extentM > 0 {
			// The path's length falls along the next edge by this slope, and has the curvature 1/reducedM.
			overlapM := b.reducedM * math.Abs(onwardM.Dot(b.in.Sub(b.out))) / extentM
			for p := range shares {
				shares[p] = max(shares[p], min(leftM/(overlapM+1e-12), (leftM+extentM)*perM[p]))
			}
		}
	})
	return shares
}

// eachEdgeFrom calls visit with the way along each other edge of a wedge's faces that starts at one of its corners.
func (s *search) eachEdgeFrom(w *scene.Wedge, cornerM vec, visit func(onwardM vec)) {
	const sameM2 = 1e-7
	for _, face := range w.Faces {
		s.moment.EachWedgeOf(face, func(number int32) {
			other := s.moment.Wedge(number)
			startM, endM := other.StartM.Sub(cornerM), other.At(other.LengthM).Sub(cornerM)
			switch {
			case other == w:
			case startM.Dot(startM) < sameM2:
				visit(endM)
			case endM.Dot(endM) < sameM2:
				visit(startM)
			}
		})
	}
}
