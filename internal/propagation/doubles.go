package propagation

import (
	"cmp"
	"math"
	"slices"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// crossing is a tube's arrival at an edge, from which rays go on along one of its two faces. Turned about the edge into
// the face's plane, the apex sends those rays as straight lines:
//
//	   apex ·                              the face, seen from above
//	         \                           |                    |
//	turned ·--+==========+--· turned  ·--+--------------------+--·
//	             face     \              |                    |
//	                       · apex        edge              edge
type crossing struct {
	visit
	turnedM, inward, direction vec
	// halfSine is the sine of half the angle through which the apex was turned.
	halfSine float64
}

// crossFaces tries the paths that go from an edge that the transmitter's tubes light along a face to one that the receiver's
// light: over a roof, or round the side of a vehicle or a house. It comes after the paths with one edge, since those tell
// how strong a path must be.
func (s *search) crossFaces() {
	s.crossings.clear(s.moment.FaceCount())
	for _, t := range s.crossers[fromTx] {
		for i := range t.edges {
			s.eachCrossing(t, &t.edges[i], fromTx, func(face int32, c *crossing) {
				arrivals := &s.crossings.at(face)[fromTx]
				*arrivals = append(*arrivals, *c)
			})
		}
	}
	for _, t := range s.crossers[fromRx] {
		reflections := int8(s.settings.Reflections) - t.reflections
		for i := range t.edges {
			if faces := s.moment.Wedge(t.edges[i].wedge).Faces; !s.crossings.has(faces[0]) && !s.crossings.has(faces[1]) {
				continue
			}
			s.eachCrossing(t, &t.edges[i], fromRx, func(face int32, c *crossing) {
				arrivals := s.crossings.at(face)[fromTx]
				for j := range arrivals {
					if other := &arrivals[j]; other.reflections <= reflections && other.wedge != c.wedge && c.mayMeet(other) {
						s.crossFace(other, c)
					}
				}
			})
		}
	}
}

// eachCrossing visits the faces along which an edge could send a tube's rays strongly enough.
func (s *search) eachCrossing(t *tube, edge *litEdge, end int, visit func(face int32, c *crossing)) {
	wedge := s.moment.Wedge(edge.wedge)
	// Up to the edge the way is at most beforeM, and from there at least afterM. The power, mostOnFace² over the length
	// squared, grows with the first and falls with the second, since the depth² is 2k·halfSine²·radius²·s₂/(s₁(s₁+s₂)).
	furthestM := max(edge.toM-edge.alongM, edge.alongM-edge.fromM)
	beforeM := math.Sqrt(edge.radiusM*edge.radiusM + furthestM*furthestM)
	otherM := s.antennas[1-end].frame.OriginM
	afterM := otherM.Sub(wedge.At(max(edge.fromM, min(otherM.Sub(wedge.StartM).Dot(wedge.Direction), edge.toM)))).Length()
	strength := t.gain * beforeM / (2 * math.Pi * s.radPerM * edge.radiusM * edge.radiusM * afterM * (beforeM + afterM))
	wayM := beforeM + afterM
	needed := s.neededGain(wayM) / (wayM * wayM)
	footM := wedge.At(edge.alongM)
	for side, face := range wedge.Faces {
		_, inward := wedge.Side(side)
		halfSine2 := max(0, 1+t.Camera.ApexM.Sub(footM).Dot(inward)/edge.radiusM) / 2
		if wide := wideAngles(halfSine2); strength*wide*wide < needed*halfSine2 || side == 1 && face == wedge.Faces[0] {
			continue
		}
		c := &s.crossing
		c.set(t, edge)
		c.turnedM, c.inward, c.halfSine = footM.AddScaled(inward, -edge.radiusM), inward, math.Sqrt(halfSine2)
		c.direction = wedge.Direction
		visit(face, c)
	}
}

// mayMeet reports whether the line between two turned apexes crosses their edges in turn. Most lines miss, so the tests share
// one branch and need no division. Upright edges may be joined by a bounce on the ground, and so need not be lit where it crosses.
func (c *crossing) mayMeet(other *crossing) bool {
	line := other.turnedM.Sub(c.turnedM)
	inM, outM := line.Dot(c.inward), -line.Dot(other.inward)
	nearM2, farM2 := c.alongM*inM+c.radiusM*line.Dot(c.direction), other.alongM*outM-other.radiusM*line.Dot(other.direction)
	inTurn := inM*outM - c.radiusM*outM - other.radiusM*inM
	if math.Abs(c.direction.Z) >= upright {
		return !anyNegative(inM, outM, inTurn, 0, 0, 0)
	}
	return !anyNegative(inM, inTurn, nearM2-c.fromM*inM, c.toM*inM-nearM2, farM2-other.fromM*outM, other.toM*outM-farM2)
}

// upright is the least rise of an edge's direction for which it counts as upright.
const upright = 0.99

// wideAngles bounds how much stronger a wedge is than a knife edge, for a ray that goes on along a face.
func wideAngles(halfSine2 float64) float64 { return 1.1 + 1.4*halfSine2 }

// mostOnFace bounds the field that an edge sends along its face, relative to a free one.
func (c *crossing) mostOnFace(depth float64) float64 {
	return 2 * wideAngles(c.halfSine*c.halfSine) * mostPastOneEdge(depth)
}

// crossFace tries the straight line between two turned apexes, the transmitter's first.
func (s *search) crossFace(a, b *crossing) {
	if int(a.transmissions+b.transmissions) > s.settings.Transmissions {
		return
	}
	// The shares of the line that lie before the first edge and after the second.
	line := b.turnedM.Sub(a.turnedM)
	before, after := a.radiusM/line.Dot(a.inward), -b.radiusM/line.Dot(b.inward)
	if !(before > 0 && after > 0 && before+after < 1) {
		return
	}
	first, second := s.moment.Wedge(a.wedge), s.moment.Wedge(b.wedge)
	lit := a.lights(a.alongM+before*line.Dot(first.Direction)) && b.lights(b.alongM-after*line.Dot(second.Direction))
	bounces := int(a.reflections+b.reflections) < s.settings.Reflections && bouncesBetween(first, second, a.turnedM.Z, b.turnedM.Z, before, after)
	if !lit && !bounces {
		return
	}
	lengthM := line.Length()
	most := func(c *crossing, share float64) float64 {
		return c.mostOnFace(c.halfSine * c.radiusM * math.Sqrt(2*s.radPerM*(1-share)/(share*lengthM)))
	}
	mostA, mostB := most(a, before), most(b, after)
	share := min(mostA, mostB, mostA*mostB/2/pairWith(nearness(before, 1-after, 1)).apart)
	if !s.mayKeep(a.gain*b.gain*share*share, lengthM) {
		return
	}
	var w way
	w.addTube(a.tube, fromTx)
	w.add(schema.Diffraction, a.wedge)
	middle := int(w.count)
	w.add(schema.Diffraction, b.wedge)
	if w.addTube(b.tube, fromRx); lit {
		s.tryWay(&w)
	}
	if bounces {
		const stepM = 0.5
		normal, _ := first.Side(0)
		overFootM := first.StartM.Min(first.At(first.LengthM)).Add(vec{Z: stepM}).AddScaled(normal, 0.01)
		if ground := s.moment.FloorUnder(overFootM, 2*stepM); ground >= 0 {
			w = w.spliced(middle, middle, schema.Reflection, ground)
			s.tryWay(&w)
		}
	}
}

func (e *litEdge) lights(alongM float64) bool { return alongM >= e.fromM && alongM <= e.toM }

// bouncesBetween reports whether a ray between two heights would meet the ground between the feet of two upright edges.
func bouncesBetween(first, second *scene.Wedge, fromZM, toZM, before, after float64) bool {
	if min(math.Abs(first.Direction.Z), math.Abs(second.Direction.Z)) < upright {
		return false
	}
	overFootM := func(w *scene.Wedge, zM float64) float64 { return zM - min(w.StartM.Z, w.At(w.LengthM).Z) }
	fromM, toM := overFootM(first, fromZM), overFootM(second, toZM)
	return fromM > before*(fromM+toM) && toM > after*(fromM+toM)
}

// joinDirectEdges tries the paths from an edge that the transmitter sees to any that the receiver sees, such as round two
// street corners. It takes the edges nearest to the link, and more of them in deep shadow, where two wide turns count.
func (s *search) joinDirectEdges() {
	const twoTurns = 5e-7
	endsM, edgesAtEachEnd := [2]vec{s.antennas[fromTx].frame.OriginM, s.antennas[fromRx].frame.OriginM}, 24
	if s.ceilingAt(twoTurns, endsM[fromRx].Sub(endsM[fromTx]).Length()) >= s.floor {
		edgesAtEachEnd = 96
	}
	for end := range s.nearest {
		nearest := s.nearest[end][:0]
		for i := range s.direct[end] {
			v := &s.direct[end][i]
			w := s.moment.Wedge(v.wedge)
			pointM := w.At(max(v.fromM, min(kellerAlongM(w.StartM, w.Direction, endsM[fromTx], endsM[fromRx]), v.toM)))
			nearest = append(nearest, nearEdge{v, w, pointM, pointM.Sub(endsM[fromTx]).Length() + pointM.Sub(endsM[fromRx]).Length()})
		}
		slices.SortFunc(nearest, func(a, b nearEdge) int { return cmp.Or(cmp.Compare(a.wayM, b.wayM), int(a.wedge-b.wedge)) })
		s.nearest[end] = nearest[:min(len(nearest), edgesAtEachEnd)]
	}
	near, far := fromTx, fromRx
	if s.route.begin(s); s.route.runsBackward() {
		near, far = far, near
	}
	for _, a := range s.nearest[near] {
		for _, b := range s.nearest[far] {
			// Each point is found with the other held still, which tells most pairs from a ray.
			firstM := a.roughlyM(endsM[near], b.pointM)
			secondM := b.roughlyM(firstM, endsM[far])
			if a.wedge == b.wedge || !b.faces(firstM) || !a.faces(secondM) || !b.mayHold(firstM, endsM[far]) ||
				!a.mayHold(endsM[near], secondM) {
				continue
			}
			var wedges [2]int32
			wedges[near], wedges[far] = a.wedge, b.wedge
			var w way
			w.add(schema.Diffraction, wedges[fromTx])
			w.add(schema.Diffraction, wedges[fromRx])
			if r := &s.route; r.follow(s, &w) && r.findBends(s.moment) && r.firstBlocked(s.moment) < 0 {
				s.consider()
			}
		}
	}
}

// nearEdge is an edge that an antenna sees, with its point that is nearest to the link, and the way by that point.
type nearEdge struct {
	*visit
	edge   *scene.Wedge
	pointM vec
	wayM   float64
}

func (n *nearEdge) roughlyM(fromM, toM vec) vec {
	return n.edge.At(max(n.fromM, min(kellerAlongM(n.edge.StartM, n.edge.Direction, fromM, toM), n.toM)))
}

func (n *nearEdge) mayHold(fromM, toM vec) bool {
	alongM, slackM := kellerAlongM(n.edge.StartM, n.edge.Direction, fromM, toM), (n.toM-n.fromM)/4
	return alongM > n.fromM-slackM && alongM < n.toM+slackM
}

// faces reports whether a point lies in the wedge's open air, and off its faces.
func (n *nearEdge) faces(pointM vec) bool {
	offset := pointM.Sub(n.edge.StartM)
	return max(offset.Dot(n.edge.FaceNormal), offset.Dot(n.edge.OtherNormal)) > scene.FlatM
}
