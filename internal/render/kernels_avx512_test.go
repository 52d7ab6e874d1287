//go:build goexperiment.simd && amd64

package render

import "testing"

func TestTexelsArePlacedAlikeWithoutAVX512(t *testing.T) {
	defer func(had bool) { hasAVX512 = had }(hasAVX512)
	hasAVX512 = false
	TestVectorKernelsGiveThePortableBits(t)
}
