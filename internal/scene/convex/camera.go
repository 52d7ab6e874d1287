package convex

import (
	"math"

	"beamloom/schema"
)

// Camera looks from its apex: the Point u, v of its picture is the direction u·U + v·V + W. The three axes are
// orthonormal, and of either hand, since a camera may be a mirror image.
type Camera struct{ U, V, W, ApexM schema.Vec3 }

// Direction is the ray through a point of the picture, scaled to depth 1.
func (c *Camera) Direction(p Point) schema.Vec3 { return c.W.AddScaled(c.U, p.U).AddScaled(c.V, p.V) }

// Local gives a point along U, V and W. Its place in the picture is X/Z, Y/Z.
func (c *Camera) Local(pointM schema.Vec3) schema.Vec3 {
	x, y, z := pointM.X-c.ApexM.X, pointM.Y-c.ApexM.Y, pointM.Z-c.ApexM.Z
	return vec{X: x*c.U.X + y*c.U.Y + z*c.U.Z, Y: x*c.V.X + y*c.V.Y + z*c.V.Z, Z: x*c.W.X + y*c.W.Y + z*c.W.Z}
}

// Hit is where the ray through a point of the picture meets the plane that has this inverse depth.
func (c *Camera) Hit(p Point, inverseDepth Line) schema.Vec3 {
	return c.ApexM.AddScaled(c.Direction(p), 1/max(inverseDepth.at(p.U, p.V), 1/horizonM))
}

// Hand is 1 for a right-handed camera and -1 for a left-handed one.
func (c *Camera) Hand() float64 { return math.Copysign(1, c.U.Cross(c.V).Dot(c.W)) }

// horizonM is the depth given to a corner that rounding has put on a plane's horizon.
const horizonM = 1e7
