package propagation

import (
	"cmp"
	"math"
	"slices"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// mostStops is the most interactions on one path.
const mostStops = MostReflections + MostTransmissions + mostGrazedEdges

// way names what a path meets, in order: a wedge for a diffraction, and otherwise a face.
type way struct {
	parts [mostStops]int32
	kinds [mostStops]byte
	count int8
	edges int8
}

func wayOf(r *route) (w way) {
	for _, stop := range r.stops {
		if stop.kind == schema.Diffraction {
			w.add(stop.kind, stop.wedge)
		} else {
			w.add(stop.kind, stop.face)
		}
	}
	return w
}

func compareWays(a, b way) int {
	return cmp.Or(slices.Compare(a.parts[:a.count], b.parts[:b.count]), slices.Compare(a.kinds[:a.count], b.kinds[:b.count]))
}

func (w *way) add(kind byte, part int32) {
	w.kinds[w.count], w.parts[w.count] = kind, part
	w.count++
	if kind == schema.Diffraction {
		w.edges++
	}
}

// addTube adds the faces of a tube, from its antenna on or, for the receiver's, back to it.
func (w *way) addTube(t *tube, end int) {
	if t.parent == nil {
		return
	}
	if end == fromTx {
		w.addTube(t.parent, end)
	}
	if t.bounce.through {
		w.add(schema.Transmission, t.Face)
	} else {
		w.add(schema.Reflection, t.Face)
	}
	if end == fromRx {
		w.addTube(t.parent, end)
	}
}

// spliced returns the way with one new part, unless its kind is 0, in place of those from first up to end.
func (w *way) spliced(first, end int, kind byte, part int32) (next way) {
	for i := range first {
		next.add(w.kinds[i], w.parts[i])
	}
	if kind != 0 {
		next.add(kind, part)
	}
	for i := end; i < int(w.count); i++ {
		next.add(w.kinds[i], w.parts[i])
	}
	return next
}

func (w *way) reflections() (count int) {
	for _, kind := range w.kinds[:w.count] {
		if kind == schema.Reflection {
			count++
		}
	}
	return count
}

// follow solves a way: it finds the points on its edges, and those on its faces by images.
func (r *route) follow(s *search, w *way) bool {
	r.begin(s)
	t := &r.thread
	t.fromM, t.toM, t.edges = r.txM, r.rxM, t.edges[:0]
	for i, part := range w.parts[:w.count] {
		switch w.kinds[i] {
		case schema.Diffraction:
			wedge := s.moment.Wedge(part)
			t.edges = append(t.edges, threaded{startM: wedge.StartM, direction: wedge.Direction, lengthM: wedge.LengthM})
		case schema.Reflection:
			t.mirror(*r.stopOn(w, i).plane(s.moment))
		}
	}
	if !t.tighten() {
		return false
	}
	fromM, first, edge := r.txM, 0, 0
	for i := range int(w.count) + 1 {
		if i == int(w.count) {
			return r.addStretch(s.moment, w, first, i, fromM, r.rxM)
		}
		if w.kinds[i] == schema.Diffraction {
			wedge := s.moment.Wedge(w.parts[i])
			pointM := wedge.At(t.edges[edge].alongM)
			if !r.addStretch(s.moment, w, first, i, fromM, pointM) {
				break
			}
			r.stops = append(r.stops, stop{pointM: pointM, atM: r.lengthM, face: wedge.Faces[0], wedge: w.parts[i], kind: w.kinds[i]})
			fromM, first, edge = pointM, i+1, edge+1
		}
	}
	return false
}

// stopOn is a stop on one of a way's faces, which has no place yet.
func (r *route) stopOn(w *way, i int) stop {
	at := stop{face: w.parts[i], kind: w.kinds[i]}
	if r.mirrors != nil && r.mirrors[i].share > 0 {
		at.mirror = &r.mirrors[i]
	}
	return at
}

// addStretch appends the stops on a way's faces from first up to end, which lie between two known points.
func (r *route) addStretch(moment *scene.Moment, w *way, first, end int, fromM, toM vec) bool {
	imageM := toM
	for i := end - 1; i >= first; i-- {
		if w.kinds[i] == schema.Reflection {
			imageM = r.stopOn(w, i).plane(moment).MirrorPoint(imageM)
		}
	}
	lengthM := imageM.Sub(fromM).Length()
	if lengthM < shortestPathM {
		return false
	}
	direction, leftM := imageM.Sub(fromM).Scale(1/lengthM), lengthM
	r.lengthM += lengthM
	if first == 0 {
		r.departure = direction
	} else {
		r.stops[first-1].onward = direction
	}
	for i := first; i < end; i++ {
		at := r.stopOn(w, i)
		face := at.plane(moment)
		heightM, descent := face.HeightM(fromM), -face.Normal.Dot(direction)
		stepM := heightM / descent
		// As in back, an antenna or an edge that lies in a face's plane has no reflection in it.
		if !(stepM > -1e-9 && stepM < leftM) || i == first && math.Abs(heightM) < scene.FlatM ||
			i == end-1 && math.Abs(face.HeightM(toM)) < scene.FlatM {
			return false
		}
		fromM, leftM = fromM.AddScaled(direction, stepM), leftM-stepM
		if w.kinds[i] == schema.Reflection {
			direction = face.MirrorDirection(direction)
		}
		at.pointM, at.onward, at.atM = fromM, direction, r.lengthM-leftM
		r.stops = append(r.stops, at)
	}
	return true
}
