package propagation

import (
	"math"
	"math/cmplx"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// This file gives the field of a route with any number of edges, for `diffractions: 2`.
//
// Each of the four terms of a wedge's coefficient (utd.go) is the field of a knife edge, times a weight that is ±1 on the
// term's boundary. For two wedges every term of the first meets every term of the second in the integral over both knife
// edges (fresnel.go), which holds when one lies in the other's transition region. For more, each edge is coupled to its
// two neighbours, Ψ₁₂·Ψ₂₃/ψ₂ and so on, and to the next but one where the edge between lies across them.
// That is exact for two edges and deep in the shadow, and continuous where the
// first or last edge begins to cut the path. chain.go takes over where four or more are coupled.

// bend is a route's turn at one edge.
type bend struct {
	wedge   *scene.Wedge
	stop    int
	in, out vec
	// The angles about the edge of the way back and of the way on.
	fromRad, toRad float64
	// afterFace and beforeFace say that the ray comes from, or goes to, another edge of a face, and runs along it.
	afterFace, beforeFace bool
	// reducedM is s₁s₂/(s₁+s₂) of the whole way before and after, and sinCone the sine of the rays' angle to the edge.
	reducedM, sinCone float64
	terms             [4]term
	// perAlone is one over each term's knife-edge field.
	perAlone [4]complex128
}

// term is one of a wedge's four: the two of the passing ray, and the reflections in its two faces.
type term struct {
	depth, weight float64
	// shadow is 1 where the term's ray is missing, and -1 where it is there.
	shadow float64
}

// A term's angle is π + fromSign·fromRad + toSign·toRad, and its ray is there where that is positive.
var fromSign, toSign = [4]float64{-1, 1, -1, 1}, [4]float64{1, -1, -1, 1}

// findBends sets the route's bends, and reports whether its rays stay in the open air of each wedge. Otherwise r.sunk is
// the bend at fault. A ray along a sheet runs on the side that r.underside chooses.
func (r *route) findBends(moment *scene.Moment) bool {
	r.bends, r.alongSheet, r.sunk = r.bends[:0], false, -1
	direction := r.departure
	for i := range r.stops {
		stop := &r.stops[i]
		if stop.kind == schema.Diffraction {
			w := moment.Wedge(stop.wedge)
			r.bends = append(r.bends, bend{
				wedge: w, stop: i, in: direction, out: stop.onward,
				fromRad: angleAbout(w, direction.Scale(-1)), toRad: angleAbout(w, stop.onward),
				reducedM: stop.atM * (r.lengthM - stop.atM) / r.lengthM, sinCone: direction.Cross(w.Direction).Length(),
			})
		}
		direction = stop.onward
	}
	for i := 1; i < len(r.bends); i++ {
		r.joinAlongFace(&r.bends[i-1], &r.bends[i])
	}
	for i := range r.bends {
		if b := &r.bends[i]; max(b.fromRad, b.toRad) > b.wedge.OpenRad {
			r.sunk = i
			return false
		} else if b.sinCone*b.reducedM < scene.FlatM {
			return false
		}
	}
	return true
}

// angleAbout is a direction's angle about a wedge, from its first face. Inside the solid it is over OpenRad.
func angleAbout(w *scene.Wedge, direction vec) float64 {
	const roundingRad = 1e-10
	angle := math.Atan2(direction.Dot(w.FaceNormal), direction.Dot(w.AlongFace))
	if angle < -roundingRad {
		angle += 2 * math.Pi
	}
	if angle < w.OpenRad+roundingRad {
		return max(0, min(angle, w.OpenRad))
	}
	return angle
}

// joinAlongFace lays the ray between two bends exactly into a face, if both edges border it on the same side.
func (r *route) joinAlongFace(a, b *bend) {
	const grazing = 0.02 // a face is flat only to FlatM, however narrow it is
	for choice := range 4 {
		if r.underside {
			choice = 3 - choice
		}
		sideA, sideB := choice/2, choice%2
		normalA, inwardA := a.wedge.Side(sideA)
		normalB, inwardB := b.wedge.Side(sideB)
		if a.wedge.Faces[sideA] == b.wedge.Faces[sideB] && normalA.Dot(normalB) > 0 &&
			math.Abs(a.out.Dot(normalA))+math.Abs(b.in.Dot(normalB)) < grazing && a.out.Dot(inwardA) > 0 && b.in.Dot(inwardB) < 0 {
			a.toRad, a.beforeFace = float64(sideA)*a.wedge.OpenRad, true
			b.fromRad, b.afterFace = float64(sideB)*b.wedge.OpenRad, true
			r.alongSheet = r.alongSheet || a.wedge.Faces[0] == a.wedge.Faces[1] && b.wedge.Faces[0] == b.wedge.Faces[1]
			return
		}
	}
}

// weighBends sets the bends' terms, and bounds the route's field relative to a free one of its length.
func (s *search) weighBends(r *route) (share float64) {
	share, least := 1.0, 1.0
	for i := range r.bends {
		b := &r.bends[i]
		s.setTerms(r, i)
		own := 0.0
		for _, t := range b.terms {
			own += math.Abs(t.weight) * mostPastOneEdge(t.depth)
		}
		share, least = share*own, min(least, 2*own)
		if i > 0 {
			share /= pairWith(r.nearness(i)).apart
		}
	}
	faded := r.grazedShare()
	if len(r.bends) > 0 {
		r.bends[0].weaken(faded)
	}
	return faded * min(share, least)
}

// grazedShare is the product of the bends' own, but for the least two. Two edges may turn a path by any angle, and an edge
// on its boundary then leaves the share as it is without that edge.
func (r *route) grazedShare() float64 {
	product, least, second := 1.0, 1.0, 1.0
	for i := range r.bends {
		own := r.bends[i].grazedShare()
		product *= max(own, second)
		least, second = min(least, own), min(second, max(least, own))
	}
	return product
}

func (s *search) setTerms(r *route, i int) {
	b := &r.bends[i]
	n, depthPerSine := b.wedge.OpenRad/math.Pi, b.sinCone*math.Sqrt(2*s.radPerM*b.reducedM)
	// Exactly on a boundary, the side must agree with the ray test. That lets a ray graze a vehicle, unless it runs from
	// edge to edge, and never a wall. A ray that runs along a face has no reflection in it.
	grazes := s.moment.Face(b.wedge.Faces[0]).OfBox && (i == 0 || i == len(r.bends)-1)
	lit := [4]bool{grazes, grazes, true, true}
	for side, faceRad := range [2]float64{0, b.wedge.OpenRad} {
		const roundingRad = 1e-10
		if leaves := math.Abs(b.toRad-faceRad) < roundingRad; leaves || math.Abs(b.fromRad-faceRad) < roundingRad {
			// A ray that grazes a whole roof passes two such boundaries. The one that it leaves the roof by is lit.
			lit[2+side] = grazes && (!leaves || len(r.bends) > 1)
		}
	}
	for p := range b.terms {
		offRad := offBoundary(math.Pi+fromSign[p]*b.fromRad+toSign[p]*b.toRad, n, lit[p])
		sine := math.Abs(math.Sin(offRad / 2))
		b.terms[p] = term{depthPerSine * sine, -sine / (n * math.Tan(offRad/(2*n))), -math.Copysign(1, offRad)}
	}
	for side, face := range b.wedge.Faces {
		b.terms[2+side].weight *= s.mirroredShare(face, 1, b.reducedM)
	}
	if b.afterFace {
		b.weaken(0.5) // the ray along the face and its reflection in it are one, but both edges have counted both
	}
}

func (b *bend) weaken(share float64) {
	for p := range b.terms {
		b.terms[p].weight *= share
	}
}

// grazedDepth is the depth at which a path no longer grazes an edge that it passes in the open.
const grazedDepth = 3

// grazedShare fades out a further edge as it leaves the path, so that a path with many edges does not end at once.
func (b *bend) grazedShare() float64 {
	passing := b.terms[0]
	if b.terms[1].depth < passing.depth {
		passing = b.terms[1]
	}
	if passing.shadow > 0 {
		return 1
	}
	return max(0, min(2-2*min(passing.depth, b.terms[2].depth, b.terms[3].depth)/grazedDepth, 1))
}

// nearness is the coupling that a bend and the one before would have if their edges were parallel.
func (r *route) nearness(i int) float64 {
	return nearness(r.stops[r.bends[i-1].stop].atM, r.stops[r.bends[i].stop].atM, r.lengthM)
}

func nearness(firstM, secondM, lengthM float64) float64 {
	return math.Sqrt(firstM * (lengthM - secondM) / (secondM * (lengthM - firstM)))
}

// openings returns the directions in which a bend and the one before leave room, both as seen along the ray into the later one.
func (s *search) openings(r *route, i int) (before, own vec) {
	a, b := &r.bends[i-1], &r.bends[i]
	before = a.wedge.Direction.Cross(a.out).Scale(1 / a.sinCone)
	for _, stop := range r.stops[a.stop+1 : b.stop] {
		if stop.kind == schema.Reflection {
			before = stop.plane(s.moment).MirrorDirection(before)
		}
	}
	return before, b.in.Cross(b.wedge.Direction).Scale(1 / b.sinCone)
}

// coupling is that of a bend and the one before. Edges are coupled by the cosine between their openings.
func (s *search) coupling(r *route, i int) float64 {
	before, own := s.openings(r, i)
	return r.nearness(i) * before.Dot(own)
}

// skipping is the coupling of a bend and the last but one that the edge between does not pass on: that by the parts of their
// openings which lie along it. It is 0 where it is slight.
func (s *search) skipping(r *route, i int) float64 {
	const slight = 0.05
	if i < 2 || i >= len(r.bends) {
		return 0
	}
	first, _ := s.openings(r, i-1)
	_, last := s.openings(r, i)
	middle := &r.bends[i-1]
	along := middle.wedge.Direction.AddScaled(middle.out, -middle.wedge.Direction.Dot(middle.out))
	for _, stop := range r.stops[middle.stop+1 : r.bends[i].stop] {
		if stop.kind == schema.Reflection {
			along = stop.plane(s.moment).MirrorDirection(along)
		}
	}
	coupling := r.nearness(i-1) * r.nearness(i) * first.Dot(middle.wedge.Direction) * last.Dot(along) / (middle.sinCone * middle.sinCone)
	if math.Abs(coupling) < slight {
		return 0
	}
	return coupling
}

// jointRatios gives, for each term of one edge and then of a later one, the field past both over the product of their own.
func jointRatios(a, b *bend, coupling float64) (ratios [4][4]complex128) {
	pair := pairWith(coupling)
	var edgesA [4]pairedEdge
	for p, t := range a.terms {
		edgesA[p] = pair.edge(t.depth)
	}
	for q, t := range b.terms {
		edgeB, sideB := pair.edge(t.depth), coupling*t.shadow*fromSign[q]
		for p := range edgesA {
			ratios[p][q] = pair.field(&edgesA[p], &edgeB, sideB*a.terms[p].shadow*toSign[p]) * a.perAlone[p] * b.perAlone[q]
		}
	}
	return ratios
}

// bentAmplitude is the gain of a route whose bends have been weighed.
func (s *search) bentAmplitude(r *route) complex128 {
	if s.isChained(r) {
		return s.chainedAmplitude(r)
	}
	// fields holds what reaches each term of the latest edge. It has a row for each term of the edge before, if the next edge
	// is coupled to that one, and else one row.
	var fields [4][4]phasor
	rows, skipping := 1, 0.0
	e, _ := s.carry(r, r.stops[:r.bends[0].stop])
	for p, own := range r.bends[0].standAlone() {
		fields[0][p] = e.times(own)
	}
	for i := 1; i < len(r.bends); i++ {
		a, b := &r.bends[i-1], &r.bends[i]
		own := b.standAlone()
		neighbours, skipped := jointRatios(a, b, s.coupling(r, i)), [4][4]complex128{{1, 1, 1, 1}}
		if rows > 1 {
			skipped = jointRatios(&r.bends[i-2], b, skipping)
		}
		nextRows := 1
		skipping = s.skipping(r, i+1)
		if skipping != 0 {
			nextRows = 4
		}
		var next [4][4]phasor
		for row := range rows {
			s.passOn(r, i-1, &fields[row])
			for p, e := range &fields[row] {
				for q := range own {
					to := &next[p&(nextRows-1)][q]
					*to = to.plus(e.times(own[q] * neighbours[p][q] * skipped[row][q]))
				}
			}
		}
		fields, rows = next, nextRows
	}
	last := &r.bends[len(r.bends)-1]
	s.turnAtEdge(last, &fields[0])
	sum := [1]phasor{fields[0][0].plus(fields[0][1]).plus(fields[0][2]).plus(fields[0][3])}
	direction := s.carryOn(sum[:], last.out, r, r.stops[last.stop+1:])
	return s.antennas[fromRx].receive(sum[0], direction) * s.travel(r.lengthM)
}

// standAlone returns each term's field with its weight, as if there were no other edge, and sets perAlone.
func (b *bend) standAlone() (fields [4]complex128) {
	for p, t := range b.terms {
		alone := pastOneEdge(t.depth)
		fields[p], b.perAlone[p] = scaled(alone, t.weight), scaled(cmplx.Conj(alone), 1/schema.Power(alone))
	}
	return fields
}

// passOn takes each term's field round a bend, and through the stops up to the next.
func (s *search) passOn(r *route, i int, fields *[4]phasor) {
	b, end := &r.bends[i], len(r.stops)
	if i+1 < len(r.bends) {
		end = r.bends[i+1].stop
	}
	s.turnAtEdge(b, fields)
	s.carryOn(fields[:], b.out, r, r.stops[b.stop+1:end])
}

// turnAtEdge takes each term's field round the edge, and reflects those of the two faces.
func (s *search) turnAtEdge(b *bend, fields *[4]phasor) {
	softIn, hardIn := edgeAxes(b.wedge, b.in)
	softOut, hardOut := edgeAxes(b.wedge, b.out)
	cone := cone{b.in.Dot(b.wedge.Direction), b.sinCone}
	for p, e := range fields {
		soft, hard := e.along(softIn), e.along(hardIn)
		if p >= 2 {
			soft, hard = s.mirrorAtEdge(soft, hard, b.wedge, p-2, cone, b.fromRad, b.toRad)
		}
		fields[p] = compose(soft, softOut, hard, hardOut)
	}
}
