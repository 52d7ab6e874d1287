// Package convex holds small convex polygons, in space and in a camera's picture. They have a fixed size, so that one
// vector instruction treats all their corners.
package convex

import (
	"math"
	"math/bits"
	"slices"

	"beamloom/schema"
)

type vec = schema.Vec3

// MostCorners is the most corners of a Polygon or Loop.
const MostCorners = 8

// Resolution is how near a corner may be to a line and count as on it. In a picture that is 0.1 mm at 100 m.
const Resolution = 1e-6

// lanes has a number for each corner. Spare lanes repeat the first corner, so the lane after the last corner closes
// the polygon, and no least or greatest value needs a mask.
type lanes = [MostCorners]float64

// Point is a place in a plane, such as a camera's picture.
type Point struct{ U, V float64 }

// Rect is a rectangle in a picture.
type Rect struct{ Low, High Point }

// Shortest is the least length of a direction through the rectangle, at depth 1.
func (r *Rect) Shortest() float64 {
	u, v := max(r.Low.U, -r.High.U, 0), max(r.Low.V, -r.High.V, 0)
	return math.Sqrt(1 + u*u + v*v)
}

// Longest is the greatest such length.
func (r *Rect) Longest() float64 {
	u, v := max(-r.Low.U, r.High.U), max(-r.Low.V, r.High.V)
	return math.Sqrt(1 + u*u + v*v)
}

// Line is the function A·u + B·v + C on a picture. As a boundary, it keeps the side where it is positive.
type Line struct{ A, B, C float64 }

// Minus subtracts another function.
func (l Line) Minus(other Line) Line { return Line{l.A - other.A, l.B - other.B, l.C - other.C} }

func (l Line) at(u, v float64) float64 { return l.A*u + l.B*v + l.C }

// scale is about how fast the function grows across the line.
func (l Line) scale() float64 { return math.Abs(l.A) + math.Abs(l.B) }

// Lines are the sides of a projected Loop.
type Lines struct {
	a, b, c lanes
	used    uint8
	// Upright has a bit for each line that is steeper than 45° in the picture.
	Upright uint8
}

// Line returns one of the lines.
func (l *Lines) Line(i int) Line { return Line{l.a[i], l.b[i], l.c[i]} }

// Polygon is counter-clockwise.
type Polygon struct {
	u, v  lanes
	count int
}

// Set gives the polygon these corners, which it may change. If they are too many, it takes a slightly larger shape.
func (p *Polygon) Set(corners []Point) {
	for len(corners) > MostCorners {
		corners = dropSide(corners)
	}
	first := corners[0]
	p.u = lanes{first.U, first.U, first.U, first.U, first.U, first.U, first.U, first.U}
	p.v = lanes{first.V, first.V, first.V, first.V, first.V, first.V, first.V, first.V}
	for i, corner := range corners {
		p.u[i], p.v[i] = corner.U, corner.V
	}
	p.count = len(corners)
}

// dropSide extends two sides until they meet, in place of the side between them, where that adds the least area.
func dropSide(corners []Point) []Point {
	count := len(corners)
	best, bestArea, bestTip := 0, math.Inf(1), corners[0]
	for i := range corners {
		before, a, b, after := corners[(i+count-1)%count], corners[i], corners[(i+1)%count], corners[(i+2)%count]
		turn := (a.U-before.U)*(after.V-b.V) - (a.V-before.V)*(after.U-b.U)
		share := max(0, bulge(a, b, after)/turn)
		tip := Point{a.U + share*(a.U-before.U), a.V + share*(a.V-before.V)}
		if area := math.Abs(bulge(a, tip, b)); turn > 0 && area < bestArea {
			best, bestArea, bestTip = i, area, tip
		}
	}
	corners[(best+1)%count] = bestTip
	return slices.Delete(corners, best, best+1)
}

// AppendCorners appends the corners in order.
func (p *Polygon) AppendCorners(corners []Point) []Point {
	for i := range p.count {
		corners = append(corners, Point{p.u[i], p.v[i]})
	}
	return corners
}

// corner(count) is the first again.
func (p *Polygon) corner(i int) Point { return Point{p.u[i&(MostCorners-1)], p.v[i&(MostCorners-1)]} }

// used has a bit for each corner, or for the side that starts there.
func (p *Polygon) used() uint8 { return uint8(1<<(p.count&15) - 1) }

// following gives each corner the bit of the next one.
func (p *Polygon) following(corners uint8) uint8 { return corners>>1 | corners&1<<((p.count-1)&7) }

// preceding gives each corner the bit of the one before.
func (p *Polygon) preceding(corners uint8) uint8 {
	return (corners<<1 | corners>>((p.count-1)&7)) & p.used()
}

// crossed returns the corners of either set that come after a corner of the other.
func (p *Polygon) crossed(some, others uint8) uint8 {
	return some&p.preceding(others) | others&p.preceding(some)
}

// Include grows the polygon to the convex hull of both, or slightly more if that has too many corners. It gives up,
// and leaves any shape, on a sliver whose sides cannot be told apart.
func (p *Polygon) Include(other *Polygon) bool {
	for i := range other.count {
		point := other.corner(i)
		facing, inLine := p.facingFast(point)
		if facing == 0 {
			continue
		}
		// The point replaces the corners within the run of sides that face it, and those left on a straight side.
		run := facing | inLine&(p.following(facing)|p.preceding(facing))
		end := p.preceding(run) &^ run
		if end == 0 || end&(end-1) != 0 {
			return false
		}
		p.closeFast(bits.TrailingZeros8(end), p.count+1-bits.OnesCount8(run), point)
	}
	return true
}

// SetOverlap makes the polygon the part of a camera's window that shows the loop, and reports whether there is any.
func (p *Polygon) SetOverlap(window *Polygon, camera *Camera, loop *Loop) bool {
	var normal vec
	for i := 2; i < loop.count; i++ {
		normal = normal.Add(loop.Corner(i - 1).Sub(loop.Corner(0)).Cross(loop.Corner(i).Sub(loop.Corner(0))))
	}
	var lines Lines
	loop.Project(camera, math.Copysign(1, normal.Dot(loop.Corner(0).Sub(camera.ApexM)))*camera.Hand(), &lines)
	crossing, apart := window.Against(&lines)
	*p = *window
	for i := 0; crossing>>i != 0; i++ {
		if _, in := p.Split(lines.Line(i), p, new(Polygon)); !in {
			return false
		}
	}
	return !apart
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Rays are unit directions along the axes of a picture.
type Rays struct{ x, y, z lanes }

// Segments are at most MostCorners straight lines in space.
type Segments struct{ from, to Loop }

// Set gives the segments their ends.
func (s *Segments) Set(fromM, toM []schema.Vec3) {
	s.from.Set(fromM)
	s.to.Set(toM)
}

// Loop is a flat convex polygon in space.
type Loop struct {
	x, y, z lanes
	count   int
}

// Set gives the loop at most MostCorners corners.
func (l *Loop) Set(cornersM []schema.Vec3) {
	for i := range MostCorners {
		corner := cornersM[i*one(i < len(cornersM))]
		l.x[i], l.y[i], l.z[i] = corner.X, corner.Y, corner.Z
	}
	l.count = len(cornersM)
}

// Count is the number of corners.
func (l *Loop) Count() int { return l.count }

// Corner returns a corner. Corner(Count()) is the first again.
func (l *Loop) Corner(i int) schema.Vec3 {
	i &= MostCorners - 1
	return vec{X: l.x[i], Y: l.y[i], Z: l.z[i]}
}
