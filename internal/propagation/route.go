package propagation

import (
	"cmp"
	"math"
	"slices"

	"beamloom/internal/propagation/doppler"
	"beamloom/internal/scene"
	"beamloom/schema"
)

// route is a candidate's exact geometry, found by the method of images.
type route struct {
	txM, rxM  vec
	departure vec
	stops     []stop
	lengthM   float64

	// sides are the images of the two ends about the wedge, if tubes have met on one.
	sides  [2]litEdge
	thread thread
	// mirrors stand in for the faces of the way that is being solved, where they are set.
	mirrors []mirror

	bends []bend
	sunk  int
	// mirroredShare is what its small faces leave of the field, once it is considered with any number of edges.
	mirroredShare float64
	// A ray from edge to edge of a sheet may run on either side of it.
	alongSheet, underside bool
}

type stop struct {
	pointM vec
	// onward is the direction in which the ray leaves. It comes from the images, so a leg may have no length.
	onward vec
	// atM is the length of the way so far. Tubes set it only for an edge.
	atM         float64
	face, wedge int32
	kind        byte
	// mirror is the mean plane on which it reflects, or nil.
	mirror *mirror
}

// plane is that in which a stop reflects or passes through.
func (at stop) plane(moment *scene.Moment) *scene.Plane {
	if at.mirror != nil {
		return &at.mirror.Plane
	}
	return &moment.Face(at.face).Plane
}

// clearM is the stop's point, over any bumps.
func (at stop) clearM() vec {
	if at.mirror != nil {
		return at.pointM.AddScaled(at.mirror.Normal, at.mirror.liftM)
	}
	return at.pointM
}

// needsFace reports whether the stop must lie on its face. An edge and a mean plane reach further.
func (at stop) needsFace() bool { return at.kind != schema.Diffraction && at.mirror == nil }

// shortestPathM keeps out the path from an antenna to itself, whose gain has no meaning.
const shortestPathM = 1e-6

// mirrored solves a tube's ray to the receiver.
func (r *route) mirrored(s *search, t *tube) bool {
	r.begin(s)
	r.lengthM = r.rxM.Sub(t.Camera.ApexM).Length()
	return r.lengthM > shortestPathM && r.fromTransmitter(t, r.rxM)
}

// diffracted solves the path that joins two tubes on a wedge.
func (r *route) diffracted(s *search, tubes [2]*tube, number int32) bool {
	r.begin(s)
	wedge := s.moment.Wedge(number)
	for end, t := range tubes {
		if !r.sides[end].place(t.Camera.ApexM, wedge) {
			return false
		}
	}
	a, b := &r.sides[fromTx], &r.sides[fromRx]
	alongM := kellerM(a, b)
	pointM := wedge.At(alongM)
	r.lengthM = math.Hypot(a.radiusM+b.radiusM, a.alongM-b.alongM)
	if alongM < 0 || alongM > wedge.LengthM || !r.fromTransmitter(tubes[fromTx], pointM) {
		return false
	}
	r.stops = append(r.stops, stop{
		pointM: pointM, onward: tubes[fromRx].Camera.ApexM.Sub(pointM).Unit(), atM: r.lengthM * a.radiusM / (a.radiusM + b.radiusM),
		face: wedge.Faces[0], wedge: number, kind: schema.Diffraction,
	})
	first := len(r.stops)
	if !r.back(tubes[fromRx], pointM) {
		return false
	}
	for t, i := tubes[fromRx], first; t.parent != nil; t, i = t.parent, i+1 {
		r.stops[i].onward = t.parent.Camera.ApexM.Sub(r.stops[i].pointM).Unit()
	}
	return true
}

func (r *route) begin(s *search) {
	r.txM, r.rxM, r.stops = s.antennas[fromTx].frame.OriginM, s.antennas[fromRx].frame.OriginM, r.stops[:0]
	r.lengthM, r.bends = 0, r.bends[:0]
}

// continued takes a tube on by one more face, as far as a route needs. The result lives in the given link of s.chain.
func (s *search) continued(link int, t *tube, face int32, through bool) *tube {
	next, front := &s.chain[link], s.moment.Face(face).Facing(t.Camera.ApexM)
	next.parent, next.Face, next.bounce.through = t, face, through
	if through {
		next.Beyond, next.Camera.ApexM = front.Flipped(), t.Camera.ApexM
	} else {
		next.Beyond, next.Camera.ApexM = front, front.MirrorPoint(t.Camera.ApexM)
	}
	return next
}

// fromTransmitter sets the stops of the tube's ray to a point.
func (r *route) fromTransmitter(t *tube, targetM vec) bool {
	if !r.back(t, targetM) {
		return false
	}
	slices.Reverse(r.stops)
	if len(r.stops) > 0 {
		targetM = r.stops[0].pointM
	}
	r.departure = targetM.Sub(r.txM).Unit()
	return true
}

// back appends the stops on the way from a point back to the tube's antenna.
func (r *route) back(t *tube, pointM vec) bool {
	var lastNormal vec
	for ; t.parent != nil; t = t.parent {
		heightM := t.Beyond.HeightM(pointM)
		// A ray may run from face to face in no distance where they meet. But an antenna or an edge that lies in a
		// face's plane has no reflection in it: that would be the same path twice.
		if heightM < -1e-9 || heightM < scene.FlatM && (len(r.stops) == 0 || r.stops[len(r.stops)-1].kind == schema.Diffraction) {
			return false
		}
		// Tubes from the two ends may have met one sheet from its two sides. Two reflections there would pass through it.
		if heightM < 2*scene.FlatM && math.Abs(lastNormal.Dot(t.Beyond.Normal)) > 1-1e-8 {
			return false
		}
		lastNormal = t.Beyond.Normal
		ray := pointM.Sub(t.Camera.ApexM)
		pointM = pointM.AddScaled(ray, -heightM/t.Beyond.Normal.Dot(ray))
		kind := byte(schema.Reflection)
		if t.bounce.through {
			kind = schema.Transmission
		}
		r.stops = append(r.stops, stop{pointM: pointM, onward: ray.Unit(), face: t.Face, kind: kind})
	}
	return true
}

// isOpen reports whether every stop lies on its face and nothing stands between them.
func (r *route) isOpen(moment *scene.Moment) bool {
	fromM := r.txM
	for _, stop := range r.stops {
		if stop.kind != schema.Diffraction && !moment.Shows(stop.face, stop.pointM) || !moment.Clear(fromM, stop.pointM) {
			return false
		}
		fromM = stop.pointM
	}
	return moment.Clear(fromM, r.rxM)
}

// legM returns the ends of the straight part that leads to a stop or, after the last, to the receiver.
func (r *route) legM(leg int) (fromM, toM vec) {
	fromM, toM = r.txM, r.rxM
	if leg > 0 {
		fromM = r.stops[leg-1].clearM()
	}
	if leg < len(r.stops) {
		toM = r.stops[leg].clearM()
	}
	return fromM, toM
}

// firstBlocked returns the first leg of a route with bends that passes through something, or -1.
func (r *route) firstBlocked(moment *scene.Moment) int {
	for leg := range len(r.stops) + 1 {
		if !r.isClear(moment, leg) {
			return leg
		}
	}
	return -1
}

// runsBackward reports whether a search that must favour one end starts from the receiver. It starts from the same antenna
// whichever of them sends, which keeps the field reciprocal.
func (r *route) runsBackward() bool {
	return cmp.Or(cmp.Compare(r.txM.Z, r.rxM.Z), cmp.Compare(r.txM.X, r.rxM.X), cmp.Compare(r.txM.Y, r.rxM.Y)) < 0
}

// nearestBlock returns the first blocked leg from the favoured end and the face that blocks it, or -1 for either.
func (r *route) nearestBlock(moment *scene.Moment) (leg int, face int32) {
	leg = r.firstBlocked(moment)
	if leg < 0 {
		return -1, -1
	}
	if !r.runsBackward() {
		return leg, moment.FirstFace(r.legM(leg))
	}
	last := len(r.stops)
	for last > leg && r.isClear(moment, last) {
		last--
	}
	fromM, toM := r.legM(last)
	return last, moment.FirstFace(toM, fromM)
}

// isClear tests a leg, whose ends may be bends. Ray tests have tolerances, so the ends are moved by a hair to where the
// test agrees with the side of the boundary that the coefficient takes.
func (r *route) isClear(moment *scene.Moment, leg int) bool {
	const hairM, endM = 3e-6, 0.05
	fromM, toM := r.legM(leg)
	next := 0
	for next < len(r.bends) && r.bends[next].stop < leg {
		next++
	}
	var from, to *bend
	if next > 0 && r.bends[next-1].stop == leg-1 {
		from = &r.bends[next-1]
	}
	if next < len(r.bends) && r.bends[next].stop == leg {
		to = &r.bends[next]
	}
	if next > 0 && next < len(r.bends) && !r.bends[next-1].beforeFace && cmp.Or(from, to) != nil {
		// Between two edges a ray may not graze a third, as over a row of equal roofs. That has a path of its own.
		inset := r.stops[leg-1].onward.Scale(min(endM, toM.Sub(fromM).Length()/4))
		return moment.Clear(fromM, toM) && moment.Clear(
			fromM.Add(inset).AddScaled(cmp.Or(from, to).wedge.IntoAir(), -hairM), toM.Sub(inset).AddScaled(cmp.Or(to, from).wedge.IntoAir(), -hairM))
	}
	// A ray that rises from the top of a thin wall, however slightly, clears that wall's other edge.
	lift := func(stop int, b *bend, ray vec) vec {
		switch {
		case b != nil && max(ray.Dot(b.wedge.FaceNormal), ray.Dot(b.wedge.OtherNormal)) > 1e-10 && (from == nil || to == nil):
			return b.wedge.IntoAir().Scale(hairM / 10)
		case b == nil && stop >= 0 && stop < len(r.stops):
			normal := r.stops[stop].plane(moment).Normal
			return normal.Scale(math.Copysign(hairM/10, normal.Dot(ray)))
		}
		return vec{}
	}
	ray := toM.Sub(fromM)
	return moment.Clear(fromM.Add(lift(leg-1, from, ray)), toM.Add(lift(leg, to, ray.Scale(-1))))
}

// liesOnFaces reports whether every stop but the bends lies on its face.
func (r *route) liesOnFaces(moment *scene.Moment) bool {
	return !slices.ContainsFunc(r.stops, func(s stop) bool { return s.needsFace() && !moment.Shows(s.face, s.pointM) })
}

// mayLieOnFaces is a quick test that a route passes if liesOnFaces does.
func (r *route) mayLieOnFaces(moment *scene.Moment) bool {
	return !slices.ContainsFunc(r.stops, func(s stop) bool { return s.needsFace() && !moment.MayShow(s.face, s.pointM) })
}

// pathOf describes a route in world coordinates, in a path that has its gains.
func (s *search) pathOf(r *route, path schema.Path) schema.Path {
	path.DelayS = r.lengthM / s.wavelengthM / s.settings.FrequencyHz
	if len(r.stops) > 0 {
		path.PointsM = make([]vec, len(r.stops))
	}
	var letters [mostStops]byte
	var way doppler.Way
	direction := r.departure
	way.Turn(s.antennas[fromTx].velocityMps, direction)
	for i, stop := range r.stops {
		path.PointsM[i], letters[i], direction = stop.pointM.Add(s.geometry.OriginM), stop.kind, stop.onward
		if stop.kind == schema.Diffraction && stop.wedge >= 0 {
			w := s.moment.Wedge(stop.wedge)
			path.Edges, path.EdgeNormals = append(path.Edges, w.Direction), append(path.EdgeNormals, w.FaceNormal, w.OtherNormal)
		}
		way.Turn(s.moment.VelocityMps(stop.face), direction)
	}
	way.Turn(s.antennas[fromRx].velocityMps, vec{})
	path.Interactions, path.DopplerHz = string(letters[:len(r.stops)]), way.ShiftHz(s.wavelengthM)
	path.DepartureAzimuthRad, path.DepartureZenithRad = r.departure.Angles()
	path.ArrivalAzimuthRad, path.ArrivalZenithRad = direction.Scale(-1).Angles()
	return path
}
