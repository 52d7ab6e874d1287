package convex

import "beamloom/schema"

// Sides reports whether some corners lie clearly outside the line, and whether some lie clearly inside.
func (p *Polygon) Sides(line Line) (out, in bool) { return p.sidesFast(line) }

// Split is Sides, and if both are true also sets the two parts. The inside one may be the polygon itself.
func (p *Polygon) Split(line Line, inside, outside *Polygon) (out, in bool) {
	return p.splitFast(line, inside, outside)
}

// Copy is an assignment that vector instructions can read at once, without waiting for the memory.
func (p *Polygon) Copy(other *Polygon) { p.copyFast(other) }

// Area is the polygon's area.
func (p *Polygon) Area() float64 { return p.areaFast() }

// Against returns a bit for each line that crosses the polygon, or reports that one has nothing of it inside.
func (p *Polygon) Against(lines *Lines) (crossing uint8, apart bool) { return p.againstFast(lines) }

// Lowest is the line's least value on the polygon.
func (p *Polygon) Lowest(line Line) float64 { return p.lowestFast(line) }

// Rect is the smallest rectangle round the polygon.
func (p *Polygon) Rect() Rect { return p.rectFast() }

// Clip returns the shares of a segment, given in a camera's coordinates, between which it is seen through the polygon
// or passes within slackM of that. It is not seen if enter > leave.
func (p *Polygon) Clip(start, end schema.Vec3, slackM float64) (enter, leave float64) {
	return p.clipFast(start, end, slackM)
}

// Cast returns the corners of a box, relative to the apex, round the place where the rays through the polygon meet the
// plane that has this inverse depth.
func (p *Polygon) Cast(camera *Camera, inverseDepth Line) (lowM, highM schema.Vec3) {
	return p.castFast(camera, inverseDepth)
}

// Steepest bounds the sine of the elevation, up or down, of the rays through the polygon.
func (p *Polygon) Steepest(camera *Camera) float64 { return p.steepestFast(camera) }

// Rays sets the unit directions through the polygon's corners.
func (p *Polygon) Rays(rays *Rays) { p.raysFast(rays) }

// LeastCosine is the least product with an axis of any unit direction between the rays, if that is positive.
func (r *Rays) LeastCosine(axis schema.Vec3) float64 { return r.leastCosineFast(axis) }

// ClipEach is Clip for segments in space. It returns a bit for each that is seen. The slack is slackM, and slack
// times a segment's greatest depth.
func (p *Polygon) ClipEach(camera *Camera, segments *Segments, slackM, slack float64, enter, leave *[MostCorners]float64) uint8 {
	return p.clipEachFast(camera, segments, slackM, slack, enter, leave)
}

// Sides reports whether some corners lie more than slackM below the plane, and whether some lie as far above it.
func (l *Loop) Sides(normal schema.Vec3, offsetM, slackM float64) (below, above bool) {
	return l.sidesFast(normal, offsetM, slackM)
}

// Project gives the loop's sides in a picture, times turn, which is ±1. They are planes through the apex (Olano and
// Greer 1997), so corners behind the camera need no clipping.
func (l *Loop) Project(camera *Camera, turn float64, lines *Lines) {
	l.projectFast(camera, turn, lines)
}
