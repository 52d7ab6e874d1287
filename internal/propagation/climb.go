package propagation

import (
	"math"

	"beamloom/internal/scene"
	"beamloom/internal/scene/convex"
)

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
