package propagation

import (
	"math"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// A ray that ends as things move has a partner with one more edge, whose field jumps by as much the other way: the edge that
// cuts the ray off, or the rim of the face that it slides off. The field is continuous only if both are found. So each strong
// path leads the search to its partners, with an edge more and with one fewer.

const mostGrazedEdges = 6

// addGrazedEdges tries each strong path again with one more edge that it passes closely, and so on with what that finds.
func (s *search) addGrazedEdges() {
	clear(s.tried)
	s.leads = strongestLeads(s.leads)
	for _, known := range s.leads {
		s.tried[known.way] = struct{}{}
	}
	for next := 0; next < len(s.leads); next++ { // trying a way appends its lead
		parent := s.leads[next]
		s.waiting = s.waiting[:0]
		// Without an edge, the tubes have done this already.
		if spare := parent.power / (s.floorAt(parent.lengthM) * s.unitPower); spare > leastGrazedLoss && (parent.edges > 0 || s.detailed || s.thrifty) &&
			s.followLead(&parent) {
			s.waitOnPartners(&parent, spare)
		}
		for i := 0; i < min(len(s.waiting), mostDetourTries); i++ {
			if w := s.waiting[i]; s.followOutside(&w, mostGrazedEdges) {
				s.consider()
			}
		}
	}
}

func (s *search) followLead(l *lead) bool {
	solved := s.route.follow(s, &l.way)
	if solved && l.smoothed {
		_, solved = s.smooth()
	}
	return solved
}

// waitOnPartners serves a solved lead whose power is spare times what a path needs.
func (s *search) waitOnPartners(parent *lead, spare float64) {
	// Weaker paths than this get no rims, and no more than four edges.
	const strongShare, mostOnWeakPaths = 1e-3, 4
	w, isStrong := &parent.way, parent.power >= strongShare*s.best.paths[0].Power()
	if w.edges > 1 && s.route.findBends(s.moment) {
		s.waitOnNarrowFaces(w)
		s.waitOnLitRays(w)
		if isStrong && w.edges == 2 {
			s.waitOnSideEdges(w)
		}
	}
	if w.edges < mostOnWeakPaths || isStrong && w.edges < mostGrazedEdges {
		if s.waitOnGrazedEdges(w, math.Sqrt(spare)); isStrong {
			s.waitOnRims(w)
		}
	}
}

// leastGrazedLoss is the loss of power at an edge on its shadow boundary.
const leastGrazedLoss = 4

// waitOnGrazedEdges queues the solved way with each edge that it grazes, if its field is spare times what a path needs.
func (s *search) waitOnGrazedEdges(w *way, spare float64) {
	r := &s.route
	// An edge and its face's reflection leave at most 1/(√π·depth) of the field. Most leave half, which a thrifty search assumes.
	if s.thrifty {
		spare /= 2
	}
	deepest, atM := min(grazedDepth+1, spare/math.SqrtPi), 0.0
	for leg := range len(r.stops) + 1 {
		fromM, toM := r.legM(leg)
		lengthM := toM.Sub(fromM).Length()
		if lengthM > leastLegM {
			direction := toM.Sub(fromM).Scale(1 / lengthM)
			s.grazed.clear(s.moment.WedgeCount())
			s.moment.EachWedgeNear(fromM, toM, s.radiusAtM(deepest, max(atM, min(r.lengthM/2, atM+lengthM))), func(number int32) {
				if s.grazed.get(number) >= 0 {
					return
				}
				s.grazed.set(number, 0)
				alongM, missM := passing(s.moment.Wedge(number), fromM, direction)
				if alongM > leastLegM && alongM < lengthM-leastLegM && missM < s.radiusAtM(deepest, atM+alongM) {
					s.wait(w.spliced(leg, leg, schema.Diffraction, number))
				}
			})
		}
		atM += lengthM
	}
}

// leastLegM is how far a grazed edge must be from the path's other points.
const leastLegM = 5 * scene.FlatM

// passing returns how far along a ray it comes nearest to a wedge's line, and how near. It misses by infinity if that is
// beyond the wedge's ends.
func passing(w *scene.Wedge, fromM, direction vec) (alongM, missM float64) {
	offset, cosine := w.StartM.Sub(fromM), direction.Dot(w.Direction)
	onRayM, onEdgeM, sine2 := offset.Dot(direction), offset.Dot(w.Direction), 1-cosine*cosine
	// The bent ray touches the edge a little way off, so some slack is left for it.
	const slackM = 0.05
	if edgeM := (cosine*onRayM - onEdgeM) / sine2; !(edgeM > -slackM && edgeM < w.LengthM+slackM) {
		return 0, math.Inf(1)
	}
	return (onRayM - cosine*onEdgeM) / sine2, math.Abs(offset.Dot(direction.Cross(w.Direction))) / math.Sqrt(sine2)
}

// waitOnNarrowFaces serves a solved way that runs along a face, such as the top of a thin wall. Seen at a grazing angle
// that face may be too narrow for a tube, so the paths by either edge alone and by the face itself are queued here.
func (s *search) waitOnNarrowFaces(w *way) {
	r := &s.route
	for i := range r.bends[1:] {
		if a := &r.bends[i]; a.beforeFace && r.bends[i+1].stop == a.stop+1 {
			s.wait(w.spliced(a.stop, a.stop+1, 0, 0))
			s.wait(w.spliced(a.stop+1, a.stop+2, 0, 0))
			if w.reflections() < s.settings.Reflections {
				s.wait(w.spliced(a.stop, a.stop+2, schema.Reflection, a.wedge.Faces[int(a.toRad/a.wedge.OpenRad)]))
			}
		}
	}
}

// nearDepth is how near to its boundary a path must be for the search to look for its partner there.
const nearDepth = 2

// waitOnRims queues the solved way with each rim that a reflection lies near, in place of that reflection.
func (s *search) waitOnRims(w *way) {
	r, in := &s.route, s.route.departure
	for i, stop := range r.stops {
		if stop.kind == schema.Reflection {
			radiusM, fromM := s.radiusAtM(nearDepth, stop.atM), stop.pointM.Sub(in)
			s.moment.EachWedgeOf(stop.face, func(number int32) {
				if _, missM := passing(s.moment.Wedge(number), fromM, in); missM < radiusM {
					s.wait(w.spliced(i, i+1, schema.Diffraction, number))
				}
			})
		}
		in = stop.onward
	}
}

// waitOnSideEdges serves a solved way that runs along a face from one edge to another. On its way it may touch a third.
func (s *search) waitOnSideEdges(w *way) {
	if a := &s.route.bends[0]; a.beforeFace && s.route.bends[1].stop == a.stop+1 {
		s.waitOnEdgesOf(a.wedge.Faces[int(a.toRad/a.wedge.OpenRad)], w, a.stop+1)
	}
}

// radiusAtM is how far from the solved route, at this place along it, an edge has this depth.
func (s *search) radiusAtM(depth, atM float64) float64 {
	return depth * math.Sqrt(2*atM*(s.route.lengthM-atM)/(s.route.lengthM*s.radPerM))
}

// waitOnLitRays queues the rays that the edges of a solved way, whose bends are set, have just let through or reflected.
func (s *search) waitOnLitRays(w *way) {
	r := &s.route
	for i := range r.bends {
		s.setTerms(r, i)
		b := &r.bends[i]
		for p, t := range b.terms {
			switch {
			case t.shadow > 0 || t.depth > nearDepth:
			case p < 2:
				s.wait(w.spliced(b.stop, b.stop+1, 0, 0))
			case w.reflections() < s.settings.Reflections:
				s.wait(w.spliced(b.stop, b.stop+1, schema.Reflection, b.wedge.Faces[p-2]))
			}
		}
	}
}
