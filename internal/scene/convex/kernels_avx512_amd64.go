//go:build goexperiment.simd

package convex

import "simd/archsimd"

type wide = archsimd.Float64x8

var (
	hasAVX512 = archsimd.X86.AVX512()
	nextLane  = [MostCorners]uint64{1, 2, 3, 4, 5, 6, 7, 0}
	inTurn    = [2 * MostCorners]uint32{8, 0, 9, 1, 10, 2, 11, 3, 12, 4, 13, 5, 14, 6, 15, 7}
	// turned[n][first] lists the corners of a polygon of n from the first on, with the spare lanes.
	turned [MostCorners + 1][MostCorners][MostCorners]uint64
	// evenBits moves bit i to bit 2i. bitCounts spares a test for the instruction, which would spill every vector.
	evenBits  [256]uint16
	bitCounts [256]uint8
)

func init() {
	for n := range turned {
		for first := range n {
			for i := range MostCorners {
				turned[n][first][i] = uint64((first + i*one(i < n)) % n)
			}
		}
	}
	for i := 1; i < len(evenBits); i++ {
		evenBits[i], bitCounts[i] = evenBits[i/2]<<2|uint16(i%2), bitCounts[i/2]+uint8(i%2)
	}
}

func order(l *[MostCorners]uint64) archsimd.Uint64x8 { return archsimd.LoadUint64x8Array(l) }

func load(l *lanes) wide  { return archsimd.LoadFloat64x8Array(l) }
func each(x float64) wide { return archsimd.BroadcastFloat64x8(x) }
func next(x wide) wide    { return x.Permute(order(&nextLane)) }

func lowestOf(x wide) float64  { return lowestIn(x.GetLo(), x.GetHi()) }
func highestOf(x wide) float64 { return highestIn(x.GetLo(), x.GetHi()) }

// affine is a·x + b·y + c.
func affine(x, y wide, a, b, c float64) wide { return x.MulAdd(each(a), y.MulAdd(each(b), each(c))) }

func dot(x, y, z wide, by vec) wide {
	return x.MulAdd(each(by.X), y.MulAdd(each(by.Y), z.Mul(each(by.Z))))
}

// Every kernel ends by clearing the registers' upper halves, without which scalar code runs slowly on Intel cores.

func (p *Polygon) sidesFast(line Line) (out, in bool) {
	if !hasAVX512 {
		return p.sidesAVX2(line)
	}
	slack := each(line.A).Abs().Add(each(line.B).Abs()).Mul(each(Resolution))
	at := affine(load(&p.u), load(&p.v), line.A, line.B, line.C)
	outs, ins := at.Less(slack.Neg()).ToBits(), at.Greater(slack).ToBits()
	archsimd.ClearAVXUpperBits()
	return outs != 0, ins != 0
}

func (p *Polygon) splitFast(line Line, inside, outside *Polygon) (out, in bool) {
	if !hasAVX512 {
		return p.splitAVX2(line, inside, outside)
	}
	u, v := load(&p.u), load(&p.v)
	slack, at := each(line.A).Abs().Add(each(line.B).Abs()).Mul(each(Resolution)), affine(u, v, line.A, line.B, line.C)
	used := p.used()
	outs, ins := at.Less(slack.Neg()).ToBits()&used, at.Greater(slack).ToBits()&used
	if outs == 0 || ins == 0 {
		archsimd.ClearAVXUpperBits()
		return outs != 0, ins != 0
	}
	crossed := p.crossed(outs, ins)
	inner, outer := splicingOf(used&^outs, crossed), splicingOf(used&^ins, crossed)
	if inner.count > MostCorners || outer.count > MostCorners {
		archsimd.ClearAVXUpperBits()
		return p.split(line, inside, outside)
	}
	before := order(&turned[p.count][p.count-1])
	fromU, fromV, fromAt := u.Permute(before), v.Permute(before), at.Permute(before)
	share := fromAt.Div(fromAt.Sub(at))
	cutU, cutV := u.Sub(fromU).MulAdd(share, fromU), v.Sub(fromV).MulAdd(share, fromV)
	inside.gather(u, v, cutU, cutV, inner.order(), inner.count)
	outside.gather(u, v, cutU, cutV, outer.order(), outer.count)
	archsimd.ClearAVXUpperBits()
	return true, true
}

// splicing holds the arguments of Polygon.splice: for each corner, a bit for the extra one and then its own.
type splicing struct {
	wanted uint16
	count  int
}

func splicingOf(kept, marked uint8) splicing {
	return splicing{evenBits[kept]<<1 | evenBits[marked], int(bitCounts[kept] + bitCounts[marked])}
}

// order lists the lanes to take, with the extra corners numbered after the others.
func (s splicing) order() archsimd.Uint64x8 {
	return archsimd.LoadUint32x16Array(&inTurn).Compress(archsimd.Mask32x16FromBits(s.wanted)).GetLo().ExtendToUint64()
}

func (p *Polygon) gather(u, v, extraU, extraV wide, lanes archsimd.Uint64x8, count int) {
	lanes = lanes.Permute(order(&turned[count][0]))
	u.ConcatPermute(extraU, lanes).StoreArray(&p.u)
	v.ConcatPermute(extraV, lanes).StoreArray(&p.v)
	p.count = count
}

func (p *Polygon) facingFast(point Point) (facing, inLine uint8) {
	if !hasAVX512 {
		return p.facingAVX2(point)
	}
	u, v := load(&p.u), load(&p.v)
	stepU, stepV := next(u).Sub(u), next(v).Sub(v)
	at := stepU.Mul(each(point.V).Sub(v)).Sub(stepV.Mul(each(point.U).Sub(u)))
	margin := stepU.Abs().Add(stepV.Abs()).Mul(each(inLineSlack))
	facing, inLine = at.Less(margin.Neg()).ToBits(), at.Less(margin).ToBits()
	archsimd.ClearAVXUpperBits()
	return facing, inLine
}

func (p *Polygon) closeFast(first, kept int, point Point) {
	if !hasAVX512 || kept == MostCorners {
		p.closeAVX2(first, kept, point)
		return
	}
	extra := archsimd.BroadcastUint64x8(MostCorners).Masked(archsimd.Mask64x8FromBits(1 << (kept & 7)))
	lanes := order(&turned[p.count][first]).Or(extra)
	p.gather(load(&p.u), load(&p.v), each(point.U), each(point.V), lanes, kept+1)
	archsimd.ClearAVXUpperBits()
}

func (p *Polygon) copyFast(other *Polygon) {
	if !hasAVX512 {
		p.copyAVX2(other)
		return
	}
	load(&other.u).StoreArray(&p.u)
	load(&other.v).StoreArray(&p.v)
	p.count = other.count
	archsimd.ClearAVXUpperBits()
}

func (p *Polygon) areaFast() float64 {
	if !hasAVX512 {
		return p.areaAVX2()
	}
	u, v := load(&p.u).Sub(each(p.u[0])), load(&p.v).Sub(each(p.v[0]))
	triangles := u.Mul(next(v)).Sub(v.Mul(next(u))).Mul(each(0.5))
	area := sumOf(triangles.GetLo(), triangles.GetHi())
	archsimd.ClearAVXUpperBits()
	return area
}

func (p *Polygon) againstFast(lines *Lines) (crossing uint8, apart bool) {
	if !hasAVX512 {
		return p.againstAVX2(lines)
	}
	a, b, c := load(&lines.a), load(&lines.b), load(&lines.c)
	at := func(i int) wide { return a.MulAdd(each(p.u[i]), b.MulAdd(each(p.v[i]), c)) }
	at0, at1, at2, at3 := at(0), at(1), at(2), at(3)
	low, high := at0.Min(at1).Min(at2.Min(at3)), at0.Max(at1).Max(at2.Max(at3))
	if p.count > 4 {
		at4, at5, at6, at7 := at(4), at(5), at(6), at(7)
		low, high = low.Min(at4.Min(at5).Min(at6.Min(at7))), high.Max(at4.Max(at5).Max(at6.Max(at7)))
	}
	slack := a.Abs().Add(b.Abs()).Mul(each(Resolution))
	outs, ins := low.Less(slack.Neg()).ToBits(), high.Greater(slack).ToBits()
	archsimd.ClearAVXUpperBits()
	if lines.used&^ins != 0 {
		return 0, true
	}
	return outs & lines.used, false
}

func (p *Polygon) lowestFast(line Line) float64 {
	if !hasAVX512 {
		return p.lowestAVX2(line)
	}
	lowest := lowestOf(affine(load(&p.u), load(&p.v), line.A, line.B, line.C))
	archsimd.ClearAVXUpperBits()
	return lowest
}

func (p *Polygon) rectFast() Rect {
	if !hasAVX512 {
		return p.rectAVX2()
	}
	u, v := load(&p.u), load(&p.v)
	r := Rect{Point{lowestOf(u), lowestOf(v)}, Point{highestOf(u), highestOf(v)}}
	archsimd.ClearAVXUpperBits()
	return r
}

func (p *Polygon) clipFast(start, end vec, slackM float64) (enter, leave float64) {
	if !hasAVX512 {
		return p.clipAVX2(start, end, slackM)
	}
	var zero wide
	u, v := load(&p.u), load(&p.v)
	a, b := v.Sub(next(v)), next(u).Sub(u)
	c, margin := a.MulAdd(u, b.Mul(v)).Neg(), a.Abs().Add(b.Abs()).Mul(each(slackM))
	first, last := dot(a, b, c, start).Add(margin), dot(a, b, c, end).Add(margin)
	enters, leaves := first.Less(zero), last.Less(zero)
	enter, leave = 1, 0
	if enters.And(leaves).ToBits() == 0 {
		share := first.Div(first.Sub(last))
		enter, leave = highestOf(share.Masked(enters)), lowestOf(share.IfElse(leaves, each(1)))
	}
	archsimd.ClearAVXUpperBits()
	return enter, leave
}

func (p *Polygon) castFast(camera *Camera, inverseDepth Line) (lowM, highM vec) {
	if !hasAVX512 {
		return p.castAVX2(camera, inverseDepth)
	}
	u, v := load(&p.u), load(&p.v)
	depth := each(1).Div(affine(u, v, inverseDepth.A, inverseDepth.B, inverseDepth.C).Max(each(1 / horizonM)))
	x := affine(u, v, camera.U.X, camera.V.X, camera.W.X).Mul(depth)
	y := affine(u, v, camera.U.Y, camera.V.Y, camera.W.Y).Mul(depth)
	z := affine(u, v, camera.U.Z, camera.V.Z, camera.W.Z).Mul(depth)
	lowM, highM = vec{X: lowestOf(x), Y: lowestOf(y), Z: lowestOf(z)}, vec{X: highestOf(x), Y: highestOf(y), Z: highestOf(z)}
	archsimd.ClearAVXUpperBits()
	return lowM, highM
}

func (p *Polygon) steepestFast(camera *Camera) float64 {
	if !hasAVX512 {
		return p.steepestAVX2(camera)
	}
	steepest := highestOf(affine(load(&p.u), load(&p.v), camera.U.Z, camera.V.Z, camera.W.Z).Abs())
	archsimd.ClearAVXUpperBits()
	return steepest
}

func (p *Polygon) raysFast(r *Rays) {
	if !hasAVX512 {
		p.raysAVX2(r)
		return
	}
	u, v := load(&p.u), load(&p.v)
	z := each(1).Div(u.MulAdd(u, v.MulAdd(v, each(1))).Sqrt())
	u.Mul(z).StoreArray(&r.x)
	v.Mul(z).StoreArray(&r.y)
	z.StoreArray(&r.z)
	archsimd.ClearAVXUpperBits()
}

func (r *Rays) leastCosineFast(axis vec) float64 {
	if !hasAVX512 {
		return r.leastCosineAVX2(axis)
	}
	least := lowestOf(dot(load(&r.x), load(&r.y), load(&r.z), axis))
	archsimd.ClearAVXUpperBits()
	return least
}

func (l *Loop) offsets(fromM vec) (x, y, z wide) {
	return load(&l.x).Sub(each(fromM.X)), load(&l.y).Sub(each(fromM.Y)), load(&l.z).Sub(each(fromM.Z))
}

func (p *Polygon) clipEachFast(camera *Camera, s *Segments, slackM, slack float64, enters, leaves *lanes) uint8 {
	if !hasAVX512 {
		return p.clipEachAVX2(camera, s, slackM, slack, enters, leaves)
	}
	dx, dy, dz := s.from.offsets(camera.ApexM)
	x, y, z := dot(dx, dy, dz, camera.U), dot(dx, dy, dz, camera.V), dot(dx, dy, dz, camera.W)
	dx, dy, dz = s.to.offsets(camera.ApexM)
	endX, endY, endZ := dot(dx, dy, dz, camera.U), dot(dx, dy, dz, camera.V), dot(dx, dy, dz, camera.W)
	slacksM := z.Max(endZ).MulAdd(each(slack), each(slackM))
	var zero, enter wide
	leave := each(1)
	for i := range p.count {
		u, v := each(p.u[i&7]), each(p.v[i&7])
		a, b := v.Sub(each(p.v[(i+1)&7])), each(p.u[(i+1)&7]).Sub(u)
		c, margin := zero.Sub(a.MulAdd(u, b.Mul(v))), a.Abs().Add(b.Abs()).Mul(slacksM)
		first, last := a.MulAdd(x, b.MulAdd(y, c.MulAdd(z, margin))), a.MulAdd(endX, b.MulAdd(endY, c.MulAdd(endZ, margin)))
		// With both ends outside, the share lies beyond an end or is infinite, and leaves nothing either way.
		share := first.Div(first.Sub(last))
		enter, leave = enter.Max(share).IfElse(first.Less(zero), enter), leave.Min(share).IfElse(last.Less(zero), leave)
	}
	enter.StoreArray(enters)
	leave.StoreArray(leaves)
	seen := enter.Less(leave).ToBits() & uint8(1<<(s.from.count&15)-1)
	archsimd.ClearAVXUpperBits()
	return seen
}

func (l *Loop) sidesFast(normal vec, offsetM, slackM float64) (below, above bool) {
	if !hasAVX512 {
		return l.sidesAVX2(normal, offsetM, slackM)
	}
	heightM := dot(load(&l.x), load(&l.y), load(&l.z), normal).Sub(each(offsetM))
	belows, aboves := heightM.Less(each(slackM).Neg()).ToBits(), heightM.Greater(each(slackM)).ToBits()
	archsimd.ClearAVXUpperBits()
	return belows != 0, aboves != 0
}

func (l *Loop) projectFast(camera *Camera, turn float64, lines *Lines) {
	if !hasAVX512 {
		l.projectAVX2(camera, turn, lines)
		return
	}
	dx, dy, dz := l.offsets(camera.ApexM)
	x, y, z := dot(dx, dy, dz, camera.U), dot(dx, dy, dz, camera.V), dot(dx, dy, dz, camera.W)
	sign := each(turn)
	nextX, nextY, nextZ := next(x).Mul(sign), next(y).Mul(sign), next(z).Mul(sign)
	a, b := y.Mul(nextZ).Sub(z.Mul(nextY)), z.Mul(nextX).Sub(x.Mul(nextZ))
	a.StoreArray(&lines.a)
	b.StoreArray(&lines.b)
	x.Mul(nextY).Sub(y.Mul(nextX)).StoreArray(&lines.c)
	lines.used = uint8(1<<l.count - 1)
	lines.Upright = a.Abs().Greater(b.Abs()).ToBits() & lines.used
	archsimd.ClearAVXUpperBits()
}
