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

// mirror is the mean plane of bumpy detail. Its zero value leaves a stop on its own face.
type mirror struct {
	scene.Plane
	// share is Ament's factor exp(-φ²/2), where φ is the spread of the echoes' phases.
	share float64
	// liftM takes a ray test over the bumps.
	liftM float64
}

// smoother holds the memory of this file.
type smoother struct {
	mirrors [mostStops]mirror
	// echoes are the link's kept routes that reflect, with their stops one after the other.
	echoes    []echo
	echoStops []stop
}

type echo struct {
	lengthM    float64
	first, end int
	smoothed   bool
}

// steepest is the greatest slope between a facet and its mean plane.
const steepest = 0.1

// zoneSamples cover the unit disc evenly, in a spiral from its rim to its centre.
var zoneSamples = func() (samples [13][2]float64) {
	for i := range samples {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) * math.Phi)
		radius := math.Sqrt(1 - float64(i)/float64(len(samples)-1))
		samples[i] = [2]float64{radius * cos, radius * sin}
	}
	return samples
}()

// zoneRadiusM is that of the first Fresnel zone across a ray, at this place on its way.
func (t *Tracer) zoneRadiusM(atM, lengthM float64) float64 {
	return math.Sqrt(t.wavelengthM * atM * (lengthM - atM) / lengthM)
}

// fitMirror returns the mean plane where a ray turns, and the face in the middle. It fails where the stop's own face serves as it
// is, and where the surface is rough by Rayleigh's criterion or fills less than half of the zone.
func (s *search) fitMirror(fromM, toM vec, at *stop, radiusM float64) (m mirror, face int32, fits bool) {
	const flattest, rimSamples = 0.03, 4
	in, out := at.pointM.Sub(fromM), toM.Sub(at.pointM)
	normal := out.Unit().Sub(in.Unit()).Unit()
	cosine := max(out.Unit().Dot(normal), flattest)
	along := out.AddScaled(normal, -out.Dot(normal)).Unit()
	if cosine > 0.99 {
		along, _ = scene.Plane{Normal: normal}.Axes()
	}
	across, longM := normal.Cross(along), min(radiusM/cosine, max(radiusM, min(in.Length(), out.Length())/2))
	own, isFlat := s.moment.Face(at.face).Plane, s.moment.MayShow(at.face, at.pointM)
	radPerHeightM := 2 * s.radPerM * cosine

	var fit planeFit
	for i, sample := range &zoneSamples {
		// Further samples only add to the squares.
		if i == rimSamples && (isFlat || fit.count < rimSamples/2) || fit.squaresM2*radPerHeightM*radPerHeightM > float64(len(zoneSamples)) {
			return m, 0, false
		}
		pointM := at.pointM.AddScaled(along, sample[0]*longM).AddScaled(across, sample[1]*radiusM)
		var heightM float64
		face, heightM = s.moment.SurfaceNear(pointM, normal, steepest*longM)
		if face >= 0 {
			isFlat = isFlat && math.Abs(own.HeightM(pointM.AddScaled(normal, heightM))) < scene.FlatM
			fit.add(sample[0]*longM, sample[1]*radiusM, heightM)
		}
	}
	if face < 0 || 2*fit.count < len(zoneSamples) {
		return m, 0, false
	}
	spreadM := math.Sqrt(fit.squaresM2 / float64(fit.count-3))
	m.Normal = normal.AddScaled(along, -fit.slopes.X).AddScaled(across, -fit.slopes.Y).Unit()
	m.OffsetM = m.Normal.Dot(at.pointM.AddScaled(normal, fit.slopes.Z))
	m.share, m.liftM = math.Exp(-math.Pow(spreadM*radPerHeightM, 2)/2), 4*spreadM
	return m, face, spreadM*radPerHeightM < 1
}

// planeFit is the least squares of height = (u, v, 1)·slopes, by Cramer's rule.
type planeFit struct {
	byU, byV, byOne, heightsM, slopes vec
	// heightsM2 sums the squares of the heights, and squaresM2 those of what the plane leaves of them.
	heightsM2, squaresM2 float64
	count                int
}

func (f *planeFit) add(uM, vM, heightM float64) {
	place := vec{X: uM, Y: vM, Z: 1}
	f.byU, f.byV, f.byOne = f.byU.AddScaled(place, uM), f.byV.AddScaled(place, vM), f.byOne.Add(place)
	f.heightsM, f.heightsM2, f.count = f.heightsM.AddScaled(place, heightM), f.heightsM2+heightM*heightM, f.count+1
	if f.count > 3 {
		volume := func(a, b, c vec) float64 { return a.Dot(b.Cross(c)) }
		f.slopes = schema.V(volume(f.heightsM, f.byV, f.byOne), volume(f.byU, f.heightsM, f.byOne), volume(f.byU, f.byV, f.heightsM)).
			Scale(1 / volume(f.byU, f.byV, f.byOne))
		f.squaresM2 = max(0, f.heightsM2-f.slopes.Dot(f.heightsM))
	}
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

// mayMatter reports whether a path near the route's points could be kept. It spares most routes the search for mean planes.
func (s *search) mayMatter() bool {
	const margin = 2 // in field, for points that are only rough
	r, field, pastEdges, atM := &s.route, float64(margin), 1.0, 0.0
	for i, at := range r.stops {
		fromM, _ := r.legM(i)
		_, toM := r.legM(i + 1)
		in, out := at.pointM.Sub(fromM), toM.Sub(at.pointM)
		atM += in.Length()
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
	return s.mayKeep(field*field*pastEdges*pastEdges, r.lengthM)
}

// considerOnDetail is considerBent for a route that may reflect off bumps.
func (s *search) considerOnDetail() {
	if !slices.ContainsFunc(s.route.stops, s.mirrorsOnTile) {
		s.considerOnce(false)
	} else if s.mayMatter() {
		if smoothed, solved := s.smooth(); solved {
			s.considerOnce(smoothed)
		}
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
