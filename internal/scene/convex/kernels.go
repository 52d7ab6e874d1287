package convex

import (
	"math"
	"math/bits"
)

// These are the operations that have vector twins for AVX2 and AVX-512. Their exported names are in dispatch.go.

// corners returns a bit for each corner that is clearly outside the line, and for each that is clearly inside.
func (p *Polygon) corners(line Line) (outs, ins uint8) {
	slack := Resolution * line.scale()
	for i := range p.count {
		at := line.at(p.u[i], p.v[i])
		outs, ins = outs|uint8(one(at < -slack))<<i, ins|uint8(one(at > slack))<<i
	}
	return outs, ins
}

func (p *Polygon) sides(line Line) (out, in bool) {
	outs, ins := p.corners(line)
	return outs != 0, ins != 0
}

func (p *Polygon) split(line Line, inside, outside *Polygon) (out, in bool) {
	outs, ins := p.corners(line)
	if outs == 0 || ins == 0 {
		return outs != 0, ins != 0
	}
	var cuts [MostCorners]Point
	crossed := p.crossed(outs, ins)
	for rest := crossed; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros8(rest)
		from, to := p.corner((i+p.count-1)%p.count), p.corner(i)
		share := line.at(from.U, from.V) / (line.at(from.U, from.V) - line.at(to.U, to.V))
		cuts[i] = Point{from.U + share*(to.U-from.U), from.V + share*(to.V-from.V)}
	}
	outside.splice(p, ^ins, crossed, &cuts)
	inside.splice(p, ^outs, crossed, &cuts)
	return true, true
}

// splice gives the polygon the kept corners of another, and an extra one before each that is marked.
func (p *Polygon) splice(from *Polygon, kept, marked uint8, extra *[MostCorners]Point) {
	// Each point is written, and counted only if it is wanted, which spares the branches.
	var corners [2*MostCorners + 1]Point
	count := 0
	for i := range from.count {
		corners[count] = extra[i]
		count += int(marked >> i & 1)
		corners[count] = from.corner(i)
		count += int(kept >> i & 1)
	}
	p.Set(corners[:count])
}

// facing returns a bit for each side that has the point outside it, and for each that has it outside or in line.
func (p *Polygon) facing(point Point) (facing, inLine uint8) {
	for i := range p.count {
		from, to := p.corner(i), p.corner(i+1)
		at, margin := bulge(from, to, point), inLineSlack*(math.Abs(to.U-from.U)+math.Abs(to.V-from.V))
		facing, inLine = facing|uint8(one(at < -margin))<<i, inLine|uint8(one(at < margin))<<i
	}
	return facing, inLine
}

const inLineSlack = Resolution / 8

// close keeps this many corners from the first on, and ends the polygon with a point.
func (p *Polygon) close(first, kept int, point Point) {
	var corners [MostCorners + 1]Point
	for i := range kept {
		corners[i] = p.corner((first + i) % p.count)
	}
	p.Set(append(corners[:kept], point))
}

func (p *Polygon) area() float64 {
	var corners [MostCorners]Point
	return Area(p.AppendCorners(corners[:0]))
}

func (p *Polygon) against(lines *Lines) (crossing uint8, apart bool) {
	for i := 0; lines.used>>i != 0; i++ {
		out, in := p.sides(lines.Line(i))
		if !in {
			return 0, true
		}
		crossing |= uint8(one(out)) << i
	}
	return crossing, false
}

func (p *Polygon) lowest(line Line) float64 {
	lowest := math.Inf(1)
	for i := range p.count {
		lowest = min(lowest, line.at(p.u[i], p.v[i]))
	}
	return lowest
}

func (p *Polygon) rect() Rect {
	r := Rect{Point{p.u[0], p.v[0]}, Point{p.u[0], p.v[0]}}
	for i := 1; i < p.count; i++ {
		r = Rect{Point{min(r.Low.U, p.u[i]), min(r.Low.V, p.v[i])}, Point{max(r.High.U, p.u[i]), max(r.High.V, p.v[i])}}
	}
	return r
}

func (p *Polygon) clip(start, end vec, slack float64) (enter, leave float64) {
	enter, leave = 0, 1
	for i := range p.count {
		next := (i + 1) % MostCorners
		side := Line{A: p.v[i] - p.v[next], B: p.u[next] - p.u[i]}
		side.C = -side.at(p.u[i], p.v[i])
		normal, margin := vec{X: side.A, Y: side.B, Z: side.C}, slack*side.scale()
		switch first, last := normal.Dot(start)+margin, normal.Dot(end)+margin; {
		case first < 0 && last < 0:
			return 1, 0
		case first < 0:
			enter = max(enter, first/(first-last))
		case last < 0:
			leave = min(leave, first/(first-last))
		}
	}
	return enter, leave
}

func (p *Polygon) cast(camera *Camera, inverseDepth Line) (lowM, highM vec) {
	for i := range p.count {
		ray := camera.Direction(Point{p.u[i], p.v[i]}).Scale(1 / max(inverseDepth.at(p.u[i], p.v[i]), 1/horizonM))
		if i == 0 {
			lowM, highM = ray, ray
		}
		lowM, highM = lowM.Min(ray), highM.Max(ray)
	}
	return lowM, highM
}

func (p *Polygon) steepest(camera *Camera) (steepest float64) {
	for i := range p.count {
		steepest = max(steepest, math.Abs(camera.Direction(p.corner(i)).Z))
	}
	return steepest
}

func (p *Polygon) rays(r *Rays) {
	for i := range MostCorners {
		ray := vec{X: p.u[i], Y: p.v[i], Z: 1}.Unit()
		r.x[i], r.y[i], r.z[i] = ray.X, ray.Y, ray.Z
	}
}

func (r *Rays) leastCosine(axis vec) float64 {
	least := math.Inf(1)
	for i := range MostCorners {
		least = min(least, axis.Dot(vec{X: r.x[i], Y: r.y[i], Z: r.z[i]}))
	}
	return least
}

func (p *Polygon) clipEach(camera *Camera, s *Segments, slackM, slack float64, enter, leave *lanes) (seen uint8) {
	for i := range s.from.count {
		start, end := camera.Local(s.from.Corner(i)), camera.Local(s.to.Corner(i))
		enter[i], leave[i] = p.clip(start, end, slackM+slack*max(start.Z, end.Z))
		seen |= uint8(one(enter[i] < leave[i])) << i
	}
	return seen
}

func (l *Loop) sides(normal vec, offsetM, slackM float64) (below, above bool) {
	belows, aboves := 0, 0
	for i := range l.count {
		heightM := normal.Dot(l.Corner(i)) - offsetM
		belows, aboves = belows|one(heightM < -slackM), aboves|one(heightM > slackM)
	}
	return belows > 0, aboves > 0
}

func (l *Loop) project(camera *Camera, turn float64, lines *Lines) {
	lines.used, lines.Upright = uint8(1<<l.count-1), 0
	from := camera.Local(l.Corner(0))
	for i := range l.count {
		to := camera.Local(l.Corner(i + 1))
		normal := from.Cross(to).Scale(turn)
		lines.a[i], lines.b[i], lines.c[i] = normal.X, normal.Y, normal.Z
		lines.Upright |= uint8(one(math.Abs(normal.X) > math.Abs(normal.Y))) << i
		from = to
	}
}
