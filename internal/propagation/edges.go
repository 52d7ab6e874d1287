package propagation

import (
	"math"
	"math/bits"
	"slices"

	"beamloom/internal/scene"
	"beamloom/internal/scene/convex"
)

// litEdge is the stretch of a wedge that a tube shines on, and where the tube's apex lies as seen from the wedge.
type litEdge struct {
	wedge      int32
	fromM, toM float64
	alongM     float64
	radiusM    float64
	// The apex's offset from the edge, along Wedge.AlongFace and Wedge.FaceNormal.
	acrossM, aboveM float64
}

// lightEdges finds the wedges that border the sights.
func (s *search) lightEdges(t *tube, sights []scene.Patch, memory *store) []litEdge {
	s.lit = s.lit[:0]
	s.litAt.clear(s.moment.WedgeCount())
	var enter, leave [convex.MostCorners]float64
	for _, sight := range sights {
		rims := s.moment.RimsOf(sight.Face)
		for i := range rims {
			seen := sight.Window.ClipEach(&t.Camera, &rims[i].Segments, edgeSlackM, windowSlack, &enter, &leave)
			for ; seen != 0; seen &= seen - 1 {
				lane := bits.TrailingZeros8(seen) % convex.MostCorners
				s.light(t, rims[i].Wedges[lane], enter[lane], leave[lane])
			}
		}
	}
	return memory.edges.clone(s.lit)
}

// light notes that the tube shines on a wedge between two shares of its length.
func (s *search) light(t *tube, number int32, enter, leave float64) {
	wedge := s.moment.Wedge(number)
	fromM, toM := enter*wedge.LengthM, leave*wedge.LengthM
	if at := s.litAt.get(number); at >= 0 {
		s.lit[at].fromM, s.lit[at].toM = min(s.lit[at].fromM, fromM), max(s.lit[at].toM, toM)
		return
	}
	at := len(s.lit)
	lit := slices.Grow(s.lit, 1)[:at+1]
	if edge := &lit[at]; edge.place(t.Camera.ApexM, wedge) {
		edge.wedge, edge.fromM, edge.toM = number, fromM, toM
		s.litAt.set(number, int32(at))
		s.lit = lit
	}
}

// A wedge often is a window's side, so the window is widened a little.
const edgeSlackM = 4 * scene.FlatM

// stretchIn clips a wedge to a window.
func stretchIn(camera *convex.Camera, window *convex.Polygon, wedge *scene.Wedge) (fromM, toM float64) {
	start, end := camera.Local(wedge.StartM), camera.Local(wedge.At(wedge.LengthM))
	enter, leave := window.Clip(start, end, edgeSlackM+windowSlack*max(start.Z, end.Z))
	return enter * wedge.LengthM, leave * wedge.LengthM
}

// place puts an apex about a wedge, and reports whether it lies in the wedge's open air.
func (e *litEdge) place(apexM vec, wedge *scene.Wedge) bool {
	offset := apexM.Sub(wedge.StartM)
	e.alongM, e.acrossM, e.aboveM = offset.Dot(wedge.Direction), offset.Dot(wedge.AlongFace), offset.Dot(wedge.FaceNormal)
	e.radiusM = math.Sqrt(e.acrossM*e.acrossM + e.aboveM*e.aboveM)
	// The air is more than half a turn, so it is whatever lies in front of either face.
	const grazingM = -1e-9
	return e.radiusM > scene.FlatM && (e.aboveM > grazingM || offset.Dot(wedge.OtherNormal) > grazingM)
}

// angleRad is the apex's angle about the wedge, from its first face.
func (e *litEdge) angleRad(wedge *scene.Wedge) float64 {
	angle := math.Atan2(e.aboveM, e.acrossM)
	if angle < -1e-9 {
		angle += 2 * math.Pi
	}
	return max(0, min(angle, wedge.OpenRad))
}

// kellerM is where the shortest way between two apexes touches the edge.
func kellerM(a, b *litEdge) float64 {
	return (a.alongM*b.radiusM + b.alongM*a.radiusM) / (a.radiusM + b.radiusM)
}
