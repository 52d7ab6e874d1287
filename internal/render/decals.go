package render

import (
	"math"

	"beamloom/internal/render/texture"
	"beamloom/schema"
)

const stretchPx = 24

// panelRun is some neighbouring pixels of one panel. It holds each of their numbers apart, for vector code.
type panelRun struct {
	pixels int
	perM   point // the pixels in a metre along each axis of the panel's view
	// Where each pixel lies: from the camera, in the model, and in the view.
	depthM, x, y, z, u, v             [stretchPx]float64
	red, green, blue, gloss, emission [stretchPx]float64
}

func (s *panelRun) pointM(i int) schema.Vec3 { return schema.V(s.x[i], s.y[i], s.z[i]) }

func (s *panelRun) coat(i int) coat {
	return coat{schema.V(s.red[i], s.green[i], s.blue[i]), s.gloss[i], s.emission[i]}
}

func (s *panelRun) setCoat(i int, c coat) {
	s.red[i], s.green[i], s.blue[i], s.gloss[i], s.emission[i] = c.albedo.X, c.albedo.Y, c.albedo.Z, c.gloss, c.emission
}

// layDecal mixes a decal's coat into each pixel, by the share of it that the decal takes. The edges are its panel's.
func layDecal(s *panelRun, d *texture.Decal, over *coat, edges []panelEdge) {
	widest, finest := s.widest(d), lesser(s.perM.x, s.perM.y)
	for i := range s.pixels {
		offV := s.v[i] - d.V
		insideV, insideU := d.HalfV-math.Abs(offV), d.HalfU-math.Abs(s.u[i]-d.U-d.Lean*offV)
		alongU, alongV := insideU*s.perM.x+0.5, insideV*s.perM.y+0.5
		if alongU <= 0 || alongV <= 0 {
			continue
		}
		share := lesser(alongU, widest.x) * lesser(alongV, widest.y)
		if u, v := d.RoundM-insideU, d.RoundM-insideV; u > 0 && v > 0 && d.RoundM > 0 {
			share = lesser(share, (d.RoundM-math.Sqrt(u*u+v*v))*finest+0.5)
		}
		for k := 0; d.FrameM > 0 && k < len(edges); k++ {
			share = lesser(share, (edges[k].inward.at(s.pointM(i))-d.FrameM)*finest+0.5)
		}
		share = d.Opacity * greater(share, 0)
		own := s.coat(i)
		s.setCoat(i, coat{blend(own.albedo, over.albedo, share), own.gloss + (over.gloss-own.gloss)*share, own.emission + (over.emission-own.emission)*share})
	}
}

// widest is the most of a pixel that a decal can take along each axis.
func (s *panelRun) widest(d *texture.Decal) point {
	return point{lesser(1, 2*d.HalfU*s.perM.x), lesser(1, 2*d.HalfV*s.perM.y)}
}
