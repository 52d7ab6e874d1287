package beams

import "math"

// A ramp is a factor on a path's amplitude that changes evenly from element to element, between 0 and a ceiling. Each of
// the path's tapers gives up to three.
type ramp struct {
	// first is its value between the two elements 0, before the ceiling is applied.
	first, ceiling float64
	perStep        [2][3]float64 // for each end and axis
}

// spot is where an element or a node stands in its array, in steps along each axis.
type spot = [3]float64

func (r *ramp) at(places *[2]spot) float64 {
	value := r.first
	for end := range places {
		for axis, steps := range places[end] {
			value += steps * r.perStep[end][axis]
		}
	}
	const leastShare = 0.01 // responses are taken relative to a node's
	return max(leastShare, min(value, r.ceiling)/min(r.first, r.ceiling))
}

// sighting is how a wave comes to an edge: as from a source behindM from it and alongM along it, towards shadow.
type sighting struct {
	alongM, behindM float64
	shadow          vec
}

// slideM is where the ray between two sources touches their edge.
func slideM(a, b *sighting) float64 {
	return (a.alongM*b.behindM + b.alongM*a.behindM) / (a.behindM + b.behindM)
}

// sight follows the wave of a source as course.from does, and notes how it comes to each turn that is an edge.
func (c *course) sight(sightings []sighting, end int, offsetM vec, radPerM float64) []sighting {
	sightings = resized(sightings, len(c.turns))
	f := front{originM: c.antennasM[end].Add(offsetM), amplitude: 1}
	for i := range c.turns {
		if end == rxEnd {
			i = len(c.turns) - 1 - i
		}
		f.pass(&c.turns[i], radPerM)
		sightings[i] = sighting{f.alongM, f.behindM, f.boundaries[0]}
	}
	return sightings
}

// findRamps turns a path's tapers into ramps, and keeps those that change it by more than a share of its amplitude.
func (r *Rater) findRamps(p *plan, tolerance float64) {
	p.ramps, p.fadesAlong = p.ramps[:0], [2][3]bool{}
	if !p.isTapered || tolerance > 1 {
		return
	}
	space, radPerM := &r.spherical, r.radPerM(0)
	const rampsPerTurn = 3 // one for each end's ray, and the fade
	ramps := resized(space.ramps, rampsPerTurn*len(p.turns))
	for i := range p.turns {
		t, whole := &p.turns[i].taper, ramp{first: 1, ceiling: math.Inf(1)}
		ramps[rampsPerTurn*i], ramps[rampsPerTurn*i+1], ramps[rampsPerTurn*i+2] = whole, whole, ramp{first: 1, ceiling: 1}
		if t.FadeM > 0 {
			ramps[rampsPerTurn*i+2].first = math.Abs(t.CornerM) / t.FadeM
		}
	}
	space.ramps = ramps
	for end := range space.sightings {
		space.sightings[end] = p.sight(space.sightings[end], end, vec{}, radPerM)
	}
	for end, e := range r.ends() {
		for axis, count := range e.Elements {
			if count == 1 {
				continue
			}
			steps := float64(count - 1)
			space.moved = p.sight(space.moved, end, e.stepsM[axis].Scale(steps), radPerM)
			for i := range p.turns {
				t, was, is, other := &p.turns[i], &space.sightings[end][i], &space.moved[i], &space.sightings[1-end][i]
				turnedRad := was.shadow.Cross(is.shadow).Dot(t.axis)
				ramps[rampsPerTurn*i+end].perStep[end][axis] = [2]float64{t.taper.BackPerRad, t.taper.OnPerRad}[end] * turnedRad / steps
				if t.taper.FadeM > 0 {
					awayM := (slideM(was, other) - slideM(is, other)) * math.Copysign(1, t.taper.CornerM)
					ramps[rampsPerTurn*i+2].perStep[end][axis] = awayM / t.taper.FadeM / steps
				}
			}
		}
	}
	for i := range ramps {
		r.keepRamp(p, &ramps[i], tolerance)
	}
}

// keepRamp passes over a ramp that ends its path well within the arrays. Another path takes over there, which element 0
// lacks, and the untapered one stands in for both.
func (r *Rater) keepRamp(p *plan, ramp *ramp, tolerance float64) {
	const mostPastTheEnd = 0.1
	least, most := r.extremes(ramp)
	slight := tolerance * min(ramp.first, ramp.ceiling)
	if least < -mostPastTheEnd*(most-least) || min(most, ramp.ceiling)-min(least, ramp.ceiling) <= slight {
		return
	}
	p.ramps = append(p.ramps, *ramp)
	for end, e := range r.ends() {
		for axis, count := range e.Elements {
			if ramp.ceiling == 1 && math.Abs(ramp.perStep[end][axis])*float64(count) > slight {
				p.fadesAlong[end][axis] = true
			}
		}
	}
}

// extremes are a ramp's over all pairs of elements, without its limits.
func (r *Rater) extremes(ramp *ramp) (least, most float64) {
	least, most = ramp.first, ramp.first
	for end, e := range r.ends() {
		for axis, count := range e.Elements {
			change := ramp.perStep[end][axis] * float64(count-1)
			least, most = least+min(change, 0), most+max(change, 0)
		}
	}
	return least, most
}

func (p *plan) rampsAt(places *[2]spot) float64 {
	share := 1.0
	for i := range p.ramps {
		share *= p.ramps[i].at(places)
	}
	return share
}

// taper applies the ramps to the amplitudes of one end's elements, for a place at the other end.
func (p *plan) taper(amplitudes []float64, end int, elements [3]int, other spot) {
	if len(p.ramps) == 0 {
		return
	}
	var places [2]spot
	places[1-end] = other
	for i := range elements[0] * elements[1] * elements[2] {
		places[end] = spot{float64(i % elements[0]), float64(i / elements[0] % elements[1]), float64(i / elements[0] / elements[1])}
		amplitudes[i] *= p.rampsAt(&places)
	}
}
