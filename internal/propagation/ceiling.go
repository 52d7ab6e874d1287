package propagation

import (
	"math"

	"beamloom/internal/scene/convex"
	"beamloom/internal/scene/material"
	"beamloom/schema"
)

// strength bounds the field of a tube's rays, relative to the antenna's strongest. Its parts along the unit vectors
// of zenith and azimuth are bounded apart, because streets mostly keep them apart and the ground treats them very
// differently.
type strength struct{ vertical, horizontal float64 }

func strengthOf(a schema.Antenna) strength {
	switch {
	case a.Pose.TiltRad != 0 || a.Element.Ports() > 1 || a.Element.Pattern == schema.Tabulated:
		return strength{1, 1}
	case a.Element.Polarization == schema.Horizontal:
		return strength{0, 1}
	default:
		return strength{1, 0}
	}
}

func (s strength) mix(share float64, other strength, otherShare float64) strength {
	return strength{share*s.vertical + otherShare*other.vertical, share*s.horizontal + otherShare*other.horizontal}
}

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
	const samplesPerStep, samples = 4, 4 * ceilingSteps
	size := func(z complex128) float64 { return math.Sqrt(schema.Power(z)) }
	// The margin between two samples is the step from one to the other. That is wide where a thick, clear slab ripples,
	// and slight elsewhere.
	most := func(z, last complex128) float64 { return min(1, max(size(z), size(last))+size(z-last)+1e-3) }
	c := &ceiling{}
	var tm, either float64
	lastR, lastT := surface.Reflect(1), surface.Transmit(1)
	for i := samples; i >= 0; i-- {
		cosine := float64(i) / samples
		r, t := surface.Reflect(cosine), surface.Transmit(cosine)
		tm = max(tm, most(r.TM, lastR.TM))
		either = max(either, tm, most(r.TE, lastR.TE))
		c.reflected[i/samplesPerStep].tm, c.reflected[i/samplesPerStep].either = tm, either
		if t != (material.Polarized{}) {
			c.transmitted = max(c.transmitted, most(t.TE, lastT.TE), most(t.TM, lastT.TM))
		}
		if cosine < 1 {
			const margin = 1.02
			c.crossed = max(c.crossed, margin*size(r.TE+r.TM)/math.Sqrt(1-cosine*cosine)*cosine)
		}
		lastR, lastT = r, t
	}
	return c
}

// lossless reports whether the bound on a reflection is 1 at every angle.
func (c *ceiling) lossless() bool { return c.reflected[ceilingSteps].tm == 1 }

// bounce is a tube's last interaction, as far as its strength depends on it.
type bounce struct {
	*ceiling
	// normal is the face's, towards where the rays go on, along the axes of the picture.
	normal         vec
	level, upright bool
	through        bool // the rays passed through the face
}

// set takes the camera before the face, and the normal towards it.
func (b *bounce) set(c *ceiling, camera *convex.Camera, normal vec, through bool) {
	const trueRad = 1e-4
	b.ceiling, b.through = c, through
	b.normal = vec{X: -normal.Dot(camera.U), Y: -normal.Dot(camera.V), Z: -normal.Dot(camera.W)}
	b.level, b.upright = math.Abs(normal.X)+math.Abs(normal.Y) < trueRad, math.Abs(normal.Z) < trueRad
}

// gainIn bounds the power that the faces so far leave to the tube's rays through a part of its window. Every face is
// judged anew, since a wall or the ground takes little from rays that graze it, and much from the few that go on.
func (t *tube) gainIn(window *convex.Polygon) float64 {
	const slack = 1e-3
	var rays convex.Rays
	window.Rays(&rays)
	// Level and upright faces keep a ray's elevation. After any other, the two polarisations are not told apart.
	steepest := window.Steepest(&t.Camera)
	apart, tangent := steepest <= 0.9, steepest*(1+1.6*steepest*steepest) // at least the tangent, up to there
	// From the last face back, this is what becomes of each polarisation.
	whole, ofVertical, ofHorizontal := 1.0, strength{1, 0}, strength{0, 1}
	for ; t.parent != nil; t = t.parent {
		b := &t.bounce
		if b.through {
			whole, apart = whole*b.transmitted, false
			continue
		}
		share := &b.reflected[ceilingSteps]
		if !b.lossless() {
			share = &b.reflected[min(max(int(rays.LeastCosine(b.normal)*ceilingSteps), 0), ceilingSteps)]
		}
		vertical, crossed := share.either, b.crossed*tangent+slack
		if b.level {
			vertical, crossed = share.tm, slack
		}
		ofVertical, ofHorizontal = ofVertical.mix(vertical, ofHorizontal, crossed),
			ofHorizontal.mix(share.either, ofVertical, crossed)
		whole, apart = whole*share.either, apart && b.level != b.upright
	}
	if field := ofVertical.mix(t.emitted.vertical, ofHorizontal, t.emitted.horizontal); apart {
		return min(whole*whole, field.vertical*field.vertical+field.horizontal*field.horizontal)
	}
	return whole * whole
}

// reflectedAt bounds the reflected field of either polarisation, at this cosine from the normal.
func (c *ceiling) reflectedAt(cosine float64) float64 {
	return c.reflected[min(int(cosine*ceilingSteps), ceilingSteps)].either
}
