package propagation

import (
	"cmp"
	"maps"
	"slices"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// No tube lights the edges of detail, so the launched rays note those that they come near.

// glimpse is a wedge that rays have come near after one reflection or two, where the tubes do not see that. The second
// face is -1 if there is only one.
type glimpse struct {
	faces [2]int32
	wedge int32
}

// glimpsedEdge is a glimpse, or a wedge of detail with no face before it, placed for the transmitter's image.
type glimpsedEdge struct {
	litEdge
	faces [2]int32
}

// before is the way to the edge.
func (e *glimpsedEdge) before() (w way) {
	for _, face := range e.faces {
		if face >= 0 {
			w.add(schema.Reflection, face)
		}
	}
	return w
}

// placeGlimpses lists the edges of detail that the transmitter may light, straight or by a glimpse.
func (src *source) placeGlimpses(moment *scene.Moment) {
	var all []glimpse
	for _, wedge := range moment.DetailWedges() {
		all = append(all, glimpse{[2]int32{-1, -1}, wedge})
	}
	for _, s := range src.searches {
		all = slices.AppendSeq(all, maps.Keys(s.glimpses))
	}
	slices.SortFunc(all, func(a, b glimpse) int {
		return int(cmp.Or(a.faces[0]-b.faces[0], a.faces[1]-b.faces[1], a.wedge-b.wedge))
	})
	for _, g := range slices.Compact(all) {
		imageM, wedge := src.roots[0].Camera.ApexM, moment.Wedge(g.wedge)
		edge := glimpsedEdge{litEdge{wedge: g.wedge, toM: wedge.LengthM}, g.faces}
		for _, face := range g.faces {
			if face >= 0 {
				imageM = moment.Face(face).MirrorPoint(imageM)
			}
		}
		if edge.place(imageM, wedge) {
			src.glimpsed = append(src.glimpsed, edge)
		}
	}
}

// glimpse notes the edges of the face that a ray meets next.
func (s *search) glimpse(r *ray, face int32) {
	if r.count == 0 {
		s.metFirst[face] = true
	}
	if r.transmissions > 0 || r.count == 0 || r.count > 2 || s.settings.Diffractions == 0 {
		return
	}
	g := glimpse{faces: [2]int32{r.parts[0], -1}}
	if r.count == 2 {
		g.faces[1] = r.parts[1]
	}
	// A large face with many edges is seldom met near any one of them.
	if (r.metDetail || s.moment.Face(face).IsDetail) && len(s.moment.RimsOf(face)) <= 1 {
		s.moment.EachWedgeOf(face, func(wedge int32) {
			g.wedge = wedge
			s.glimpses[g] = struct{}{}
		})
	}
}

// tryGlimpses tries the rays from each glimpsed edge to the receiver.
func (s *search) tryGlimpses(roots [2]*tube) {
	r, rxM := &s.route, s.antennas[fromRx].frame.OriginM
	for i := range s.source.glimpsed {
		lit := &s.source.glimpsed[i]
		if !s.isStrongFrom(rxM, 1, &lit.litEdge, s.floor) {
			continue
		}
		w := lit.before()
		for attempt := range reaims {
			tubes := roots
			for stop, face := range w.parts[:w.count] {
				tubes[fromTx] = s.continued(stop, tubes[fromTx], face, false)
			}
			if !r.diffracted(s, tubes, lit.wedge) || s.multipleEdges && !s.mayMatter(1) || !s.moment.Clear(r.stops[w.count].pointM, rxM) {
				break
			}
			if r.mayLieOnFaces(s.moment) || attempt == reaims-1 { // the last may still lie on a mean plane
				s.consider()
				break
			}
			if !s.shift(&w, r.departure) {
				break
			}
		}
	}
}
