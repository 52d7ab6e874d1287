// Package grid holds the cells of a coverage map, and finds those that lie in a convex part of space.
package grid

import (
	"iter"
	"slices"

	"beamloom/internal/scene"
	"beamloom/schema"
)

type vec = schema.Vec3

// Grid is square cells, each with a height of its own. They are numbered along x, and then along y.
type Grid struct {
	// FirstXM and FirstYM are the centre of cell 0.
	FirstXM, FirstYM, CellM float64
	Columns, Rows           int
	HeightsM                []float64
}

// Cells counts them.
func (g *Grid) Cells() int { return g.Columns * g.Rows }

// CentreM is the point for which a cell stands.
func (g *Grid) CentreM(cell int) vec {
	return schema.V(g.FirstXM+float64(cell%g.Columns)*g.CellM, g.FirstYM+float64(cell/g.Columns)*g.CellM, g.HeightsM[cell])
}

// DistanceM is how far a point is from the nearest cell's centre.
func (g *Grid) DistanceM(pointM vec) float64 {
	return g.CentreM(g.nearest(pointM)).Sub(pointM).Length()
}

// From returns the same cells, measured from another origin.
func (g *Grid) From(originM vec) *Grid {
	moved := *g
	moved.FirstXM, moved.FirstYM, moved.HeightsM = g.FirstXM-originM.X, g.FirstYM-originM.Y, slices.Clone(g.HeightsM)
	for cell := range moved.HeightsM {
		moved.HeightsM[cell] -= originM.Z
	}
	return &moved
}

// Around yields the other cells that are at most so many steps away along each axis.
func (g *Grid) Around(cell, steps int) iter.Seq[int] {
	return func(yield func(int) bool) {
		column, row := cell%g.Columns, cell/g.Columns
		for y := max(row-steps, 0); y <= min(row+steps, g.Rows-1); y++ {
			for x := max(column-steps, 0); x <= min(column+steps, g.Columns-1); x++ {
				if other := y*g.Columns + x; other != cell && !yield(other) {
					return
				}
			}
		}
	}
}

// MiddleOf returns the cell in the middle of a cell's square block. The blocks' corners are moved by a shift of 0 or more.
func (g *Grid) MiddleOf(cell, side, shift int) int {
	middle := func(at, shift, count int) int { return max(0, min(at-(at+shift)%side+side/2, count-1)) }
	return middle(cell/g.Columns, shift/side, g.Rows)*g.Columns + middle(cell%g.Columns, shift, g.Columns)
}

// Open marks the cells that are not walled in: those under the sky, those that are known to be reached, and all that a
// walk from cell to cell leads to. The grid must be measured from the geometry's origin.
func (g *Grid) Open(moment *scene.Moment, isReached func(cell int) bool) []bool {
	// A centre may lie in a wall, where a ray test would let the walk through.
	offWall := aside.Scale(100)
	open := make([]bool, g.Cells())
	var waiting []int
	for cell := range open {
		if !isReached(cell) {
			if roof, _ := moment.Cast(g.CentreM(cell), vec{Z: 1}); roof >= 0 {
				continue
			}
		}
		open[cell], waiting = true, append(waiting, cell)
	}
	for len(waiting) > 0 {
		cell := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		for other := range g.Around(cell, 1) {
			if !open[other] && moment.Clear(g.CentreM(cell).Add(offWall), g.CentreM(other).Add(offWall)) {
				open[other], waiting = true, append(waiting, other)
			}
		}
	}
	return open
}
