package convex

import "slices"

// Area is positive for a counter-clockwise polygon.
func Area(polygon []Point) float64 {
	sum, first := 0.0, polygon[0]
	for i := 2; i < len(polygon); i++ {
		a, b := polygon[i-1], polygon[i]
		sum += (a.U-first.U)*(b.V-first.V) - (a.V-first.V)*(b.U-first.U)
	}
	return sum / 2
}

// AppendHull appends the points' counter-clockwise convex hull (Andrew 1979). It sorts the points.
func AppendHull(hull, points []Point) []Point {
	slices.SortFunc(points, func(a, b Point) int {
		return 2*(one(a.U > b.U)-one(a.U < b.U)) + one(a.V > b.V) - one(a.V < b.V)
	})
	start := len(hull)
	push := func(floor int, p Point) {
		for len(hull) >= floor+2 && bulge(hull[len(hull)-2], hull[len(hull)-1], p) <= 0 {
			hull = hull[:len(hull)-1]
		}
		hull = append(hull, p)
	}
	for _, p := range points {
		push(start, p)
	}
	for i, floor := len(points)-2, len(hull)-1; i >= 0; i-- {
		push(floor, points[i])
	}
	return hull[:len(hull)-1]
}

// bulge is positive when the way from a through b to c turns left.
func bulge(a, b, c Point) float64 { return (b.U-a.U)*(c.V-a.V) - (b.V-a.V)*(c.U-a.U) }
