package propagation

import (
	"math"

	"beamloom/schema"
)

// mirroredShare is how much of an endless mirror's field a face reflects, where the ways to the two ends are s₁ and s₂ and
// reducedM is s₁s₂/(s₁+s₂). By physical optics a small plate reflects its area, as the ray sees it, over λ·reducedM.
//
// The rays from a face's own edges already take away what a narrow strip lacks. So a face with edges counts as the square on
// its longest, and the reflections in those edges' coefficients are weakened alike, which keeps the field continuous.
//
// A tile of a wall or a facet of a hill reflects together with its neighbours, as far as their echoes lag by less than a radian.
// For a sphere of radius ρ that is an area of ρλ/2, which gives its true field.
func (s *search) mirroredShare(number int32, cosine, reducedM float64) float64 {
	face, zoneM2 := s.moment.Face(number), s.wavelengthM*reducedM
	if face.Mesh < 0 || float64(face.AreaM2) >= zoneM2 {
		return 1
	}
	flushM2 := s.moment.FlushAreaM2(number, math.Sqrt(zoneM2), 1/(2*s.radPerM*max(cosine, 0.05)))
	if flushM2 >= zoneM2 {
		return 1
	}
	sizeM2 := flushM2 * cosine
	s.moment.EachWedgeOf(number, func(wedge int32) {
		lengthM := s.moment.Wedge(wedge).LengthM
		sizeM2 = max(sizeM2, flushM2, lengthM*lengthM)
	})
	return min(1, sizeM2/zoneM2)
}

// smallFacesShare is the product of that over a route's reflections.
func (s *search) smallFacesShare(r *route) float64 {
	share, atM, fromM := 1.0, 0.0, r.txM
	for i := range r.stops {
		stop := &r.stops[i]
		atM, fromM = atM+stop.pointM.Sub(fromM).Length(), stop.pointM
		if stop.mirror != nil {
			share *= stop.mirror.share
		} else if stop.kind == schema.Reflection {
			share *= s.mirroredShare(stop.face, math.Abs(stop.onward.Dot(s.moment.Face(stop.face).Normal)), atM*(r.lengthM-atM)/r.lengthM)
		}
	}
	return share
}
