package material

import (
	"errors"
	"math"
	"math/cmplx"

	"beamloom/schema"
)

const vacuumPermittivityFPerM = 8.8541878128e-12

// Polarized holds a coefficient for the field across the plane of incidence (TE) and one for the field in it (TM).
// With s across the plane, the TM direction is s × k on both sides, so a perfect conductor reflects with -1 and +1.
type Polarized struct{ TE, TM complex128 }

// Scale multiplies both coefficients.
func (p Polarized) Scale(factor float64) Polarized {
	return Polarized{p.TE * complex(factor, 0), p.TM * complex(factor, 0)}
}

// Surface is a material at one frequency.
type Surface struct {
	// Scattering is zero when scattering is off.
	Scattering schema.Scattering

	layers             []layer
	halfSpace, perfect bool
	roughnessRad       float64
	mirrorShare        float64
}

type layer struct {
	permittivity complex128
	thicknessRad float64 // times the wavenumber in air
}

// NewSurface prepares a material.
func NewSurface(m schema.Material, frequencyHz float64, scattering bool) (*Surface, error) {
	if len(m.Layers) == 0 && !m.PerfectConductor {
		return nil, errors.New("it has no layer and is not a perfect conductor")
	}
	radPerM := 2 * math.Pi * frequencyHz / schema.SpeedOfLightMps
	s := &Surface{halfSpace: m.HalfSpace, perfect: m.PerfectConductor, roughnessRad: radPerM * m.RoughnessM}
	if scattering {
		s.Scattering = m.Scattering
	}
	s.mirrorShare = math.Sqrt(1 - s.Scattering.Coefficient*s.Scattering.Coefficient)
	for _, given := range m.Layers {
		l, err := Resolve(given, frequencyHz)
		if err != nil {
			return nil, err
		}
		// ITU-R P.2040 equation 9b.
		loss := l.ConductivitySPerM / (2 * math.Pi * frequencyHz * vacuumPermittivityFPerM)
		s.layers = append(s.layers, layer{complex(l.Permittivity, -loss), radPerM * l.ThicknessM})
	}
	return s, nil
}

// Front returns a surface that reflects as this one does to a millionth, and is quicker to work out. That is a half-space if
// nothing comes back through the first layer.
func (s *Surface) Front() *Surface {
	const opaqueNepers = 14
	if s == nil || s.perfect || -2*imag(cmplx.Sqrt(s.layers[0].permittivity))*s.layers[0].thicknessRad < opaqueNepers {
		return s
	}
	front := *s
	front.halfSpace = true
	return &front
}

// Reflect gives the mirror reflection for the cosine of the angle from the normal.
func (s *Surface) Reflect(cosine float64) Polarized {
	reflected, _ := s.Smooth(cosine)
	share := s.mirrorShare
	if s.roughnessRad > 0 {
		share *= math.Exp(-2 * s.roughnessRad * s.roughnessRad * cosine * cosine) // Ament 1953
	}
	return reflected.Scale(share)
}

// Transmit gives the field behind the surface.
func (s *Surface) Transmit(cosine float64) Polarized {
	_, transmitted := s.Smooth(cosine)
	if s.Scattering.OfIncident {
		return transmitted.Scale(s.mirrorShare)
	}
	return transmitted
}

// Smooth gives the Fresnel coefficients of the layers without roughness or scattering, by the recursion of
// ITU-R P.2040 section 2.2.2. For one layer these are its equations 43 and 44. A stack is met first layer first from
// either side, since faces have no front.
func (s *Surface) Smooth(cosine float64) (reflected, transmitted Polarized) {
	if s.perfect {
		return Polarized{-1, 1}, Polarized{}
	}
	cosine = max(cosine, 1e-12)
	sineSquared := complex(1-cosine*cosine, 0)
	air := medium{1, complex(cosine, 0)}
	inside := func(l layer) medium { return medium{l.permittivity, cmplx.Sqrt(l.permittivity - sineSquared)} }
	if s.halfSpace {
		return air.fresnel(inside(s.layers[0])), Polarized{}
	}
	// From the far side towards the source. The field passes the last boundary once, so nothing returns to it.
	behind, delay := air, complex(1, 0)
	transmitted = Polarized{1, 1}
	for i := len(s.layers) - 1; i >= -1; i-- {
		front := air
		if i >= 0 {
			front = inside(s.layers[i])
		}
		boundary := front.fresnel(behind)
		cross(boundary.TE, delay, &reflected.TE, &transmitted.TE)
		cross(boundary.TM, delay, &reflected.TM, &transmitted.TM)
		if i >= 0 {
			behind, delay = front, cmplx.Exp(front.normalWavenumber*complex(0, -s.layers[i].thicknessRad))
		}
	}
	return reflected, transmitted
}

// cross carries a stack's coefficients through the layer in front of it, which multiplies a wave by delay, and through
// that layer's front boundary.
func cross(boundary, delay complex128, reflected, transmitted *complex128) {
	echo := *reflected * delay * delay
	bounces := inverse(1 + boundary*echo)
	*reflected = (boundary + echo) * bounces
	*transmitted *= (1 + boundary) * delay * bounces
}

type medium struct {
	permittivity     complex128
	normalWavenumber complex128 // relative to the wavenumber in air
}

func (m medium) fresnel(next medium) Polarized {
	a, b := m.normalWavenumber, next.normalWavenumber
	c, d := a*next.permittivity, b*m.permittivity
	return Polarized{(a - b) * inverse(a+b), (c - d) * inverse(c+d)}
}

func inverse(z complex128) complex128 {
	scale := 1 / schema.Power(z)
	return complex(real(z)*scale, -imag(z)*scale)
}
