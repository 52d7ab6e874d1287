//go:build !(goexperiment.simd && amd64)

package detect

import "beamloom/schema"

func widenVectors([]pixel, []uint8) int                                          { return 0 }
func halveVectors(_, _, _ []pixel) int                                           { return 0 }
func describeCellVectors(_ []float32, _, _, _, _ []pixel) int                    { return 0 }
func describePlumbVectors(_ []float32, _, _ *plumb) bool                         { return false }
func (*lens) sampleVectors(_ *plumb, _ *level, _ float64, _, _ schema.Vec3) bool { return false }
