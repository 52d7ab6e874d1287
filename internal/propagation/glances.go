package propagation

import (
	"context"
	"math"
	"slices"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// Rays that leave the lit edges along their Keller cones find the paths that reflect off detail after an edge. They are
// what reaches a receiver two corners from the station.

// glance is a launched ray that passed a receiver closely, and whose faces have not given a path as they are.
type glance struct {
	find
	departure vec
	// If its way has an edge, the ray touched that at edgeM and left along onward.
	edgeM, onward vec
}

const edgeRays = 1 << 15

// launchFromEdges deals the rays to the edges by the angle that each spans from the transmitter, and by the field that is left there.
func (src *source) launchFromEdges(ctx context.Context) error {
	const leftByAFace = 0.4
	moment, edges := src.searches[0].moment, src.litEdges()
	ends, total := make([]float64, len(edges)), 0.0
	for i, e := range edges {
		spanRad := math.Atan2(moment.Wedge(e.wedge).LengthM-e.alongM, e.radiusM) + math.Atan2(e.alongM, e.radiusM)
		total += spanRad * math.Pow(leftByAFace, float64(e.before().count))
		ends[i] = total
	}
	if len(edges) == 0 {
		return nil
	}
	return share(src.searches, edgeRays, func(s *search, number int) error {
		i, _ := slices.BinarySearch(ends, total*(float64(number)+0.5)/edgeRays)
		s.shootFromEdge(&edges[i], number)
		return ctx.Err()
	})
}

// litEdges lists the glimpses, and the edges of the faces that rays have met first.
func (src *source) litEdges() []glimpsedEdge {
	moment, edges := src.searches[0].moment, slices.DeleteFunc(slices.Clone(src.glimpsed), func(e glimpsedEdge) bool { return e.faces[0] < 0 })
	listed := make([]bool, moment.WedgeCount())
	for face := range int32(moment.FaceCount()) {
		if !slices.ContainsFunc(src.searches, func(s *search) bool { return s.metFirst[face] }) {
			continue
		}
		moment.EachWedgeOf(face, func(wedge int32) {
			edge := glimpsedEdge{litEdge{wedge: wedge}, [2]int32{-1, -1}}
			if !listed[wedge] && edge.place(src.roots[0].Camera.ApexM, moment.Wedge(wedge)) {
				edges, listed[wedge] = append(edges, edge), true
			}
		})
	}
	return edges
}

// bentRay is one of the rays that leave an edge.
func (s *search) bentRay(lit *glimpsedEdge, wedge *scene.Wedge, number int) (g glance) {
	g.way, g.edgeM = lit.before(), wedge.At(wedge.LengthM*fraction(float64(number)*math.Sqrt2))
	g.departure = s.departureBy(&g.way, g.edgeM)
	alongM := g.edgeM.Sub(wedge.StartM).Dot(wedge.Direction) - lit.alongM
	sin, cos := math.Sincos(wedge.OpenRad * fraction(float64(number)*math.Phi))
	g.onward = wedge.Direction.Scale(alongM).AddScaled(wedge.AlongFace, cos*lit.radiusM).AddScaled(wedge.FaceNormal, sin*lit.radiusM).Unit()
	g.add(schema.Diffraction, lit.wedge)
	return g
}

func (s *search) shootFromEdge(lit *glimpsedEdge, number int) {
	wedge := s.moment.Wedge(lit.wedge)
	g := s.bentRay(lit, wedge, number)
	r := ray{way: g.way, atM: g.edgeM, direction: g.onward, field: 1, reflections: g.reflections()}
	r.metDetail = s.moment.Face(wedge.Faces[0]).IsDetail && s.moment.Face(wedge.Faces[1]).IsDetail ||
		slices.ContainsFunc(g.parts[:g.count-1], func(face int32) bool { return s.moment.Face(face).IsDetail })
	for rank := fraction(float64(number) * math.E); s.fliesOn(&r, rank); {
		met, distanceM := s.moment.Cast(r.atM, r.direction)
		if met < 0 {
			return
		}
		r.atM, r.lengthM = r.atM.AddScaled(r.direction, distanceM), r.lengthM+distanceM
		if !s.bounce(&r, met, math.Abs(r.direction.Dot(s.moment.Face(met).Normal)), fraction(float64(number)*math.Pi*float64(r.count))) {
			return
		}
		r.metDetail = r.metDetail || s.moment.Face(met).IsDetail
		if !r.metDetail { // the tubes have such paths
			continue
		}
		s.source.receivers.InCone(r.atM.AddScaled(r.direction, -r.lengthM), r.direction, r.lengthM, nearRad, func(link int32) bool {
			g.find = find{r.way, link}
			s.glances = append(s.glances, g)
			return true
		})
	}
}

// tryGlance keeps the path near a ray, if its faces are bumps on a mirror or lead to one.
func (s *search) tryGlance(g *glance) {
	r := &s.route
	r.begin(s)
	atM, direction := r.txM, g.departure
	for i, part := range g.parts[:g.count] {
		next := stop{pointM: g.edgeM, wedge: part, face: part, kind: g.kinds[i]}
		if next.kind == schema.Diffraction {
			direction = g.onward
		} else {
			face := s.moment.Face(part)
			stepM := -face.HeightM(atM) / face.Normal.Dot(direction)
			if !(stepM > 0 && stepM < math.MaxFloat32) { // the way to an edge was never flown, and may miss a plane
				return
			}
			next.pointM = atM.AddScaled(direction, stepM)
			if next.kind == schema.Reflection {
				direction = face.MirrorDirection(direction)
			}
		}
		r.stops, r.lengthM, atM = append(r.stops, next), r.lengthM+next.pointM.Sub(atM).Length(), next.pointM
	}
	r.lengthM += r.rxM.Sub(atM).Length()
	if !s.mayMatter(2) {
		return
	}
	switch smoothed, solved := s.smooth(); {
	case smoothed && solved:
		s.considerOnce(true)
	case !smoothed && g.edges > 0:
		s.tryWay(&g.way)
	}
}
