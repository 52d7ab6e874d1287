package scene

import (
	"math"
	"math/bits"

	"beamloom/schema"
)

// Cast returns the first face that a ray meets, or -1, and how far away that is. The ray may start on a face.
func (m *Moment) Cast(fromM, direction schema.Vec3) (face int32, distanceM float64) {
	const farM = 1e6
	g := m.static
	face, distanceM = -1, farM
	try := func(id int32) {
		p := &g.pieces[id]
		plane := &g.faces[p.face].Plane
		heightM := plane.HeightM(fromM)
		atM := -heightM / plane.Normal.Dot(direction)
		nearer := atM < distanceM
		if face >= 0 && g.faces[face].coincides(*plane, fromM.AddScaled(direction, atM)) {
			nearer = p.face < face
		}
		if atM > 0 && nearer && math.Abs(heightM) > 2*FlatM && p.holds(fromM.AddScaled(direction, atM), plane.Normal, seamM) {
			face, distanceM = p.face, atM
		}
	}
	for _, id := range g.backdrop {
		try(id)
	}
	// Boxes wait with the nearest last, so that a hit spares those behind it.
	type box struct {
		child  int32
		enterM float32
	}
	var storage [96]box
	var entersM [treeWidth]float32
	probe := probeOf(fromM, fromM.Add(direction))
	for open := append(storage[:0], box{}); len(open) > 0; {
		next := open[len(open)-1]
		open = open[:len(open)-1]
		switch {
		case next.enterM > float32(distanceM):
		case next.child < 0:
			try(^next.child)
		default:
			node, floor := &g.tree[next.child], len(open)
			for met := uint(probe.enters(node, float32(distanceM), &entersM)); met != 0; met &= met - 1 {
				lane, at := bits.TrailingZeros(met)%treeWidth, len(open)
				child := box{node.child[lane], entersM[lane]}
				for open = append(open, child); at > floor && open[at-1].enterM < child.enterM; at-- {
					open[at] = open[at-1]
				}
				open[at] = child
			}
		}
	}
	if len(m.bodies) > 0 {
		lengthM := min(distanceM, 1e4) // so that the hair round a vehicle stays within float32
		if share, side := m.firstSide(fromM, fromM.AddScaled(direction, lengthM)); side >= 0 {
			return side, share * lengthM
		}
	}
	return face, distanceM
}

// FirstFace returns the first face that a segment passes through, or -1.
func (m *Moment) FirstFace(fromM, toM schema.Vec3) int32 {
	share, face := m.static.firstCrossing(fromM, toM)
	if sideShare, side := m.firstSide(fromM, toM); sideShare < share {
		return side
	}
	return face
}

// firstSide is firstCrossing for the vehicles.
func (m *Moment) firstSide(fromM, toM vec) (share float64, face int32) {
	share, face = math.Inf(1), -1
	probe := probeOf(fromM, toM)
	m.tree.search(probe.meets, func(id int32) bool {
		b := &m.bodies[id]
		if b.shape != nil {
			return m.eachCrossing(b, &probe, fromM, toM, func(at float64, crossed int32) bool {
				if at < share {
					share, face = at, crossed
				}
				return true
			})
		}
		if enter, leave := b.span(fromM, toM); enter < leave && enter < share {
			share, face = enter, m.sideAt(b, fromM.AddScaled(toM.Sub(fromM), enter))
		}
		return true
	})
	return share, face
}

// sideAt is the face of a box on which a point of its surface lies.
func (m *Moment) sideAt(b *body, pointM vec) (face int32) {
	highestM := math.Inf(-1)
	for side := b.firstFace; side < b.firstFace+sidesOfBody; side++ {
		if heightM := m.Face(side).HeightM(pointM); heightM > highestM {
			highestM, face = heightM, side
		}
	}
	return face
}

// MayShow is a quick test that a point of a face's plane passes if Shows does.
func (m *Moment) MayShow(number int32, pointM schema.Vec3) bool {
	const mostTried = 16
	face := m.Face(number)
	return face.endPiece-face.firstPiece > mostTried || m.holds(face, pointM)
}

func (m *Moment) holds(face *Face, pointM vec) bool {
	for id := face.firstPiece; id < face.endPiece; id++ {
		if m.piece(id).holds(pointM, face.Normal, seamM) {
			return true
		}
	}
	return false
}
