//go:build !(goexperiment.simd && amd64)

package scene

import "beamloom/internal/scene/convex"

func (p *segmentProbe) meets(node *treeNode) uint8 { return p.meetsPortable(node) }

func (p *frustumProbe) aim(rect convex.Rect, front *halfSpace) { p.aimPortable(rect, front) }

func (p *frustumProbe) meets(node *treeNode, farM float32, ranksM *[treeWidth]float32) uint8 {
	return p.meetsPortable(node, farM, ranksM)
}
