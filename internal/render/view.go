package render

import (
	"math"

	"beamloom/schema"
)

// nearM is the depth below which a camera sees nothing.
const nearM = 0.001

// point is a position in a picture, in which pixel centres have whole coordinates.
type point struct{ x, y float64 }

// ramp is a linear function of a point.
type ramp struct{ perX, perY, offset float64 }

func (r ramp) at(x, y float64) float64 { return r.perX*x + r.perY*y + r.offset }

// view projects the stage into a picture.
type view struct {
	frame         schema.Frame
	width, height int
	focalPx       float64
	centre        point
	// A point appears at (x/depth, y/depth).
	x, y, depth affine
	frustum     [5]affine
	clipper     clipper
}

func (v *view) aim(frame schema.Frame, optics schema.Camera) {
	v.frame, v.width, v.height, v.focalPx = frame, optics.Width, optics.Height, optics.FocalPx()
	v.centre = point{float64(v.width-1) / 2, float64(v.height-1) / 2}
	plane := func(forward float64, other schema.Vec3, share float64) affine {
		return through(frame.OriginM, frame.Forward.Scale(forward).AddScaled(other, share))
	}
	v.x, v.y = plane(v.centre.x, frame.Left, -v.focalPx), plane(v.centre.y, frame.Up, -v.focalPx)
	v.depth = through(frame.OriginM, frame.Forward)
	halfWidth, halfHeight := float64(v.width)/2, float64(v.height)/2
	v.frustum = [5]affine{
		plane(halfWidth, frame.Left, v.focalPx), plane(halfWidth, frame.Left, -v.focalPx),
		plane(halfHeight, frame.Up, v.focalPx), plane(halfHeight, frame.Up, -v.focalPx), v.depth.minus(nearM),
	}
}

// perRay returns the scalar product of a vector with each pixel's ray, taken to a depth of 1 m.
func (v *view) perRay(vector schema.Vec3) ramp {
	local := v.frame.LocalDirection(vector)
	perX, perY := -local.Y/v.focalPx, -local.Z/v.focalPx
	return ramp{perX, perY, local.X - perX*v.centre.x - perY*v.centre.y}
}

// ray leads through a pixel's centre to a depth of 1 m.
func (v *view) ray(x, y int) schema.Vec3 {
	perPx := 1 / v.focalPx
	return v.frame.Forward.AddScaled(v.frame.Left, (v.centre.x-float64(x))*perPx).AddScaled(v.frame.Up, (v.centre.y-float64(y))*perPx)
}

// appendOutline appends the corners of the part of a polygon that is in view. Most polygons lie clearly inside the picture or
// clearly beyond one of its edges, and need no clipping.
func (v *view) appendOutline(outline []point, corners []schema.Vec3) []point {
	const marginPx, clearM = 0.5, 100 * nearM
	kept, right, bottom := len(outline), float64(v.width)-0.5, float64(v.height)-0.5
	beyond, inside := uint8(0b1111), len(corners) >= 3
	for _, corner := range corners {
		at, depthM := v.project(corner)
		if depthM < clearM {
			beyond, inside = 0, false
			break
		}
		beyond &= bit(at.x < -0.5-marginPx) | bit(at.x > right+marginPx)<<1 | bit(at.y < -0.5-marginPx)<<2 | bit(at.y > bottom+marginPx)<<3
		inside = inside && at.x > marginPx-0.5 && at.x < right-marginPx && at.y > marginPx-0.5 && at.y < bottom-marginPx
		outline = append(outline, at)
	}
	if inside {
		return outline
	}
	outline = outline[:kept]
	if beyond == 0 {
		for _, corner := range v.clipper.clip(corners, v.frustum[:]) {
			at, _ := v.project(corner)
			outline = append(outline, at)
		}
	}
	return outline
}

func (v *view) project(pointM schema.Vec3) (at point, depthM float64) {
	depthM = v.depth.at(pointM)
	nearness := 1 / depthM
	return point{v.x.at(pointM) * nearness, v.y.at(pointM) * nearness}, depthM
}

func (v *view) excludes(b *box) bool {
	for i := range v.frustum {
		if b.highest(&v.frustum[i]) < 0 {
			return true
		}
	}
	return false
}

// window is a rectangle of pixels, without its right and bottom edges.
type window struct{ left, top, right, bottom int }

// cover returns the pixels that a box may cover, and its greatest nearness, which is 1/depth. It fails for a box that
// reaches behind the camera.
func (v *view) cover(b *box) (pixels window, nearness float64, ok bool) {
	low, high := point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}
	for _, x := range [2]float64{b.low.X, b.high.X} {
		for _, y := range [2]float64{b.low.Y, b.high.Y} {
			for _, z := range [2]float64{b.low.Z, b.high.Z} {
				corner := schema.V(x, y, z)
				depthM := v.depth.at(corner)
				if depthM < nearM {
					return window{}, 0, false
				}
				at := point{v.x.at(corner) / depthM, v.y.at(corner) / depthM}
				low, high = point{lesser(low.x, at.x), lesser(low.y, at.y)}, point{greater(high.x, at.x), greater(high.y, at.y)}
				nearness = greater(nearness, 1/depthM)
			}
		}
	}
	pixels.left, pixels.right = centresBetween(low.x, high.x, v.width)
	pixels.top, pixels.bottom = centresBetween(low.y, high.y, v.height)
	return pixels, nearness, true
}

// centresBetween returns the pixels of a line of count whose centres lie in an interval. A centre on the very end
// counts, so that none slips between two polygons.
func centresBetween(from, to float64, count int) (first, end int) {
	// Truncation rounds down only above zero, hence the shift.
	const shift, slackPx = 1 << 20, 1e-7
	from, to = lesser(greater(from, -1), shift), lesser(greater(to, -1), shift)
	return max(int(from+(shift+1-slackPx))-shift, 0), min(int(to+(shift+1+slackPx))-shift, count)
}

// lesser and greater are min and max without their care for NaN and negative zero, which is slow.
func lesser(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

func greater(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}
