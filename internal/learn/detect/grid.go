package detect

import (
	"math"

	"beamloom/schema"
)

// grid is the keypoint network's map. Every camera's picture lies in its top left corner.
type grid struct {
	paper                 bool
	cellPx, columns, rows int
}

const (
	// coarsestPx is the stride of the networks' smallest maps.
	coarsestPx = 32
	// The compact network takes each cell as four by four places, and the direction in which it looks.
	cellPlaces, rayValues = 4, 8
	cellValues            = cellPlaces*cellPlaces*placeValues + rayValues
)

func newGrid(size string, lenses []lens) grid {
	g := grid{paper: size == Paper, cellPx: 2 * cellPlaces}
	if g.paper {
		g.cellPx = 4
	}
	cells := func(pixels int) int { return (pixels + coarsestPx - 1) / coarsestPx * coarsestPx / g.cellPx }
	for _, l := range lenses {
		g.columns, g.rows = max(g.columns, cells(l.width)), max(g.rows, cells(l.height))
	}
	return g
}

func (g grid) cells() int { return g.columns * g.rows }

func (g grid) inputs() int {
	if g.paper {
		return 3 * g.cells() * g.cellPx * g.cellPx
	}
	return g.cells() * cellValues
}

func (g grid) middle(cell int) (x, y float64) {
	return (float64(cell%g.columns) + 0.5) * float64(g.cellPx), (float64(cell/g.columns) + 0.5) * float64(g.cellPx)
}

// view is a camera on the grid.
type view struct {
	lens
	grid
	bearingsRad []float64 // of each cell
	// blank is the network's input without a picture.
	blank []float32
}

func newViews(size string, cameras []schema.Sensor) []view {
	var lenses []lens
	for _, camera := range cameras {
		lenses = append(lenses, newLens(camera))
	}
	views, g := make([]view, len(lenses)), newGrid(size, lenses)
	for i, l := range lenses {
		v := view{lens: l, grid: g, blank: make([]float32, g.inputs())}
		for cell := range g.cells() {
			x, y := g.middle(cell)
			ray := l.ray(x, y)
			bearingRad, slope := math.Atan2(ray.Y, ray.X), ray.Z/max(math.Hypot(ray.X, ray.Y), 0.1)
			v.bearingsRad = append(v.bearingsRad, bearingRad)
			if g.paper {
				continue
			}
			// The ground's distance goes with the inverse of the slope, so the rows near the horizon are told apart finely.
			for j, value := range [rayValues]float64{
				2 * math.Cos(bearingRad), 2 * math.Sin(bearingRad), 2 * math.Tanh(5*math.Sin(bearingRad)),
				2 * math.Cos(2*bearingRad), 4 * math.Tanh(2*slope), 2 * math.Tanh(12*slope),
				math.Abs(x-l.middleX) / l.middleX, math.Log(l.focalPx / 160),
			} {
				v.blank[(cell+1)*cellValues-rayValues+j] = float32(value)
			}
		}
		views[i] = v
	}
	return views
}

// yawZeroRad is what a cell's yaw counts from. The paper's network is not told where a cell looks, and so can only give
// the angle at which it sees a vehicle.
func (v *view) yawZeroRad(cell int) float64 {
	if v.paper {
		return v.bearingsRad[cell]
	}
	return 0
}

// describe writes the keypoint network's input: the paper's pixel by pixel, and the compact one's cell by cell.
func (v *view) describe(picture *pyramid, features []float32) {
	copy(features, v.blank)
	fine, half := &picture[0], &picture[1]
	if v.paper {
		for y := range fine.height {
			for x, colour := range fine.row(y)[:fine.width] {
				shade(features[3*(y*v.columns*v.cellPx+x):], colour)
			}
		}
		return
	}
	for y := range fine.height / 2 {
		upper, lower, below, colours := fine.row(2*y), fine.row(2*y+1), fine.row(2*y+2), half.row(y)
		values := features[y/cellPlaces*v.columns*cellValues+y%cellPlaces*cellPlaces*placeValues:]
		for x := describeCellVectors(values, colours[:fine.width/2], upper, lower, below); x < fine.width/2; x++ {
			a, b, c := upper[2*x:2*x+3], lower[2*x:2*x+2], below[2*x]
			describe(values[x/cellPlaces*cellValues+x%cellPlaces*placeValues:], colours[x],
				contrast(a[0], a[1])+contrast(a[1], a[2]), contrast(a[0], b[0])+contrast(b[0], c))
		}
	}
}
