package scene

import (
	"beamloom/internal/scene/convex"
	"beamloom/schema"
)

// View is the bundle of rays from a camera's apex through a window in its picture.
type View struct {
	Window convex.Polygon
	Camera convex.Camera
	// The rays start at a face, or at the apex if Face is -1. Beyond is the face's plane, with its normal to the side
	// where they go on, or zero.
	Beyond Plane
	Face   int32
}

// ViewsAround returns the six sides of a cube, which see every direction once.
func ViewsAround(apexM schema.Vec3) (views [6]View) {
	x, y, z := vec{X: 1}, vec{Y: 1}, vec{Z: 1}
	for i, axes := range [3][3]vec{{y, z, x}, {x, z, y}, {x, y, z}} {
		for j, sign := range [2]float64{1, -1} {
			view := &views[2*i+j]
			view.Camera, view.Face = convex.Camera{ApexM: apexM, U: axes[0], V: axes[1], W: axes[2].Scale(sign)}, -1
			view.Window.Set([]convex.Point{{U: -1, V: -1}, {U: 1, V: -1}, {U: 1, V: 1}, {U: -1, V: 1}})
		}
	}
	return views
}

// MirrorCamera sets a camera's image in the plane. A reflected ray keeps its place in the picture.
func (p Plane) MirrorCamera(c, image *convex.Camera) {
	image.ApexM, image.W = p.MirrorPoint(c.ApexM), p.MirrorDirection(c.W)
	image.U, image.V = p.MirrorDirection(c.U), p.MirrorDirection(c.V)
}

// InverseDepth gives one over the depth at which each of a camera's rays meets the plane.
func (p Plane) InverseDepth(c *convex.Camera) convex.Line {
	scale := -1 / p.HeightM(c.ApexM)
	return convex.Line{A: p.Normal.Dot(c.U) * scale, B: p.Normal.Dot(c.V) * scale, C: p.Normal.Dot(c.W) * scale}
}

// Footprint sets a box round the place where the rays through a window meet the plane.
func (p Plane) Footprint(c *convex.Camera, window *convex.Polygon, box *Bounds) {
	lowM, highM := window.Cast(c, p.InverseDepth(c))
	box.LowM, box.HighM = c.ApexM.Add(lowM), c.ApexM.Add(highM)
}

// Facing returns the plane with its normal towards the point.
func (p Plane) Facing(pointM schema.Vec3) Plane {
	if p.HeightM(pointM) < 0 {
		return p.Flipped()
	}
	return p
}
