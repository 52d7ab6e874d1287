package scene

import (
	"math"
	"slices"

	"beamloom/internal/scene/convex"
)

// outline is a piece as the camera sees it.
type outline struct {
	sides        convex.Lines
	inverseDepth convex.Line
	front        Plane     // with its normal towards the camera
	before       halfSpace // the same for probes, set once the piece is the nearest somewhere
	face         int32
	// clipped marks a piece that reaches behind the plane where the rays start.
	clipped bool
}

type cachedOutline struct {
	look   uint32
	number int32
}

// outline returns the number of a piece's outline, or -1 if the piece cannot be seen.
func (v *Viewer) outline(id int32) int32 {
	cached := &v.outlineOf[id]
	if cached.look != v.look {
		*cached = cachedOutline{v.look, v.project(v.moment.piece(id))}
	}
	return cached.number
}

func (v *Viewer) project(p *piece) int32 {
	clipped, ahead := false, true
	if v.view.Face >= 0 {
		clipped, ahead = p.Sides(v.view.Beyond.Normal, v.view.Beyond.OffsetM, 2*FlatM)
	}
	camera, plane := &v.view.Camera, &v.moment.Face(p.face).Plane
	heightM := plane.HeightM(camera.ApexM)
	if !ahead || math.Abs(heightM) < FlatM {
		return -1
	}
	o, side := extend(&v.outlines), math.Copysign(1, heightM)
	o.front, o.face, o.clipped = Plane{plane.Normal.Scale(side), plane.OffsetM * side}, p.face, clipped
	o.inverseDepth = plane.InverseDepth(camera)
	// Which way the sides turn depends on the side from which the piece is seen and on the camera's hand.
	p.Project(camera, -side*v.hand, &o.sides)
	return int32(len(v.outlines) - 1)
}

// extend lengthens a slice by one element without clearing it, which for large elements is most of an append.
func extend[T any](s *[]T) *T {
	if len(*s) == cap(*s) {
		*s = slices.Grow(*s, len(*s)+1) // append alone would grow a long slice by a quarter, and so copy it often
	}
	*s = (*s)[:len(*s)+1]
	return &(*s)[len(*s)-1]
}
