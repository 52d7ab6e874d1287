package scene

import (
	"math"

	"beamloom/schema"
)

// body is a vehicle as the radio meets it: a shape, or else its level box.
type body struct {
	frame     schema.Frame
	halfSizeM vec
	shape     *shape
	stretch   vec // of the shape
	firstFace int32
	// This range of the moment's nodes has a box round each piece, with the piece as the child.
	firstNode, endNode int32
}

func (g *Geometry) bodyOf(vehicle schema.Vehicle) body {
	vehicle.CenterM = vehicle.CenterM.Sub(g.OriginM)
	sizeM := vehicle.SizeM
	b := body{halfSizeM: sizeM.Scale(0.5), shape: g.shapeOf(&vehicle)}
	if b.shape == nil {
		b.frame = schema.Pose{PositionM: vehicle.CenterM, YawRad: vehicle.YawRad}.Frame()
	} else {
		b.frame, b.stretch = vehicle.Frame(), schema.V(sizeM.X/shapeSizeM.X, sizeM.Y/shapeSizeM.Y, sizeM.Z/shapeSizeM.Z)
	}
	return b
}

// span returns the shares of the segment at which it enters and leaves the box. It misses if enter ≥ leave. The box
// is a hair smaller than the vehicle, so that a segment may end on its surface.
func (b *body) span(fromM, toM vec) (enter, leave float64) {
	const hairM = 1e-6
	start, step := b.frame.LocalPoint(fromM), b.frame.LocalDirection(toM.Sub(fromM))
	slab := func(halfM, startM, stepM float64) (enter, leave float64) {
		perM := inverseOf(stepM, 1e-30)
		nearM := math.Copysign(halfM-hairM, perM)
		return (-nearM - startM) * perM, (nearM - startM) * perM
	}
	enterX, leaveX := slab(b.halfSizeM.X, start.X, step.X)
	enterY, leaveY := slab(b.halfSizeM.Y, start.Y, step.Y)
	enterZ, leaveZ := slab(b.halfSizeM.Z, start.Z, step.Z)
	return max(0, enterX, enterY, enterZ), min(1, leaveX, leaveY, leaveZ)
}

// corners have bit 0 of their number for the front, bit 1 for the left and bit 2 for the top.
func (b *body) corners() (cornersM [8]vec) {
	for number := range cornersM {
		sign := func(bit int) float64 { return float64(number>>bit&1*2 - 1) }
		cornersM[number] = b.frame.WorldPoint(schema.V(sign(0)*b.halfSizeM.X, sign(1)*b.halfSizeM.Y, sign(2)*b.halfSizeM.Z))
	}
	return cornersM
}

const sidesOfBody = 6

// bodySides are the front, left, back, right, top and bottom, counter-clockwise from outside.
var bodySides = [sidesOfBody][4]int{{1, 3, 7, 5}, {3, 2, 6, 7}, {2, 0, 4, 6}, {0, 1, 5, 4}, {4, 5, 7, 6}, {0, 2, 3, 1}}

func (b *body) outwardNormals() [sidesOfBody]vec {
	f := &b.frame
	return [...]vec{f.Forward, f.Left, f.Forward.Scale(-1), f.Left.Scale(-1), f.Up, f.Up.Scale(-1)}
}

// facing has a bit for each side that the point lies in front of.
func (b *body) facing(pointM vec) (sides uint8) {
	offset := pointM.Sub(b.frame.OriginM)
	x, y, z, half := offset.Dot(b.frame.Forward), offset.Dot(b.frame.Left), offset.Dot(b.frame.Up), &b.halfSizeM
	negative := func(value float64) uint8 { return uint8(math.Float64bits(value) >> 63) }
	return negative(half.X-x) | negative(half.Y-y)<<1 | negative(half.X+x)<<2 | negative(half.Y+y)<<3 |
		negative(half.Z-z)<<4 | negative(half.Z+z)<<5
}
