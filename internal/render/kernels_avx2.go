//go:build goexperiment.simd && amd64

package render

import (
	"encoding/binary"
	"math/bits"
	"simd/archsimd"
)

type (
	floats = archsimd.Float32x8
	ints   = archsimd.Int32x8
	words  = archsimd.Uint32x8
	shorts = archsimd.Uint16x16
)

const lanes = 8

var laneNumbers = [lanes]float32{0, 1, 2, 3, 4, 5, 6, 7}

func init() {
	if archsimd.X86.AVX2() {
		kernels = kernelSet{
			fillSpansAVX2, flagSpansAVX2, anyFartherAVX2, runLengthAVX2, fillAVX2, textureRunAVX2, packRGBAVX2,
			softenAVX2, layDecal, fillColumnsAVX2, toRangesAVX2,
		}
	}
	if hasAVX512 {
		kernels.layDecal = layDecalAVX512
	}
}

func splat(value float32) floats { return archsimd.BroadcastFloat32x8(value) }

func splatInt(value int32) ints { return archsimd.BroadcastInt32x8(value) }

// eight returns a vector's worth of a buffer, which may reach into its slack.
func eight[T any](buffer []T, at int) *[lanes]T { return (*[lanes]T)(buffer[at : at+lanes]) }

// Every kernel ends with ClearAVXUpperBits, since some CPUs run the scalar code that follows slowly without it.

func fillSpansAVX2(nearness []float32, labels []uint32, spans []span, perPixel float32, label uint32) bool {
	slope, margin, step := splat(perPixel), splat(tieMargin), splat(lanes)
	own, drawn := archsimd.BroadcastUint32x8(label), ints{}
	for i := range spans {
		s := &spans[i]
		start, length := splat(s.nearness), splatInt(s.end-s.first).ConvertToFloat32()
		offsets := archsimd.LoadFloat32x8Array(&laneNumbers)
		for at := int(s.first); at < int(s.end); at, offsets = at+lanes, offsets.Add(step) {
			oldNearness, oldLabels := eight(nearness, at), eight(labels, at)
			old, value := archsimd.LoadFloat32x8Array(oldNearness), start.Add(slope.Mul(offsets))
			nearer := value.Greater(old.Mul(margin)).And(offsets.Less(length))
			value.IfElse(nearer, old).StoreArray(oldNearness)
			own.IfElse(nearer, archsimd.LoadUint32x8Array(oldLabels)).StoreArray(oldLabels)
			drawn = drawn.Or(nearer.ToInt32x8())
		}
	}
	anyDrawn := !drawn.IsZero()
	archsimd.ClearAVXUpperBits()
	return anyDrawn
}

func flagSpansAVX2(labels []uint32, spans []span, label, flag uint32) bool {
	own, flags := archsimd.BroadcastUint32x8(label), archsimd.BroadcastUint32x8(flag)
	numberBits, drawn := archsimd.BroadcastUint32x8(1<<32-1<<flagBits), words{}
	offsets := archsimd.LoadFloat32x8Array(&laneNumbers).ConvertToInt32()
	for _, s := range spans {
		for at := s.first; at < s.end; at += lanes {
			run := eight(labels, int(at))
			old := archsimd.LoadUint32x8Array(run)
			added := flags.Masked(old.And(numberBits).Equal(own).And(splatInt(s.end - at).Greater(offsets)))
			old.Or(added).StoreArray(run)
			drawn = drawn.Or(added)
		}
	}
	anyDrawn := !drawn.IsZero()
	archsimd.ClearAVXUpperBits()
	return anyDrawn
}

func anyFartherAVX2(nearness []float32, width int, pixels window, than float32) bool {
	limit, found := splat(than), false
	for y := pixels.top; y < pixels.bottom && !found; y++ {
		for x := pixels.left; x < pixels.right && !found; x += lanes {
			farther := archsimd.LoadFloat32x8Array(eight(nearness, y*width+x)).Less(limit).ToBits()
			found = farther != 0 && x+bits.TrailingZeros8(farther) < pixels.right
		}
	}
	archsimd.ClearAVXUpperBits()
	return found
}

func runLengthAVX2(labels []uint32) int {
	first, length := archsimd.BroadcastUint32x8(labels[0]), 0
	for ; length < len(labels); length += 2 * lanes {
		same := uint16(archsimd.LoadUint32x8Array(eight(labels, length)).Equal(first).ToBits()) |
			uint16(archsimd.LoadUint32x8Array(eight(labels, length+lanes)).Equal(first).ToBits())<<lanes
		if same != 0xffff {
			length += bits.TrailingZeros16(^same)
			break
		}
	}
	archsimd.ClearAVXUpperBits()
	return min(length, len(labels))
}

func fillAVX2(run []uint32, colour uint32) {
	colours := archsimd.BroadcastUint32x8(colour)
	for at := 0; at < len(run); at += lanes {
		colours.StoreArray(eight(run, at))
	}
	archsimd.ClearAVXUpperBits()
}

func packRGBAVX2(rgb []uint8, colours []uint32) {
	order := archsimd.LoadInt8x16Array(&[16]int8{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14})
	for at := 0; at < len(colours); at += 4 {
		archsimd.LoadUint32x4(colours[at : at+4]).ReshapeToUint8s().PermuteOrZero(order).Store(rgb[3*at : 3*at+16])
	}
}

// meanDown rounds the mean of two levels down, where Average rounds it up.
func meanDown(a, b archsimd.Uint8x32) archsimd.Uint8x32 { return a.Not().Average(b.Not()).Not() }

func softenAVX2(rgb, sharp []uint8, width int) {
	const size = 4 * lanes
	stride := 3 * width
	// soften takes whole words, and so must this.
	end := stride + max(len(sharp)-2*stride, 0)&^7
	if end-stride < size {
		soften(rgb, sharp, width)
		return
	}
	copy(rgb, sharp[:stride])
	for at := stride; at < end; at += size {
		at := min(at, end-size)
		own, beside := archsimd.LoadUint8x32(sharp[at:]), meanDown(archsimd.LoadUint8x32(sharp[at-3:]), archsimd.LoadUint8x32(sharp[at+3:]))
		around := beside.Average(meanDown(archsimd.LoadUint8x32(sharp[at-stride:]), archsimd.LoadUint8x32(sharp[at+stride:])))
		own.Average(meanDown(around, meanDown(own, around))).Store(rgb[at:])
	}
	archsimd.ClearAVXUpperBits()
	copy(rgb[end:], sharp[end:])
}

func fillColumnsAVX2(nearness, tangents []float32, columns []column, perTangent float32) {
	if len(tangents)%lanes != 0 {
		fillColumns(nearness, tangents, columns, perTangent)
		return
	}
	slope := splat(perTangent)
	for i := range columns {
		c := &columns[i]
		low, high, level := splat(c.low), splat(c.high), splat(c.nearness)
		rays := nearness[c.first:][:len(tangents)]
		for laser := 0; laser <= len(tangents)-lanes; laser += lanes {
			tangent, old := archsimd.LoadFloat32x8Array(eight(tangents, laser)), eight(rays, laser)
			value := level.Add(slope.Mul(tangent)).Masked(tangent.GreaterEqual(low).And(tangent.LessEqual(high)))
			value.Max(archsimd.LoadFloat32x8Array(old)).StoreArray(old)
		}
	}
	archsimd.ClearAVXUpperBits()
}

func toRangesAVX2(nearness, secants []float32, farthestM float32) {
	if len(secants)%lanes != 0 {
		toRanges(nearness, secants, farthestM)
		return
	}
	farthest := splat(farthestM)
	for first := 0; first < len(nearness); first += len(secants) {
		for laser := 0; laser < len(secants); laser += lanes {
			rays := eight(nearness, first+laser)
			ranges := archsimd.LoadFloat32x8Array(eight(secants, laser)).Div(archsimd.LoadFloat32x8Array(rays))
			ranges.Masked(ranges.LessEqual(farthest)).StoreArray(rays)
		}
	}
	archsimd.ClearAVXUpperBits()
}

// textureRunAVX2 works in passes over a stretch of pixels, so that the one scalar pass, which fetches the texels,
// does not hold up the others.
func textureRunAVX2(run []uint32, s *shader, x, y int, light *light, t *textureScratch) {
	for at := 0; at < len(run); at += textureStretch {
		groups := (min(len(run)-at, textureStretch) + lanes - 1) / lanes
		if hasAVX512 {
			s.locateAVX512(x+at, y, t.located[:groups])
		} else {
			s.u.locateAVX2(&s.nearness, x+at, y, t.located[:groups], 0)
			s.v.locateAVX2(&s.nearness, x+at, y, t.located[:groups], lanes)
		}
		s.addressAVX2(t, groups)
		fetch(s.atlas, t, groups)
		mixAVX2(run[at:], t, groups, light)
	}
	archsimd.ClearAVXUpperBits()
}

func (a *shaderAxis) locateAVX2(nearness *ramp32, x, y int, located []locatedGroup, half int) {
	row := splatInt(int32(y)).ConvertToFloat32()
	column := splatInt(int32(x)).ConvertToFloat32().Add(archsimd.LoadFloat32x8Array(&laneNumbers))
	ownRow := splat(a.perY).Mul(row).Add(splat(a.offset))
	nearnessRow := splat(nearness.perY).Mul(row).Add(splat(nearness.offset))
	for i := range located {
		depth := splat(1).Div(splat(nearness.perX).Mul(column).Add(nearnessRow))
		position := splat(a.perX).Mul(column).Add(ownRow).Mul(depth)
		footprint := depth.Mul(splat(a.perX).Sub(position.Mul(splat(nearness.perX))).Abs().
			Max(splat(a.perY).Sub(position.Mul(splat(nearness.perY))).Abs()))
		level := footprint.Mul(splat(levelBias)).ToBits().BitsToInt32().ShiftAllRight(23).Sub(splatInt(127)).
			Max(ints{}).Min(splatInt(a.lastLevel))
		shrink := splatInt(127).Sub(level).ShiftAllLeft(23).ToBits().BitsToFloat32()
		position = position.Mul(shrink).Sub(splat(0.5))
		whole := position.Floor()
		straddle := footprint.Mul(shrink).Max(splat(finestFootprint)).Min(splat(1))
		position.Sub(whole).Sub(splat(0.5)).Mul(splat(filterSteps)).Div(straddle).Add(splat(filterSteps/2 + 0.5)).
			ConvertToInt32().Max(ints{}).Min(splatInt(filterSteps)).Store(located[i].shares[half:])
		level.Store(located[i].levels[half:])
		whole.ConvertToInt32().And(splatInt(a.texels - 1).ShiftRight(level.ToBits())).Store(located[i].texels[half:])
		column = column.Add(splat(lanes))
	}
}

func (s *shader) addressAVX2(t *textureScratch, groups int) {
	texelsU, texelsV, rows, one := splatInt(s.u.texels), splatInt(s.v.texels), splatInt(s.rows), splatInt(1)
	// The order undoes that in which apart takes the pairs.
	order := archsimd.LoadUint32x8Array(&[lanes]uint32{0, 1, 4, 5, 2, 3, 6, 7})
	for group := range groups {
		g := &t.located[group]
		levelU, levelV := archsimd.LoadInt32x8(g.levels[:]), archsimd.LoadInt32x8(g.levels[lanes:])
		pitch := texelsU.ShiftRight(levelU.ToBits()).Add(one)
		row := levelStarts(texelsV, levelV).Add(archsimd.LoadInt32x8(g.texels[lanes:]))
		texel := levelStarts(texelsU, levelU).Mul(rows).Add(row.Mul(pitch)).Add(archsimd.LoadInt32x8(g.texels[:]))
		texel.ShiftAllLeft(2).ToBits().Permute(order).StoreArray(&t.offsets[group][0])
		texel.Add(pitch).ShiftAllLeft(2).ToBits().Permute(order).StoreArray(&t.offsets[group][1])
	}
}

func levelStarts(texels, levels ints) ints {
	return texels.Sub(texels.ShiftRight(levels.ToBits())).ShiftAllLeft(1).Add(levels)
}

func fetch(atlas []byte, t *textureScratch, groups int) {
	for group := range groups {
		offsets, pairs := &t.offsets[group], &t.pairs[group]
		for lane := range lanes {
			lower, upper := int(offsets[0][lane]), int(offsets[1][lane])
			pairs[0][lane] = binary.LittleEndian.Uint64(atlas[lower : lower+8])
			pairs[1][lane] = binary.LittleEndian.Uint64(atlas[upper : upper+8])
		}
	}
}

func mixAVX2(run []uint32, t *textureScratch, groups int, light *light) {
	lowBytes := archsimd.BroadcastUint16x16(0xff)
	lightRedBlue := archsimd.BroadcastUint32x8(light[0] | light[2]<<16).ReshapeToUint16s()
	lightGreen := archsimd.BroadcastUint32x8(light[1] | 256<<16).ReshapeToUint16s()
	for group := range groups {
		shareU, shareV := inBothHalves(t.located[group].shares[:]), inBothHalves(t.located[group].shares[lanes:])
		lowerLeft, lowerRight := apart(&t.pairs[group][0])
		upperLeft, upperRight := apart(&t.pairs[group][1])
		redBlue := between(
			between(lowerLeft.And(lowBytes), lowerRight.And(lowBytes), shareU),
			between(upperLeft.And(lowBytes), upperRight.And(lowBytes), shareU), shareV)
		green := between(
			between(lowerLeft.ShiftAllRight(8), lowerRight.ShiftAllRight(8), shareU),
			between(upperLeft.ShiftAllRight(8), upperRight.ShiftAllRight(8), shareU), shareV)
		redBlue.ShiftAllRight(8).Mul(lightRedBlue).ShiftAllRight(8).Or(green.ShiftAllRight(8).Mul(lightGreen).AndNot(lowBytes)).
			ReshapeToUint32s().StoreArray(eight(run, lanes*group))
	}
}

func inBothHalves(values []int32) shorts {
	low := archsimd.LoadInt32x8(values)
	return low.Or(low.ShiftAllLeft(16)).ToBits().ReshapeToUint16s()
}

func apart(pairs *[lanes]uint64) (left, right shorts) {
	a, b := archsimd.LoadUint64x4(pairs[:4]).ReshapeToUint32s(), archsimd.LoadUint64x4(pairs[4:]).ReshapeToUint32s()
	return a.ConcatPermuteScalarsGrouped(0, 2, 4, 6, b).ReshapeToUint16s(),
		a.ConcatPermuteScalarsGrouped(1, 3, 5, 7, b).ReshapeToUint16s()
}

// between returns filterSteps times the mix of two values.
func between(from, to, share shorts) shorts { return from.ShiftAllLeft(4).Add(to.Sub(from).Mul(share)) }
