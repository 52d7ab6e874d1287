package propagation

import (
	"math"

	"beamloom/internal/scene/material"
	"beamloom/schema"
)

// strength bounds the field of a tube's rays, relative to the antenna's strongest. Its parts along the unit vectors
// of zenith and azimuth are bounded apart, because streets mostly keep them apart and the ground treats them very
// differently.
type strength struct{ vertical, horizontal, whole float64 }

func strengthOf(a schema.Antenna) strength {
	switch {
	case a.Pose.TiltRad != 0:
		return mixed(1)
	case a.Element.Polarization == schema.Horizontal:
		return strength{0, 1, 1}
	default:
		return strength{1, 0, 1}
	}
}

func mixed(whole float64) strength { return strength{whole, whole, whole} }

const ceilingSteps = 256

// ceiling bounds the share of a field that a surface passes on.
type ceiling struct {
	// reflected[i] holds for every cosine of incidence from i/ceilingSteps up.
	reflected   [ceilingSteps + 1]struct{ tm, either float64 }
	transmitted float64
	// crossed, times the tangent of a ray's elevation, bounds what an upright wall turns into the other polarisation.
	// That is sin ψ·cos ψ·|TE + TM|, where the plane of incidence leans by sin ψ = tan(elevation)·cot(incidence).
	crossed float64
}

func ceilingOf(surface *material.Surface) *ceiling {
	if surface == nil {
		return nil
	}
	// The margin covers the ripple of a thick, clear slab between two samples.
	const samplesPerStep, margin = 4, 1.02
	size := func(z complex128) float64 { return min(1, margin*math.Sqrt(schema.Power(z))) }
	c := &ceiling{}
	var tm, either float64
	for i := ceilingSteps * samplesPerStep; i >= 0; i-- {
		cosine := float64(i) / (ceilingSteps * samplesPerStep)
		r, t := surface.Reflect(cosine), surface.Transmit(cosine)
		tm, either = max(tm, size(r.TM)), max(either, size(r.TE), size(r.TM))
		c.reflected[i/samplesPerStep].tm, c.reflected[i/samplesPerStep].either = tm, either
		c.transmitted = max(c.transmitted, size(t.TE), size(t.TM))
		if cosine < 1 {
			c.crossed = max(c.crossed, margin*math.Sqrt(schema.Power(r.TE+r.TM)/(1-cosine*cosine))*cosine)
		}
	}
	return c
}

// lossless reports whether the bound on a reflection is 1 at every angle.
func (c *ceiling) lossless() bool { return c.reflected[ceilingSteps].either == 1 }

// reflect bounds the field after a face, for rays whose elevation has at most this sine.
func (c *ceiling) reflect(s strength, normal vec, leastCosine, steepest float64) strength {
	const trueRad, slack = 1e-4, 1e-3
	share := c.reflected[int(max(0, min(leastCosine, 1))*ceilingSteps)]
	next := mixed(s.whole * share.either)
	switch {
	case steepest > 0.9:
		return next
	case math.Abs(normal.X)+math.Abs(normal.Y) < trueRad:
		next.vertical, next.horizontal = s.vertical*share.tm+slack*s.horizontal, s.horizontal*share.either+slack*s.vertical
	case math.Abs(normal.Z) < trueRad:
		crossed := c.crossed*steepest/math.Sqrt(1-steepest*steepest) + slack
		next.vertical, next.horizontal = s.vertical*share.either+crossed*s.horizontal, s.horizontal*share.either+crossed*s.vertical
	}
	next.whole = min(next.whole, math.Sqrt(next.vertical*next.vertical+next.horizontal*next.horizontal))
	return next
}
