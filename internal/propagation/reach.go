package propagation

import (
	"math"

	"beamloom/internal/scene"
	"beamloom/internal/scene/convex"
)

// ceilingAt bounds the power of a path that has this gain from its faces and at least this length. The air leaves
// exp(-x) of a field, which is at most 1/(1+x).
func (t *Tracer) ceilingAt(gain, lengthM float64) float64 {
	spreadM := lengthM * (1 + t.airNepersPerM*lengthM)
	return gain / (spreadM * spreadM)
}

// longestM bounds the length of a path that has this gain from its faces, is at least shortestM long, and is kept.
func (s *search) longestM(gain, shortestM float64) float64 {
	airLoss := 1 + s.airNepersPerM*shortestM
	return math.Sqrt(gain / (s.floor * airLoss * airLoss))
}

// reachM is the depth beyond which nothing in the tube matters to this link. A path that is strong enough stays inside
// an ellipsoid whose foci are the apex and the other antenna.
func (s *search) reachM(t *tube, end int, longestM float64) float64 {
	target, r := t.Camera.Local(s.antennas[1-end].frame.OriginM), &t.rect
	towardsM := target.Z + max(target.X*r.Low.U, target.X*r.High.U) + max(target.Y*r.Low.V, target.Y*r.High.V)
	return min(longestM, (longestM*longestM-target.Dot(target))/max(2*(longestM*r.Shortest()-towardsM), 1e-9))
}

// mayDescend reports whether some of the tube's rays could come down to the other antenna strongly enough, by a path
// whose length lies in this range. Unless the tube is shared, it drops the other rays.
//
// Where no face looks down, only the diffraction lowers a ray's slope. So a ray that would pass the other antenna a
// height E too high, on a path of length L = s₁ + s₂, must leave the edge at least E/s₂ from every shadow and reflection
// boundary. Each of the four terms in utd.go is then at most √(s₂L/s₁)/(E·√(2πk)) of the free field, and the path needs
// L/longestM of that field.
func (s *search) mayDescend(t *tube, end int, shortestM, longestM float64) bool {
	if longestM >= s.wayUnderM || t.apertureM == 0 {
		return true
	}
	// That allows a slope of E/L, which is greatest if s₁ is least, and L one and a half times that.
	lengthM := max(1.5*t.apertureM, shortestM)
	slope := 4 * longestM * math.Sqrt((lengthM-t.apertureM)/(2*math.Pi*s.radPerM*t.apertureM*lengthM*lengthM*lengthM))
	riseM := s.antennas[1-end].frame.OriginM.Z - t.Camera.ApexM.Z
	slope += max(riseM/shortestM, riseM/longestM) + 2*MostReflections*scene.LeanRad
	// A slope is a direction's height over its length, and that length varies across the picture.
	limit := convex.Line{A: -t.Camera.U.Z, B: -t.Camera.V.Z, C: max(slope*t.rect.Shortest(), slope*t.rect.Longest()) - t.Camera.W.Z}
	if s.isShared(t, end) || s.isContested(end) {
		_, in := t.Window.Sides(limit)
		return in
	}
	out, in := t.Window.Split(limit, &t.Window, &s.tooSteep)
	if out && in {
		t.rect = t.Window.Rect()
	}
	return in
}
