package shadowing

import (
	"math"

	"beamloom/internal/propagation"
	"beamloom/internal/scene"
	"beamloom/schema"
)

// screen is a body that absorbs. To each ray it is a rectangle across that ray, as in blockage model B of 3GPP
// TR 38.901, section 7.6.4.2. That model keeps only a level. Fresnel's integrals over the same rectangle keep the phase
// too, and so the ripples of the two waves that pass on either side.
type screen struct {
	centerM vec
	// The body's section is an ellipse with these half axes, along its heading and to its left.
	halfLengthM, halfWidthM, halfHeightM float64
	sinYaw, cosYaw                       float64
	// A drone is an ellipsoid with these half axes instead, which tip with it. The wave can pass underneath.
	flies     bool
	halfAxesM [3]vec
}

// The ripples fall as 1/ν and never end, so they are faded out between these distances from the body's side, in units
// of ν and in metres. At ν = 10 they are 0.2 dB.
const (
	fullRipplesNu, noRipplesNu = 10, 14
	fullRipplesM, noRipplesM   = 3, 4
)

// Whatever stands reaches into the ground, so nothing passes under it. But it fades out for a ray that runs between these
// depths below its feet, as under a bridge.
const fullUnderfootM, noUnderfootM = 0.25, 0.75

func screenOf(body schema.Vehicle) screen {
	const riderM = 0.6 // the bicycle before and behind the rider is mostly air
	s := screen{centerM: body.CenterM, halfLengthM: body.SizeM.X / 2, halfWidthM: body.SizeM.Y / 2, halfHeightM: body.SizeM.Z / 2,
		flies: body.Class == schema.Drone}
	if body.Class == schema.Cyclist {
		s.halfLengthM = min(s.halfLengthM, riderM/2)
	}
	s.sinYaw, s.cosYaw = math.Sincos(body.YawRad)
	if s.flies {
		f := body.Frame()
		s.halfAxesM = [3]vec{f.Forward.Scale(s.halfLengthM), f.Left.Scale(s.halfWidthM), f.Up.Scale(s.halfHeightM)}
	}
	return s
}

// sighting is the screen as one leg sees it: where it crosses, and its sides measured from the ray and across it.
type sighting struct{ alongM, nearSideM, farSideM, bottomM, topM float64 }

// sight reports false for a screen that is not between the leg's ends, or is too far aside to matter.
func (s *screen) sight(l *leg) (seen sighting, between bool) {
	if s.flies {
		return s.sightInTheAir(l)
	}
	dx, dy, d := s.centerM.X-l.fromM.X, s.centerM.Y-l.fromM.Y, &l.direction
	level2, ahead, aside := d.X*d.X+d.Y*d.Y, dx*d.X+dy*d.Y, dy*d.X-dx*d.Y
	reachM := noRipplesM + max(s.halfLengthM, s.halfWidthM)
	if s.halfHeightM == 0 || ahead <= 0 || ahead >= l.lengthM*level2 || aside*aside >= reachM*reachM*level2 {
		return seen, false
	}
	level, alongM := math.Sqrt(level2), ahead/level2
	sin, cos := (d.X*s.sinYaw-d.Y*s.cosYaw)/level, (d.X*s.cosYaw+d.Y*s.sinYaw)/level
	halfM := math.Sqrt(s.halfLengthM*s.halfLengthM*sin*sin + s.halfWidthM*s.halfWidthM*cos*cos)
	asideM, aboveM := math.Abs(aside)/level, s.centerM.Z-l.fromM.Z-alongM*d.Z
	return sighting{alongM, asideM - halfM, asideM + halfM, (aboveM - s.halfHeightM) * level, (aboveM + s.halfHeightM) * level}, true
}

// sightInTheAir lays the rectangle along the axes of the ellipsoid's outline, since a drone may lean or be seen from below.
func (s *screen) sightInTheAir(l *leg) (seen sighting, between bool) {
	awayM := s.centerM.Sub(l.fromM)
	alongM, reachM := awayM.Dot(l.direction), math.Sqrt2*(noRipplesM+max(s.halfLengthM, s.halfWidthM, s.halfHeightM))
	if alongM <= 0 || alongM >= l.lengthM || awayM.Dot(awayM)-alongM*alongM >= reachM*reachM {
		return seen, false
	}
	spread := func(one, other vec) (sumM2 float64) {
		for _, axisM := range s.halfAxesM {
			sumM2 += axisM.Dot(one) * axisM.Dot(other)
		}
		return sumM2
	}
	u, v := scene.Plane{Normal: l.direction}.Axes()
	sin, cos := math.Sincos(math.Atan2(2*spread(u, v), spread(u, u)-spread(v, v)) / 2)
	u, v = u.Scale(cos).AddScaled(v, sin), v.Scale(cos).AddScaled(u, -sin)
	asideM, aboveM, halfM, halfUpM := math.Abs(awayM.Dot(u)), awayM.Dot(v), math.Sqrt(spread(u, u)), math.Sqrt(spread(v, v))
	return sighting{alongM, asideM - halfM, asideM + halfM, aboveM - halfUpM, aboveM + halfUpM}, true
}

func (s *screen) cuts(l *leg) bool {
	seen, between := s.sight(l)
	return between && seen.nearSideM < 0 && seen.bottomM < 0 && seen.topM > 0
}

// factor is the field behind the screen as a share of the free field: by Babinet's principle, 1 less what an opening of
// its shape would pass.
func (s *screen) factor(l *leg, wavelengthM float64) complex128 {
	seen, between := s.sight(l)
	if !between {
		return 1
	}
	nuPerM := math.Sqrt(2 / wavelengthM * (1/(l.beforeM+seen.alongM) + 1/(l.lengthM-seen.alongM+l.afterM)))
	clearM := max(seen.nearSideM, -seen.topM)
	if s.flies {
		clearM = max(clearM, seen.bottomM)
	}
	weight := fade(clearM*nuPerM, fullRipplesNu, noRipplesNu) * fade(clearM, fullRipplesM, noRipplesM)
	if !s.flies {
		weight *= fade(seen.bottomM, fullUnderfootM, noUnderfootM)
	}
	if weight == 0 {
		return 1
	}
	across := propagation.HalfPlane(seen.nearSideM*nuPerM) - propagation.HalfPlane(seen.farSideM*nuPerM)
	below := complex(1, 0)
	if s.flies {
		below = propagation.HalfPlane(seen.bottomM * nuPerM)
	}
	return 1 - complex(weight, 0)*across*(below-propagation.HalfPlane(seen.topM*nuPerM))
}

// fade goes smoothly from 1 to 0 between two values.
func fade(value, full, none float64) float64 {
	t := min(max((none-value)/(none-full), 0), 1)
	return t * t * (3 - 2*t)
}
