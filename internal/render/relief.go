package render

import (
	"math"

	"beamloom/schema"
)

// relief is a shadow map (Williams 1978): for each cell of a grid that faces the sun, how far towards the sun the first
// surface lies. It takes points in the sun's frame, whose Up leads to the sun.
type relief struct {
	origin        point
	cellsPerM     float64
	columns, rows int
	heightsM      []float32
}

// sunFrame has its first two axes as the columns and rows of a picture taken from the sun.
func sunFrame(toSun schema.Vec3) schema.Frame {
	right := schema.V(-toSun.Y, toSun.X+math.Copysign(1e-9, toSun.X), 0).Unit()
	return schema.Frame{Forward: right, Left: right.Cross(toSun), Up: toSun}
}

func (r *relief) reset(origin point, cellM float64, columns, rows int) {
	r.origin, r.cellsPerM, r.columns, r.rows = origin, 1/cellM, columns, rows
	r.heightsM = resized(r.heightsM, columns*rows)
	for i := range r.heightsM {
		r.heightsM[i] = -math.MaxFloat32
	}
}

func (r *relief) cellOf(pointM schema.Vec3) point {
	return point{(pointM.X - r.origin.x) * r.cellsPerM, (pointM.Y - r.origin.y) * r.cellsPerM}
}

// raise enters a polygon of the stage.
func (r *relief) raise(p *polygon, sun *schema.Frame, s *scanner) {
	normal := sun.LocalDirection(p.plane.gradient)
	if math.Abs(normal.Z) < 1e-3 {
		return
	}
	var room [16]point
	outline := room[:0]
	for _, corner := range p.corners {
		outline = append(outline, r.cellOf(sun.LocalDirection(corner)))
	}
	perCell := -1 / (normal.Z * r.cellsPerM)
	heightM := ramp{normal.X * perCell, normal.Y * perCell, -(p.plane.offset + normal.X*r.origin.x + normal.Y*r.origin.y) / normal.Z}
	for _, span := range s.scan(outline, normal.Z > 0, heightM, r.columns, r.rows) {
		cells, value := r.heightsM[span.first:span.end], span.nearness
		for i, old := range cells {
			if value > old {
				cells[i] = value
			}
			value += float32(heightM.perX)
		}
	}
}

// hidden is the share of the sun that is hidden from a surface, at a place between the first cell and the last. The surface's
// rise from one cell to the next keeps it from shading itself.
func (r *relief) hidden(at point, heightM float64, riseM point) float64 {
	x, y := int(at.x), int(at.y)
	upper, lower := r.heightsM[y*r.columns+x:][:2], r.heightsM[(y+1)*r.columns+x:][:2]
	right, down := at.x-float64(x), at.y-float64(y)
	heightM -= right*riseM.x + down*riseM.y
	upperLeft, upperRight := bit(float64(upper[0]) > heightM), bit(float64(upper[1]) > heightM+riseM.x)
	lowerLeft, lowerRight := bit(float64(lower[0]) > heightM+riseM.y), bit(float64(lower[1]) > heightM+riseM.x+riseM.y)
	if upperLeft|upperRight|lowerLeft|lowerRight == 0 {
		return 0
	}
	return (float64(upperLeft)*(1-right)+float64(upperRight)*right)*(1-down) + (float64(lowerLeft)*(1-right)+float64(lowerRight)*right)*down
}

// The cells of level n are finestCellM · 2^n wide.
const (
	finestCellM = 1.0 / 25
	tileCells   = 64
	mostTiles   = 3000 // 50 MB
)

// levelFor chooses cells about as wide as a pixel.
func levelFor(pixelM float64) int {
	return min(max(int(math.Float64bits(pixelM*(1/finestCellM))>>52)-1022, 0), 20)
}

func cellOfLevel(level int) float64 { return finestCellM * float64(int(1)<<level) }

// sunlight is the static scene's relief, in tiles that are worked out when a pixel first needs them.
type sunlight struct {
	stage   *Stage
	frame   schema.Frame
	tiles   map[tileKey]*relief
	last    *relief
	lastKey tileKey
	scanner scanner
}

type tileKey struct{ level, column, row int32 }

func newSunlight(stage *Stage, toSun schema.Vec3) *sunlight {
	return &sunlight{stage: stage, frame: sunFrame(toSun), tiles: map[tileKey]*relief{}}
}

// share is how much of the sun reaches a point of the stage, which a pixel of this width shows.
func (s *sunlight) share(pointM, normal schema.Vec3, pixelM float64) float64 {
	level := levelFor(pixelM)
	cellM := cellOfLevel(level)
	pointM, normal = s.frame.LocalDirection(pointM), s.frame.LocalDirection(normal)
	perNormal := -cellM / greater(normal.Z, 1e-3)
	// The gap allows for rounding, and for ground that bends from one triangle to the next.
	gapM := 0.02 - 0.2*perNormal
	perTile := 1 / (tileCells * cellM)
	x, y := pointM.X*perTile, pointM.Y*perTile
	column, row := math.Floor(x), math.Floor(y)
	if key := (tileKey{int32(level), int32(column), int32(row)}); key != s.lastKey || s.last == nil {
		s.last, s.lastKey = s.tile(key), key
	}
	const inside = tileCells - 1e-9
	return 1 - s.last.hidden(point{(x - column) * inside, (y - row) * inside}, pointM.Z+gapM, point{normal.X * perNormal, normal.Y * perNormal})
}

func (s *sunlight) tile(key tileKey) *relief {
	if known := s.tiles[key]; known != nil {
		return known
	}
	if len(s.tiles) >= mostTiles {
		clear(s.tiles)
	}
	r, cellM := new(relief), cellOfLevel(int(key.level))
	sideM := tileCells * cellM
	r.reset(point{float64(key.column) * sideM, float64(key.row) * sideM}, cellM, tileCells+1, tileCells+1)
	sides := [4]affine{
		{s.frame.Forward, -r.origin.x}, {s.frame.Forward.Scale(-1), r.origin.x + sideM},
		{s.frame.Left, -r.origin.y}, {s.frame.Left.Scale(-1), r.origin.y + sideM},
	}
	touches := func(b *box) bool {
		return b.highest(&sides[0]) >= 0 && b.highest(&sides[1]) >= 0 && b.highest(&sides[2]) >= 0 && b.highest(&sides[3]) >= 0
	}
	s.stage.tree.walk(schema.Vec3{}, func(n *node) bool { return touches(&n.bounds) }, func(i int32) {
		if p := &s.stage.solids[i].polygon; touches(&p.bounds) {
			r.raise(p, &s.frame, &s.scanner)
		}
	})
	s.stage.visitPlants(schema.Vec3{}, touches, func(p *plant) {
		if p.crown != nil {
			r.raiseLeaves(p.crown, &s.frame)
		}
		for i := range p.faces {
			r.raise(&p.faces[i].polygon, &s.frame, &s.scanner)
		}
	})
	s.tiles[key] = r
	return r
}

func (r *relief) raiseLeaves(tree *crown, sun *schema.Frame) {
	centreM, reach := sun.LocalDirection(tree.shrunk.OriginM), tree.radiusM*r.cellsPerM
	middle, topM := r.cellOf(centreM), centreM.Z+1.01*tree.radiusM
	left, right := centresBetween(middle.x-reach, middle.x+reach, r.columns)
	top, bottom := centresBetween(middle.y-reach, middle.y+reach, r.rows)
	ray := tree.shrunk.LocalDirection(sun.Up.Scale(-1))
	for y := top; y < bottom; y++ {
		for x := left; x < right; x++ {
			fromM := sun.WorldDirection(schema.V(r.origin.x+float64(x)/r.cellsPerM, r.origin.y+float64(y)/r.cellsPerM, topM))
			if depthM := tree.firstLeaf(tree.shrunk.LocalPoint(fromM), ray); depthM > 0 {
				r.heightsM[y*r.columns+x] = max(r.heightsM[y*r.columns+x], float32(topM-depthM))
			}
		}
	}
}
