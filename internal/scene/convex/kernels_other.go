//go:build !(goexperiment.simd && amd64)

package convex

func (p *Polygon) sidesFast(line Line) (out, in bool)              { return p.sides(line) }
func (p *Polygon) againstFast(lines *Lines) (uint8, bool)          { return p.against(lines) }
func (p *Polygon) splitFast(l Line, in, out *Polygon) (bool, bool) { return p.split(l, in, out) }
func (p *Polygon) facingFast(point Point) (uint8, uint8)           { return p.facing(point) }
func (p *Polygon) closeFast(first, kept int, point Point)          { p.close(first, kept, point) }
func (p *Polygon) areaFast() float64                               { return p.area() }
func (p *Polygon) lowestFast(line Line) float64                    { return p.lowest(line) }
func (p *Polygon) rectFast() Rect                                  { return p.rect() }
func (p *Polygon) castFast(c *Camera, at Line) (vec, vec)          { return p.cast(c, at) }
func (p *Polygon) steepestFast(c *Camera) float64                  { return p.steepest(c) }
func (p *Polygon) raysFast(r *Rays)                                { p.rays(r) }
func (r *Rays) leastCosineFast(axis vec) float64                   { return r.leastCosine(axis) }
func (p *Polygon) copyFast(other *Polygon)                         { *p = *other }
func (l *Loop) projectFast(c *Camera, turn float64, to *Lines)     { l.project(c, turn, to) }

func (p *Polygon) clipFast(start, end vec, slackM float64) (enter, leave float64) {
	return p.clip(start, end, slackM)
}

func (p *Polygon) clipEachFast(c *Camera, s *Segments, slackM, slack float64, enter, leave *lanes) uint8 {
	return p.clipEach(c, s, slackM, slack, enter, leave)
}

func (l *Loop) sidesFast(normal vec, offsetM, slackM float64) (below, above bool) {
	return l.sides(normal, offsetM, slackM)
}
