//go:build goexperiment.simd && amd64

package render

import (
	"simd/archsimd"

	"beamloom/internal/render/texture"
)

var hasAVX512 = archsimd.X86.AVX512()

func splat16(value float32) archsimd.Float32x16 { return archsimd.BroadcastFloat32x16(value) }

func splatInt16(value int32) archsimd.Int32x16 { return archsimd.BroadcastInt32x16(value) }

// halves has one value in its lower lanes and another in its upper ones.
func halves(u, v float32) archsimd.Float32x16 { return splat16(u).SetHi(splat(v)) }

// locateAVX512 is locateAVX2 for both axes at once, which unlike sixteen pixels at once wastes little on a short run.
func (s *shader) locateAVX512(x, y int, located []locatedGroup) {
	eight := splat(float32(x)).Add(archsimd.LoadFloat32x8Array(&laneNumbers))
	column, row := archsimd.Float32x16{}.SetLo(eight).SetHi(eight), float32(y)
	perX, perY, ownRow := halves(s.u.perX, s.v.perX), halves(s.u.perY, s.v.perY), halves(s.u.inRow(row), s.v.inRow(row))
	nearnessPerX, nearnessPerY, nearnessRow := splat16(s.nearness.perX), splat16(s.nearness.perY), splat16(s.nearness.inRow(row))
	lastLevel, lastTexel := splatInt16(s.u.lastLevel).SetHi(splatInt(s.v.lastLevel)), splatInt16(s.u.texels-1).SetHi(splatInt(s.v.texels-1))
	one, half, exponentBias := splat16(1), splat16(0.5), splatInt16(127)
	for i := range located {
		depth := one.Div(nearnessPerX.Mul(column).Add(nearnessRow))
		position := perX.Mul(column).Add(ownRow).Mul(depth)
		footprint := depth.Mul(perX.Sub(position.Mul(nearnessPerX)).Abs().Max(perY.Sub(position.Mul(nearnessPerY)).Abs()))
		level := footprint.Mul(splat16(levelBias)).ToBits().BitsToInt32().ShiftAllRight(23).Sub(exponentBias).
			Max(archsimd.Int32x16{}).Min(lastLevel)
		shrink := exponentBias.Sub(level).ShiftAllLeft(23).ToBits().BitsToFloat32()
		position = position.Mul(shrink).Sub(half)
		whole := position.FloorScaled(0)
		straddle := footprint.Mul(shrink).Max(splat16(finestFootprint)).Min(one)
		position.Sub(whole).Sub(half).Mul(splat16(filterSteps)).Div(straddle).Add(splat16(filterSteps/2 + 0.5)).
			ConvertToInt32().Max(archsimd.Int32x16{}).Min(splatInt16(filterSteps)).StoreArray(&located[i].shares)
		level.StoreArray(&located[i].levels)
		whole.ConvertToInt32().And(lastTexel.ShiftRight(level.ToBits())).StoreArray(&located[i].texels)
		column = column.Add(splat16(lanes))
	}
}

type doubles = archsimd.Float64x8

func splatDouble(value float64) doubles { return archsimd.BroadcastFloat64x8(value) }

func doublesAt(values *[stretchPx]float64, at int) doubles {
	return archsimd.LoadFloat64x8(values[at:])
}

func mixInto(values *[lanes]float64, over float64, share doubles) {
	own := archsimd.LoadFloat64x8Array(values)
	own.Add(splatDouble(over).Sub(own).Mul(share)).StoreArray(values)
}

func layDecalAVX512(s *panelRun, d *texture.Decal, over *coat, edges []panelEdge) {
	widest, finest := s.widest(d), splatDouble(lesser(s.perM.x, s.perM.y))
	zero, half := doubles{}, splatDouble(0.5)
	for at := 0; at < s.pixels; at += lanes {
		offV := doublesAt(&s.v, at).Sub(splatDouble(d.V))
		insideV := splatDouble(d.HalfV).Sub(offV.Abs())
		insideU := splatDouble(d.HalfU).Sub(doublesAt(&s.u, at).Sub(splatDouble(d.U)).Sub(splatDouble(d.Lean).Mul(offV)).Abs())
		alongU, alongV := insideU.Mul(splatDouble(s.perM.x)).Add(half), insideV.Mul(splatDouble(s.perM.y)).Add(half)
		share := alongU.Max(zero).Min(splatDouble(widest.x)).Mul(alongV.Max(zero).Min(splatDouble(widest.y)))
		if roundM := splatDouble(d.RoundM); d.RoundM > 0 {
			u, v := roundM.Sub(insideU), roundM.Sub(insideV)
			share = share.Min(roundM.Sub(u.Mul(u).Add(v.Mul(v)).Sqrt()).Mul(finest).Add(half)).IfElse(u.Min(v).Greater(zero), share)
		}
		for k := 0; d.FrameM > 0 && k < len(edges); k++ {
			inward := &edges[k].inward
			insideM := doublesAt(&s.x, at).Mul(splatDouble(inward.gradient.X)).Add(doublesAt(&s.y, at).Mul(splatDouble(inward.gradient.Y))).
				Add(doublesAt(&s.z, at).Mul(splatDouble(inward.gradient.Z))).Add(splatDouble(inward.offset))
			share = share.Min(insideM.Sub(splatDouble(d.FrameM)).Mul(finest).Add(half))
		}
		share = share.Max(zero).Mul(splatDouble(d.Opacity))
		mixInto(eight(s.red[:], at), over.albedo.X, share)
		mixInto(eight(s.green[:], at), over.albedo.Y, share)
		mixInto(eight(s.blue[:], at), over.albedo.Z, share)
		mixInto(eight(s.gloss[:], at), over.gloss, share)
		mixInto(eight(s.emission[:], at), over.emission, share)
	}
	archsimd.ClearAVXUpperBits()
}
