package propagation

import (
	"math"

	"beamloom/schema"
)

// A spherical wave takes its shape across an array from a path's points. Two things change a diffracted one that the points
// do not tell: the fade before a corner, and the cancelling of a wedge's terms, which depends on its faces and on the field.

// tapersOf measures both on a route whose gain has just been found, and leaves its bends unfit for another gain.
func (s *search) tapersOf(r *route, power float64) []schema.Taper {
	var tapers []schema.Taper
	for i := range r.bends {
		b, taper := &r.bends[i], schema.Taper{}
		taper.CornerM, taper.FadeM = s.nearestFade(b, r.stops[b.stop].pointM)
		if i == 0 {
			taper.BackPerRad = s.cancellingPerRad(r, b, fromTx, power)
		}
		if i == len(r.bends)-1 {
			taper.OnPerRad = s.cancellingPerRad(r, b, fromRx, power)
		}
		if taper != (schema.Taper{}) {
			if tapers == nil {
				tapers = make([]schema.Taper, len(r.bends))
			}
			tapers[i] = taper
		}
	}
	return tapers
}

// nearestFade takes the fade of the bend's strongest term.
func (s *search) nearestFade(b *bend, pointM vec) (cornerM, fadeM float64) {
	const mostFresnelWidths = 4
	w := b.wedge
	cornerM = w.StartM.Sub(pointM).Dot(w.Direction)
	if -cornerM > w.LengthM/2 {
		cornerM += w.LengthM
	}
	atM, outward := pointM.AddScaled(w.Direction, cornerM), w.Direction.Scale(math.Copysign(1, cornerM))
	leftM := math.Abs(cornerM) * b.sinCone
	if leftM == 0 || leftM*leftM*s.radPerM > 2*b.reducedM*mostFresnelWidths*mostFresnelWidths || s.moment.GoesOn(w, atM, outward) {
		return 0, 0
	}
	strongest := 0
	for p, t := range b.terms {
		if t.size() > b.terms[strongest].size() {
			strongest = p
		}
	}
	return coarse(cornerM), coarse(math.Abs(cornerM) / s.sharesBeforeCorner(b, atM, outward, leftM)[strongest])
}

// size is about that of the term's field.
func (t term) size() float64 { return math.Abs(t.weight) / math.Sqrt(1+math.Pi*t.depth*t.depth) }

// cancellingPerRad turns the ray between a bend and one end a little, and compares the change in the route's gain with
// that which the terms would give if their powers added. It is slight unless the ray runs near a face.
func (s *search) cancellingPerRad(r *route, b *bend, end int, power float64) float64 {
	const grazingRad, slightPerRad = 0.6, 0.3
	angleRad, stepRad := [2]float64{b.fromRad, b.toRad}[end], 1e-5
	if r.alongSheet || min(angleRad, b.wedge.OpenRad-angleRad) > grazingRad {
		return 0
	}
	if angleRad > grazingRad {
		stepRad = -stepRad
	}
	before := b.terms
	s.turnRay(r, b, end, stepRad)
	s.weighBends(r)
	turnedPower, after := s.bentGains(r, new(schema.Path)), b.terms
	s.turnRay(r, b, end, -stepRad)
	b.terms = before
	var apart, turnedApart float64
	for p := range before {
		if before[p].shadow != after[p].shadow {
			return 0 // it lay on a boundary
		}
		apart += schema.Power(scaled(pastOneEdge(before[p].depth), before[p].weight))
		turnedApart += schema.Power(scaled(pastOneEdge(after[p].depth), after[p].weight))
	}
	if perRad := (math.Sqrt(turnedPower/power*apart/turnedApart) - 1) / stepRad; math.Abs(perRad) > slightPerRad {
		return coarse(perRad)
	}
	return 0
}

// coarse keeps a number to 1%, which takes little room in a compressed dataset.
func coarse(x float64) float64 {
	const steps = 1 << 7
	fraction, exponent := math.Frexp(x)
	return math.Ldexp(math.Round(fraction*steps)/steps, exponent)
}

// turnRay turns the legs between a bend and one end by a small angle about the edge, or about its images.
func (s *search) turnRay(r *route, b *bend, end int, byRad float64) {
	axis := b.wedge.Direction.Scale(byRad)
	turn := func(direction *vec) { *direction = direction.Add(axis.Cross(*direction)) }
	pass := func(at *stop) {
		if at.kind == schema.Reflection { // a mirror reverses the sense of turning
			axis = at.plane(s.moment).MirrorDirection(axis).Scale(-1)
		}
	}
	if end == fromRx {
		b.toRad += byRad
		turn(&b.out)
		for i := b.stop; i < len(r.stops); i++ {
			pass(&r.stops[i])
			turn(&r.stops[i].onward)
		}
		return
	}
	b.fromRad += byRad
	turn(&b.in)
	for i := b.stop - 1; i >= 0; i-- {
		turn(&r.stops[i].onward)
		pass(&r.stops[i])
	}
	turn(&r.departure)
}
