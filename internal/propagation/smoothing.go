package propagation

import (
	"math"
	"slices"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// A surveyed road or a scanned wall is a mirror if its bumps are low against the wavelength. Yet each facet aims its own
// way, so that none of them, or several, may point at the receiver. The wave sees the mean plane of its first Fresnel zone:
//
//	tx ·                             · rx
//	      ` ·  .             .  · ´
//	  __/\_--´`--\-`·-.-·´-/--^--´`\__/\_       facets, and their mean plane
//	             |<-- zone -->|
//
// So a reflection on such detail moves to that plane, and all that arrive in one zone are one path.

// smoother holds the memory of this file.
type smoother struct {
	mirrors [mostStops]mirror
	// echoes are the link's kept routes, with their stops one after the other.
	echoes    []echo
	echoStops []stop
}

type echo struct {
	lengthM    float64
	first, end int
	smoothed   bool
}

// mirrorsOnTile reports whether a stop reflects on one of many facets that continue each other, unlike a panel or a chair's leg.
func (s *search) mirrorsOnTile(at stop) bool {
	if at.kind != schema.Reflection || !s.moment.Face(at.face).IsDetail {
		return false
	}
	const yes, no = 1, 2
	known := &s.tiles[at.face]
	if known.Load() == 0 {
		answer := int32(no)
		if s.hasLikeNeighbours(at.face) {
			answer = yes
		}
		known.Store(answer)
	}
	return known.Load() == yes
}

// hasLikeNeighbours looks round a face, outside it and at least as far as the zone of a ray of a few metres.
func (s *search) hasLikeNeighbours(number int32) bool {
	const looks, needed, reducedM = 6, 3, 2
	face, middleM := s.moment.Face(number), s.moment.MiddleM(number)
	u, v := face.Axes()
	radiusM, found := math.Sqrt(max(s.wavelengthM*reducedM, float64(face.AreaM2))), 0
	for look := 0; found < needed && found+looks-look >= needed; look++ {
		sin, cos := math.Sincos(2 * math.Pi * float64(look) / looks)
		if other, _ := s.moment.SurfaceNear(middleM.AddScaled(u, radiusM*cos).AddScaled(v, radiusM*sin), face.Normal, steepest*radiusM); other >= 0 && other != number {
			found++
		}
	}
	return found == needed
}

// smooth moves the route's reflections on bumpy detail to their mean planes. It needs only rough points, and leaves a route
// with no such reflection as it is. A plane depends on its point, so both are found in turn until the points rest.
func (s *search) smooth() (smoothed, solved bool) {
	const mostRounds, restingShare = 6, 0.1
	r := &s.route
	if !slices.ContainsFunc(r.stops, s.mirrorsOnTile) {
		return false, true
	}
	var beforeM [mostStops]vec
	var zonesM [mostStops]float64
	for range mostRounds {
		w, mirrors, atM := wayOf(r), s.mirrors[:len(r.stops)], 0.0
		clear(mirrors)
		for i := range r.stops {
			fromM, pointM := r.legM(i)
			_, toM := r.legM(i + 1)
			atM, beforeM[i] = atM+pointM.Sub(fromM).Length(), pointM
			zonesM[i] = s.zoneRadiusM(atM, r.lengthM)
			if at := &r.stops[i]; s.mirrorsOnTile(*at) {
				if m, face, fits := s.fitMirror(fromM, toM, at, zonesM[i]); fits {
					mirrors[i], w.parts[i] = m, face
				}
			}
		}
		if !slices.ContainsFunc(mirrors, func(m mirror) bool { return m.share > 0 }) {
			return false, !smoothed || r.follow(s, &w)
		}
		smoothed, r.mirrors = true, mirrors
		solved = r.follow(s, &w)
		r.mirrors = nil
		if !solved {
			return true, false
		}
		rests := true
		for i := range r.stops {
			rests = rests && r.stops[i].pointM.Sub(beforeM[i]).Cross(r.stops[i].onward).Length() < restingShare*zonesM[i]
		}
		if rests {
			break
		}
	}
	return true, true
}

// mayMatter reports whether a path near the route's points could be kept. The margin multiplies its field, for points
// that are only rough.
func (s *search) mayMatter(margin float64) bool {
	r, field, pastEdges, atM, edges := &s.route, margin, 1.0, 0.0, 0
	for i, at := range r.stops {
		fromM, _ := r.legM(i)
		_, toM := r.legM(i + 1)
		in, out := at.pointM.Sub(fromM), toM.Sub(at.pointM)
		atM += in.Length()
		if at.kind == schema.Diffraction {
			edges++
		}
		var a, b litEdge
		switch {
		case min(in.Length(), out.Length()) < leastLegM: // such a leg has no sure direction
		case at.kind == schema.Reflection:
			field *= s.ceilings[s.moment.Face(at.face).Material].reflectedAt(out.Unit().Sub(in.Unit()).Length() / 2)
		case at.kind == schema.Diffraction:
			if wedge := s.moment.Wedge(at.wedge); a.place(at.pointM.AddScaled(in.Unit(), -atM), wedge) &&
				b.place(at.pointM.AddScaled(out.Unit(), r.lengthM-atM), wedge) {
				pastEdges = min(pastEdges, s.diffractedShare(wedge, &a, &b, r.lengthM))
			}
		}
	}
	if edges > 1 { // as in weighBends, the others may double what the weakest leaves
		pastEdges *= 2
	}
	return s.mayKeep(field*field*pastEdges*pastEdges, r.lengthM)
}

// considerOnDetail is considerBent for a route that may reflect off bumps.
func (s *search) considerOnDetail() {
	if !s.mayMatter(1) {
		return
	}
	if smoothed, solved := s.smooth(); solved {
		s.considerOnce(smoothed)
	}
}

// considerOnce considers the route, unless it or a kept one in the same zones has been smoothed.
func (s *search) considerOnce(smoothed bool) {
	r, leads := &s.route, len(s.leads)
	for _, e := range s.echoes {
		if (smoothed || e.smoothed) && math.Abs(e.lengthM-r.lengthM) < 2*s.wavelengthM && s.sharesZones(s.echoStops[e.first:e.end]) {
			return
		}
	}
	if s.considerBent(); len(s.leads) > leads {
		s.leads[leads].smoothed = smoothed
		s.echoes = append(s.echoes, echo{r.lengthM, len(s.echoStops), len(s.echoStops) + len(r.stops), smoothed})
		s.echoStops = append(s.echoStops, r.stops...)
	}
}

// sharesZones reports whether some stops have the route's edges, and its turns within its Fresnel zones.
func (s *search) sharesZones(others []stop) bool {
	r, atM, fromM := &s.route, 0.0, s.route.txM
	return slices.EqualFunc(r.stops, others, func(own, other stop) bool {
		atM, fromM = atM+own.pointM.Sub(fromM).Length(), own.pointM
		if own.kind != other.kind || own.kind == schema.Diffraction {
			return own.kind == other.kind && own.wedge == other.wedge
		}
		facing := func(at stop) vec { return s.moment.Face(at.face).Facing(at.pointM.Add(at.onward)).Normal }
		return facing(own).Dot(facing(other)) > math.Cos(scene.SharpRad) &&
			own.pointM.Sub(other.pointM).Cross(own.onward).Length() < s.zoneRadiusM(atM, r.lengthM)
	})
}
