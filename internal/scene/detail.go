package scene

import (
	"math"

	"beamloom/schema"
)

// A face is large if it spans several Fresnel zones both ways at the distances of a room or a street. All others are
// detail: leaves, furniture, and the facets of anything round or scanned.
const (
	largeAreaM2 = 4
	largeWidthM = 1
	tinyAreaM2  = 0.1
)

// Census counts a scene's faces by size. The tiny ones are among the detail.
type Census struct{ Large, Detail, Tiny int }

// Census counts the static faces.
func (g *Geometry) Census() (c Census) {
	for i := range g.faces {
		switch face := &g.faces[i]; {
		case !face.IsDetail:
			c.Large++
		case face.AreaM2 < tinyAreaM2:
			c.Tiny++
			fallthrough
		default:
			c.Detail++
		}
	}
	return c
}

// measure sets the size of a face that is made of these pieces.
func (f *Face) measure(pieces []piece) {
	areaM2, box := 0.0, NoBounds()
	for i := range pieces {
		areaM2 += pieces[i].areaM2()
		box.Merge(new(pieces[i].bounds()))
	}
	widthM := areaM2 / box.HighM.Sub(box.LowM).Length()
	f.AreaM2, f.WidthM, f.IsDetail = float32(areaM2), float32(widthM), areaM2 < largeAreaM2 || widthM < largeWidthM
}

// FlushAreaM2 is the area of a static face and of the pieces near it that lie within heightM of its plane. It may leave out
// those that are more than reachM from its middle.
func (m *Moment) FlushAreaM2(number int32, reachM, heightM float64) float64 {
	const parallel = 0.98
	face := m.Face(number)
	frame, areaM2 := schema.Frame{OriginM: m.MiddleM(number), Up: face.Normal}, float64(face.AreaM2)
	frame.Forward, frame.Left = face.Axes()
	m.eachPieceIn(&frame, schema.V(-reachM, -reachM, -heightM), schema.V(reachM, reachM, heightM), func(p *piece) {
		other := m.Face(p.face)
		if p.face == number || other.Mesh < 0 || math.Abs(other.Normal.Dot(face.Normal)) < parallel {
			return
		}
		// A copy of the face, or the back of a thin plate, adds nothing.
		below, above := p.Sides(face.Normal, face.OffsetM, heightM)
		if isCopy := other.AreaM2 < 1.1*face.AreaM2 && p.holds(frame.OriginM, other.Normal, seamM); !below && !above && !isCopy {
			if box := p.bounds(); box.DistanceM(frame.OriginM) < reachM {
				areaM2 += p.areaM2()
			}
		}
	})
	return areaM2
}

// SurfaceNear returns the static face that lies nearest over or under a point, within reachM along a normal that is about its
// own, and how far over. The face is -1 if there is none.
func (m *Moment) SurfaceNear(pointM, normal schema.Vec3, reachM float64) (face int32, heightM float64) {
	g, fromM, toM := m.static, pointM.AddScaled(normal, -reachM), pointM.AddScaled(normal, reachM)
	face, heightM = -1, reachM
	g.eachPiece(fromM, toM, func(id int32) bool {
		if number := g.pieces[id].face; math.Abs(g.faces[number].Normal.Dot(normal)) > math.Cos(SharpRad) {
			if share, crosses := g.crossing(id, fromM, toM); crosses && math.Abs(2*share-1)*reachM < math.Abs(heightM) {
				face, heightM = number, (2*share-1)*reachM
			}
		}
		return true
	})
	return face, heightM
}

// NewCoarseMoment is NewMoment for a scene with too much detail for tubes. A Viewer shows only its large faces, and its
// detail has wedges only at long, sharp edges. Rays still meet everything.
func (g *Geometry) NewCoarseMoment() *Moment {
	m := g.NewMoment()
	m.shown, m.findWedges = g.largePieces(), g.coarseWedges
	return m
}

// leastDetailEdgeM is the length of the shortest edge of detail that diffracts. A shorter one is a small part of a
// Fresnel zone.
const leastDetailEdgeM = 0.3

// sharpSides has a bit for each side of each piece that could be a wedge of a coarse moment. It spares the search round
// the many sides that two facets of a smooth surface share.
func (g *Geometry) sharpSides() []uint8 {
	type side struct{ piece, number int32 }
	sharp, firstWith := make([]uint8, len(g.pieces)), map[uint64]side{}
	inward := func(s side) vec {
		p := &g.pieces[s.piece]
		return g.faces[p.face].Normal.Cross(p.Corner(int(s.number) + 1).Sub(p.Corner(int(s.number)))).Unit()
	}
	for id := range g.pieces {
		p := &g.pieces[id]
		if !g.faces[p.face].IsDetail {
			sharp[id] = math.MaxUint8
			continue
		}
		for i := range p.Count() {
			fromM, toM := p.Corner(i), p.Corner(i+1)
			if along := toM.Sub(fromM); along.Dot(along) < leastDetailEdgeM*leastDetailEdgeM {
				continue
			}
			own, key := side{int32(id), int32(i)}, hashOf(fromM)+hashOf(toM)
			if other, shared := firstWith[key]; shared && inward(own).Dot(inward(other)) < -math.Cos(SharpRad) {
				sharp[other.piece] &^= 1 << other.number
			} else {
				sharp[id], firstWith[key] = sharp[id]|1<<i, own
			}
		}
	}
	return sharp
}

func hashOf(p vec) uint64 {
	return mix(mix(mix(math.Float64bits(p.X))+math.Float64bits(p.Y)) + math.Float64bits(p.Z))
}

// mix spreads every bit of a number over all (the finaliser of SplitMix64).
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// DetailWedges lists the wedges that border no large face, so that no tube of a coarse moment lights them.
func (m *Moment) DetailWedges() []int32 { return m.staticWedges.ofDetail }

// MeshName names the mesh of a face, or says that it is a vehicle's.
func (m *Moment) MeshName(face int32) string {
	if m.Face(face).Mesh < 0 {
		return "the vehicles"
	}
	return m.static.meshName(face)
}
