package propagation

import (
	"math"

	"beamloom/internal/scene/material"
	"beamloom/schema"
)

// phasor is a complex electric field, with the time convention exp(+jωt).
type phasor struct{ re, im vec }

func (e phasor) along(axis vec) complex128 { return complex(e.re.Dot(axis), e.im.Dot(axis)) }

func (e phasor) plus(other phasor) phasor { return phasor{e.re.Add(other.re), e.im.Add(other.im)} }

func (e phasor) times(z complex128) phasor { return compose(z, e.re, complex(-imag(z), real(z)), e.im) }

// powers splits the power of a field that travels in this direction into its vertical and horizontal parts.
func (e phasor) powers(direction vec) (vertical, horizontal float64) {
	across := vec{X: -direction.Y, Y: direction.X}
	horizontal = schema.Power(e.along(across)) / max(across.Dot(across), 1e-300)
	return e.re.Dot(e.re) + e.im.Dot(e.im) - horizontal, horizontal
}

// compose returns a·u + b·v.
func compose(a complex128, u vec, b complex128, v vec) phasor {
	return phasor{u.Scale(real(a)).AddScaled(v, real(b)), u.Scale(imag(a)).AddScaled(v, imag(b))}
}

// turned applies a surface's coefficients to a field that arrives along in and leaves along out.
func (e phasor) turned(in, out, normal vec, c material.Polarized) phasor {
	across := in.Cross(normal)
	if across.Dot(across) < 1e-18 { // head on, where any plane is the plane of incidence
		across = in.Cross(schema.V(in.Z, in.X, -in.Y))
	}
	across = across.Unit()
	return compose(c.TE*e.along(across), across, c.TM*e.along(across.Cross(in)), across.Cross(out))
}

// carry follows the transmitter's field through some of a route's stops, and returns it with its last direction.
func (s *search) carry(r *route, stops []stop) (phasor, vec) {
	fields := [1]phasor{s.antennas[fromTx].pattern(r.departure)}
	direction := s.carryOn(fields[:], r.departure, r, stops)
	return fields[0], direction
}

// carryOn is carry for fields that are already under way along one ray.
func (s *search) carryOn(fields []phasor, direction vec, r *route, stops []stop) vec {
	for i := range stops {
		stop, face, normal := &stops[i], s.moment.Face(stops[i].face), stops[i].plane(s.moment).Normal
		var coefficients material.Polarized
		switch cosine := math.Abs(direction.Dot(normal)); stop.kind {
		case schema.Reflection:
			coefficients = s.reflection(face.Material, cosine)
		case schema.Transmission:
			coefficients = s.surfaces[face.Material].Transmit(cosine)
		}
		for p := range fields {
			switch stop.kind {
			case schema.Reflection, schema.Transmission:
				fields[p] = fields[p].turned(direction, stop.onward, normal, coefficients)
			case schema.Diffraction:
				fields[p] = s.diffract(fields[p], direction, stop.onward, r, stop.wedge)
			}
		}
		direction = stop.onward
	}
	return direction
}

// reflection is a material's coefficients at this cosine from the normal.
func (t *Tracer) reflection(number int32, cosine float64) material.Polarized {
	return t.fronts[number].Reflect(max(cosine, t.flattest[number]))
}

// flattestCosine is the least cosine at which a surface's reflection is taken. Within a few milliradians of grazing,
// Fresnel's coefficient for a metal swings from +1 to -1. But that holds for endless plane waves: over any roof or road
// the surface wave undoes it (Norton 1936), and the metal acts as the conductor that it is.
func flattestCosine(surface *material.Surface) float64 {
	const cosine = 0.05
	if surface != nil {
		if reflected, _ := surface.Smooth(cosine); real(reflected.TM) > 0.9 {
			return cosine
		}
	}
	return 0
}

// amplitude is a route's gain.
func (s *search) amplitude(r *route) complex128 {
	e, direction := s.carry(r, r.stops)
	return s.antennas[fromRx].receive(e, direction) * s.travel(r.lengthM)
}

// travel is the gain of a straight path through the air between isotropic antennas.
func (t *Tracer) travel(lengthM float64) complex128 {
	return t.delayed(t.wavelengthM/(4*math.Pi*lengthM)*math.Sqrt(t.airPower(lengthM)), lengthM)
}

// airPower is the share of the power that the air does not absorb.
func (t *Tracer) airPower(lengthM float64) float64 {
	return math.Exp(-t.settings.Air.AbsorptionDBPerKm * lengthM * math.Ln10 / 10000)
}

// delayed gives an amplitude the phase of a path of this length.
func (t *Tracer) delayed(size, lengthM float64) complex128 {
	_, cycle := math.Modf(lengthM / t.wavelengthM)
	sin, cos := math.Sincos(2 * math.Pi * cycle)
	return complex(size*cos, -size*sin)
}
