package source

import (
	"fmt"
	"math"

	"beamloom/schema"
)

// The limits on a scene, far above any real one. docs/scenes.md states them.
const (
	MaxFileBytes   = 1 << 30
	MaxTriangles   = 20_000_000
	MaxVertices    = 3 * MaxTriangles // in one mesh
	MaxNesting     = 64
	MaxLanes       = 12 // in one direction
	MaxCoordinateM = 1e8
)

// ErrTooManyTriangles reports a scene past MaxTriangles.
var ErrTooManyTriangles = fmt.Errorf("the scene has more than the limit of %d triangles", MaxTriangles)

// InRange reports whether every coordinate is a number within MaxCoordinateM.
func InRange(v schema.Vec3) bool {
	return math.Abs(v.X) <= MaxCoordinateM && math.Abs(v.Y) <= MaxCoordinateM && math.Abs(v.Z) <= MaxCoordinateM
}
