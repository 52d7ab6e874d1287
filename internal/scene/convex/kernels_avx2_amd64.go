//go:build goexperiment.simd

package convex

import (
	"simd/archsimd"
	"unsafe"
)

// These serve CPUs without AVX-512. They take the lanes in two halves, and round as the wider kernels do.
//
// A scalar instruction between vector ones costs hundreds of cycles on Zen 2. So each kernel widens its numbers first, and
// ends by clearing the registers' upper halves.

type half = archsimd.Float64x4

const halfLanes = MostCorners / 2

var hasAVX2 = archsimd.X86.AVX2() && archsimd.X86.FMA()

func low(l *lanes) half   { return archsimd.LoadFloat64x4(l[:halfLanes]) }
func high(l *lanes) half  { return archsimd.LoadFloat64x4(l[halfLanes:]) }
func four(x float64) half { return archsimd.BroadcastFloat64x4(x) }

// halfOf takes the half that begins with the lane first.
func halfOf(l *lanes, first int) *[halfLanes]float64 {
	return (*[halfLanes]float64)(l[first&halfLanes:])
}

func loadHalf(l *lanes, first int) half { return archsimd.LoadFloat64x4Array(halfOf(l, first)) }

// onward moves the lanes down by one, and fills the last from the other half.
func onward(x, other half) half {
	return x.ConcatPermuteScalarsGrouped(1, 2, x.ConcatPermute128Scalars(1, 2, other))
}

func joinBits(lower, upper archsimd.Mask64x4) uint8 {
	return lower.ToBits() | upper.ToBits()<<halfLanes
}

func lowestIn(a, b half) float64 {
	both := a.Min(b)
	two := both.GetLo().Min(both.GetHi())
	return two.Min(two.ConcatPermuteScalars(1, 0, two)).GetElem(0)
}

func highestIn(a, b half) float64 {
	both := a.Max(b)
	two := both.GetLo().Max(both.GetHi())
	return two.Max(two.ConcatPermuteScalars(1, 0, two)).GetElem(0)
}

func sumOf(a, b half) float64 {
	both := a.Add(b)
	two := both.GetLo().Add(both.GetHi())
	return two.Add(two.ConcatPermuteScalars(1, 0, two)).GetElem(0)
}

// affines is a·u + b·v + c at the corners.
func (p *Polygon) affines(a, b, c half) (lower, upper half) {
	return low(&p.u).MulAdd(a, low(&p.v).MulAdd(b, c)), high(&p.u).MulAdd(a, high(&p.v).MulAdd(b, c))
}

func dots(x, y, z half, by *vec) half {
	return x.MulAdd(four(by.X), y.MulAdd(four(by.Y), z.Mul(four(by.Z))))
}

func sizeOf(a, b half) half { return a.Abs().Add(b.Abs()) }

func (p *Polygon) sidesAVX2(line Line) (out, in bool) {
	if !hasAVX2 {
		return p.sides(line)
	}
	a, b := four(line.A), four(line.B)
	lower, upper := p.affines(a, b, four(line.C))
	slack := sizeOf(a, b).Mul(four(Resolution))
	outs, ins := lower.Min(upper).Less(slack.Neg()).ToBits(), lower.Max(upper).Greater(slack).ToBits()
	archsimd.ClearAVXUpperBits()
	return outs != 0, ins != 0
}

// stock holds the points that a new polygon picks from: the corners of another, and then as many extra ones.
// Within each four, the middle two change places, as interleaving leaves them.
type stock [MostCorners]half

// picks lists places in a stock, four bits each, from the lowest bits up.
type picks uint64

func placeOf(point int) picks { return picks(point&^3 | point&1<<1 | point&2>>1) }

var (
	// splicePicks lists what the lower and the upper byte of splicing.wanted ask for. A corner's extra point is that of
	// the side before it.
	splicePicks [2][256]uint32
	// turnedPicks[n][first] lists the corners of a polygon of n from the first on.
	turnedPicks [MostCorners + 1][MostCorners]uint32
)

func init() {
	for bit := 2*MostCorners - 1; bit >= 0; bit-- {
		point := bit / 2
		if bit%2 == 0 {
			point = MostCorners + (point+MostCorners-1)%MostCorners
		}
		for wanted, list := range &splicePicks[bit/8] {
			if wanted>>(bit%8)&1 != 0 {
				splicePicks[bit/8][wanted] = list<<4 | uint32(placeOf(point))
			}
		}
	}
	for n := range turnedPicks {
		for first := range n {
			for i := range n {
				turnedPicks[n][first] |= uint32(placeOf((first+i)%n)) << (4 * i)
			}
		}
	}
}

func (s splicing) picks() picks {
	lower := uint8(s.wanted)
	return picks(splicePicks[0][lower]) | picks(splicePicks[1][s.wanted>>8])<<(4*bitCounts[lower]&63)
}

// evens interleaves the even lanes of two vectors, and odds the others.
func evens(a, b half) half { return a.ConcatPermuteScalarsGrouped(0, 2, b) }
func odds(a, b half) half  { return a.ConcatPermuteScalarsGrouped(1, 3, b) }

func (s *stock) put(first int, u, v half) { s[first/2], s[first/2+1] = evens(u, v), odds(u, v) }

func (s *stock) at(place picks) *[2]float64 {
	return &(*[2 * MostCorners][2]float64)(unsafe.Pointer(s))[place&15]
}

// pair loads the points that the first and the third of some picks name.
func (s *stock) pair(list picks) half {
	return half{}.SetLo(archsimd.LoadFloat64x2Array(s.at(list))).SetHi(archsimd.LoadFloat64x2Array(s.at(list >> 8)))
}

// pick gives the polygon this many points. It writes whole vectors, which the next kernel can read without waiting.
func (p *Polygon) pick(s *stock, list picks, count int) {
	list |= list & 15 * 0x11111111 << (4 * count & 63)
	a, b, c, d := s.pair(list), s.pair(list>>4), s.pair(list>>16), s.pair(list>>20)
	evens(a, b).Store(p.u[:halfLanes])
	odds(a, b).Store(p.v[:halfLanes])
	evens(c, d).Store(p.u[halfLanes:])
	odds(c, d).Store(p.v[halfLanes:])
	p.count = count
}

func (p *Polygon) splitAVX2(line Line, inside, outside *Polygon) (out, in bool) {
	if !hasAVX2 {
		return p.split(line, inside, outside)
	}
	var points stock
	a, b := four(line.A), four(line.B)
	at0, at1 := p.affines(a, b, four(line.C))
	slack, used := sizeOf(a, b).Mul(four(Resolution)), p.used()
	outs, ins := joinBits(at0.Less(slack.Neg()), at1.Less(slack.Neg()))&used, joinBits(at0.Greater(slack), at1.Greater(slack))&used
	if outs == 0 || ins == 0 {
		archsimd.ClearAVXUpperBits()
		return outs != 0, ins != 0
	}
	u0, u1, v0, v1 := low(&p.u), high(&p.u), low(&p.v), high(&p.v)
	share0, share1 := at0.Div(at0.Sub(onward(at0, at1))), at1.Div(at1.Sub(onward(at1, at0)))
	points.put(0, u0, v0)
	points.put(halfLanes, u1, v1)
	points.put(MostCorners, onward(u0, u1).Sub(u0).MulAdd(share0, u0), onward(v0, v1).Sub(v0).MulAdd(share0, v0))
	points.put(MostCorners+halfLanes, onward(u1, u0).Sub(u1).MulAdd(share1, u1), onward(v1, v0).Sub(v1).MulAdd(share1, v1))
	// The side before the first corner is the last that the polygon has.
	archsimd.LoadFloat64x2Array(points.at(placeOf(MostCorners + p.count - 1))).StoreArray(points.at(2*MostCorners - 1))
	crossed := p.crossed(outs, ins)
	inner, outer := splicingOf(used&^outs, crossed), splicingOf(used&^ins, crossed)
	if inner.count > MostCorners || outer.count > MostCorners {
		archsimd.ClearAVXUpperBits()
		return p.split(line, inside, outside)
	}
	inside.pick(&points, inner.picks(), inner.count)
	outside.pick(&points, outer.picks(), outer.count)
	archsimd.ClearAVXUpperBits()
	return true, true
}

func (p *Polygon) closeAVX2(first, kept int, point Point) {
	if !hasAVX2 || kept == MostCorners {
		p.close(first, kept, point)
		return
	}
	var points stock
	points.put(0, low(&p.u), low(&p.v))
	points.put(halfLanes, high(&p.u), high(&p.v))
	points.put(MostCorners, four(point.U), four(point.V))
	last := picks(1) << (4 * kept & 63)
	p.pick(&points, picks(turnedPicks[p.count][first])&(last-1)|MostCorners*last, kept+1)
	archsimd.ClearAVXUpperBits()
}

// steps returns half of the corners, and the ways from them to the next.
func (p *Polygon) steps(first int) (u, v, stepU, stepV half) {
	u, v = loadHalf(&p.u, first), loadHalf(&p.v, first)
	return u, v, onward(u, loadHalf(&p.u, first+halfLanes)).Sub(u), onward(v, loadHalf(&p.v, first+halfLanes)).Sub(v)
}

func (p *Polygon) facingAVX2(point Point) (facing, inLine uint8) {
	if !hasAVX2 {
		return p.facing(point)
	}
	for first := 0; first < p.count; first += halfLanes {
		u, v, stepU, stepV := p.steps(first)
		at, margin := stepU.Mul(four(point.V).Sub(v)).Sub(stepV.Mul(four(point.U).Sub(u))), sizeOf(stepU, stepV).Mul(four(inLineSlack))
		facing, inLine = facing|at.Less(margin.Neg()).ToBits()<<(first&7), inLine|at.Less(margin).ToBits()<<(first&7)
	}
	archsimd.ClearAVXUpperBits()
	return facing, inLine
}

func (p *Polygon) copyAVX2(other *Polygon) {
	if !hasAVX2 {
		*p = *other
		return
	}
	low(&other.u).Store(p.u[:halfLanes])
	high(&other.u).Store(p.u[halfLanes:])
	low(&other.v).Store(p.v[:halfLanes])
	high(&other.v).Store(p.v[halfLanes:])
	p.count = other.count
	archsimd.ClearAVXUpperBits()
}

func (p *Polygon) areaAVX2() float64 {
	if !hasAVX2 {
		return p.area()
	}
	u, v := four(p.u[0]), four(p.v[0])
	u0, u1, v0, v1 := low(&p.u).Sub(u), high(&p.u).Sub(u), low(&p.v).Sub(v), high(&p.v).Sub(v)
	lower, upper := u0.Mul(onward(v0, v1)).Sub(v0.Mul(onward(u0, u1))), u1.Mul(onward(v1, v0)).Sub(v1.Mul(onward(u1, u0)))
	area := sumOf(lower.Mul(four(0.5)), upper.Mul(four(0.5)))
	archsimd.ClearAVXUpperBits()
	return area
}

func (p *Polygon) againstAVX2(lines *Lines) (crossing uint8, apart bool) {
	if !hasAVX2 {
		return p.against(lines)
	}
	var outs, ins uint8
	for first := 0; uint(lines.used)>>(first&15) != 0; first += halfLanes {
		a, b, c := loadHalf(&lines.a, first), loadHalf(&lines.b, first), loadHalf(&lines.c, first)
		at := func(i int) half { return a.MulAdd(four(p.u[i]), b.MulAdd(four(p.v[i]), c)) }
		at0, at1, at2, at3 := at(0), at(1), at(2), at(3)
		least, most := at0.Min(at1).Min(at2.Min(at3)), at0.Max(at1).Max(at2.Max(at3))
		if p.count > halfLanes {
			at4, at5, at6, at7 := at(4), at(5), at(6), at(7)
			least, most = least.Min(at4.Min(at5).Min(at6.Min(at7))), most.Max(at4.Max(at5).Max(at6.Max(at7)))
		}
		slack := sizeOf(a, b).Mul(four(Resolution))
		outs, ins = outs|least.Less(slack.Neg()).ToBits()<<(first&7), ins|most.Greater(slack).ToBits()<<(first&7)
	}
	archsimd.ClearAVXUpperBits()
	if lines.used&^ins != 0 {
		return 0, true
	}
	return outs & lines.used, false
}

func (p *Polygon) lowestAVX2(line Line) float64 {
	if !hasAVX2 {
		return p.lowest(line)
	}
	lowest := lowestIn(p.affines(four(line.A), four(line.B), four(line.C)))
	archsimd.ClearAVXUpperBits()
	return lowest
}

func (p *Polygon) rectAVX2() Rect {
	if !hasAVX2 {
		return p.rect()
	}
	u0, u1, v0, v1 := low(&p.u), high(&p.u), low(&p.v), high(&p.v)
	r := Rect{Point{lowestIn(u0, u1), lowestIn(v0, v1)}, Point{highestIn(u0, u1), highestIn(v0, v1)}}
	archsimd.ClearAVXUpperBits()
	return r
}

func (p *Polygon) clipAVX2(start, end vec, slackM float64) (enter, leave float64) {
	if !hasAVX2 {
		return p.clip(start, end, slackM)
	}
	var zero, latest half
	earliest, slacksM := four(1), four(slackM)
	for lane := 0; lane < p.count; lane += halfLanes {
		u, v, b, stepV := p.steps(lane)
		a := zero.Sub(stepV)
		c, margin := a.MulAdd(u, b.Mul(v)).Neg(), sizeOf(a, b).Mul(slacksM)
		first, last := dots(a, b, c, &start).Add(margin), dots(a, b, c, &end).Add(margin)
		enters, leaves := first.Less(zero), last.Less(zero)
		if enters.And(leaves).ToBits() != 0 {
			archsimd.ClearAVXUpperBits()
			return 1, 0
		}
		share := first.Div(first.Sub(last))
		latest, earliest = latest.Max(share.Masked(enters)), earliest.Min(share.IfElse(leaves, earliest))
	}
	enter, leave = highestIn(latest, latest), lowestIn(earliest, earliest)
	archsimd.ClearAVXUpperBits()
	return enter, leave
}

func (p *Polygon) castAVX2(camera *Camera, inverseDepth Line) (lowM, highM vec) {
	if !hasAVX2 {
		return p.cast(camera, inverseDepth)
	}
	depth0, depth1 := p.affines(four(inverseDepth.A), four(inverseDepth.B), four(inverseDepth.C))
	depth0, depth1 = four(1).Div(depth0.Max(four(1/horizonM))), four(1).Div(depth1.Max(four(1/horizonM)))
	x0, x1 := p.affines(four(camera.U.X), four(camera.V.X), four(camera.W.X))
	y0, y1 := p.affines(four(camera.U.Y), four(camera.V.Y), four(camera.W.Y))
	z0, z1 := p.affines(four(camera.U.Z), four(camera.V.Z), four(camera.W.Z))
	x0, x1, y0, y1, z0, z1 = x0.Mul(depth0), x1.Mul(depth1), y0.Mul(depth0), y1.Mul(depth1), z0.Mul(depth0), z1.Mul(depth1)
	lowM = vec{X: lowestIn(x0, x1), Y: lowestIn(y0, y1), Z: lowestIn(z0, z1)}
	highM = vec{X: highestIn(x0, x1), Y: highestIn(y0, y1), Z: highestIn(z0, z1)}
	archsimd.ClearAVXUpperBits()
	return lowM, highM
}

func (p *Polygon) steepestAVX2(camera *Camera) float64 {
	if !hasAVX2 {
		return p.steepest(camera)
	}
	lower, upper := p.affines(four(camera.U.Z), four(camera.V.Z), four(camera.W.Z))
	steepest := highestIn(lower.Abs(), upper.Abs())
	archsimd.ClearAVXUpperBits()
	return steepest
}

func (p *Polygon) raysAVX2(r *Rays) {
	if !hasAVX2 {
		p.rays(r)
		return
	}
	for first := 0; first < MostCorners; first += halfLanes {
		u, v := loadHalf(&p.u, first), loadHalf(&p.v, first)
		z := four(1).Div(u.MulAdd(u, v.MulAdd(v, four(1))).Sqrt())
		u.Mul(z).StoreArray(halfOf(&r.x, first))
		v.Mul(z).StoreArray(halfOf(&r.y, first))
		z.StoreArray(halfOf(&r.z, first))
	}
	archsimd.ClearAVXUpperBits()
}

func (r *Rays) leastCosineAVX2(axis vec) float64 {
	if !hasAVX2 {
		return r.leastCosine(axis)
	}
	least := lowestIn(dots(low(&r.x), low(&r.y), low(&r.z), &axis), dots(high(&r.x), high(&r.y), high(&r.z), &axis))
	archsimd.ClearAVXUpperBits()
	return least
}

// halfOffsets is half of the corners, less a point.
func (l *Loop) halfOffsets(first int, fromM *vec) (x, y, z half) {
	return loadHalf(&l.x, first).Sub(four(fromM.X)), loadHalf(&l.y, first).Sub(four(fromM.Y)), loadHalf(&l.z, first).Sub(four(fromM.Z))
}

func (p *Polygon) clipEachAVX2(camera *Camera, s *Segments, slackM, slack float64, enters, leaves *lanes) (seen uint8) {
	if !hasAVX2 {
		return p.clipEach(camera, s, slackM, slack, enters, leaves)
	}
	leastM, perDepth := four(slackM), four(slack)
	for lane := 0; lane < s.from.count; lane += halfLanes {
		dx, dy, dz := s.from.halfOffsets(lane, &camera.ApexM)
		x, y, z := dots(dx, dy, dz, &camera.U), dots(dx, dy, dz, &camera.V), dots(dx, dy, dz, &camera.W)
		dx, dy, dz = s.to.halfOffsets(lane, &camera.ApexM)
		endX, endY, endZ := dots(dx, dy, dz, &camera.U), dots(dx, dy, dz, &camera.V), dots(dx, dy, dz, &camera.W)
		slacksM := z.Max(endZ).MulAdd(perDepth, leastM)
		var zero, enter half
		leave := four(1)
		for i := range p.count {
			u, v := four(p.u[i&7]), four(p.v[i&7])
			a, b := v.Sub(four(p.v[(i+1)&7])), four(p.u[(i+1)&7]).Sub(u)
			c, margin := zero.Sub(a.MulAdd(u, b.Mul(v))), sizeOf(a, b).Mul(slacksM)
			first, last := a.MulAdd(x, b.MulAdd(y, c.MulAdd(z, margin))), a.MulAdd(endX, b.MulAdd(endY, c.MulAdd(endZ, margin)))
			share := first.Div(first.Sub(last))
			enter, leave = enter.Max(share).IfElse(first.Less(zero), enter), leave.Min(share).IfElse(last.Less(zero), leave)
		}
		enter.StoreArray(halfOf(enters, lane))
		leave.StoreArray(halfOf(leaves, lane))
		seen |= enter.Less(leave).ToBits() << (lane & 7)
	}
	archsimd.ClearAVXUpperBits()
	return seen & uint8(1<<(s.from.count&15)-1)
}

func (l *Loop) sidesAVX2(normal vec, offsetM, slackM float64) (below, above bool) {
	if !hasAVX2 {
		return l.sides(normal, offsetM, slackM)
	}
	lower, upper := dots(low(&l.x), low(&l.y), low(&l.z), &normal), dots(high(&l.x), high(&l.y), high(&l.z), &normal)
	belows := lower.Min(upper).Sub(four(offsetM)).Less(four(slackM).Neg()).ToBits()
	aboves := lower.Max(upper).Sub(four(offsetM)).Greater(four(slackM)).ToBits()
	archsimd.ClearAVXUpperBits()
	return belows != 0, aboves != 0
}

func (l *Loop) projectAVX2(camera *Camera, turn float64, lines *Lines) {
	if !hasAVX2 {
		l.project(camera, turn, lines)
		return
	}
	turns := [2]float64{turn, turn} // in memory, from where the vector code loads it itself
	dx, dy, dz := l.halfOffsets(0, &camera.ApexM)
	x, y, z := dots(dx, dy, dz, &camera.U), dots(dx, dy, dz, &camera.V), dots(dx, dy, dz, &camera.W)
	// With few corners, the lower half closes the loop alone.
	otherX, otherY, otherZ := x, y, z
	if l.count > halfLanes {
		dx, dy, dz = l.halfOffsets(halfLanes, &camera.ApexM)
		otherX, otherY, otherZ = dots(dx, dy, dz, &camera.U), dots(dx, dy, dz, &camera.V), dots(dx, dy, dz, &camera.W)
	}
	sign, upright := four(turns[l.count&1]), uint8(0)
	for first := 0; first < l.count; first += halfLanes {
		nextX, nextY, nextZ := onward(x, otherX).Mul(sign), onward(y, otherY).Mul(sign), onward(z, otherZ).Mul(sign)
		a, b := y.Mul(nextZ).Sub(z.Mul(nextY)), z.Mul(nextX).Sub(x.Mul(nextZ))
		a.StoreArray(halfOf(&lines.a, first))
		b.StoreArray(halfOf(&lines.b, first))
		x.Mul(nextY).Sub(y.Mul(nextX)).StoreArray(halfOf(&lines.c, first))
		upright |= a.Abs().Greater(b.Abs()).ToBits() << (first & 7)
		x, y, z, otherX, otherY, otherZ = otherX, otherY, otherZ, x, y, z
	}
	lines.used = uint8(1<<(l.count&15) - 1)
	lines.Upright = upright & lines.used
	archsimd.ClearAVXUpperBits()
}
