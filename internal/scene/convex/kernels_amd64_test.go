//go:build goexperiment.simd

package convex

import "testing"

func TestTheKernelsAgreeWithoutAVX512(t *testing.T) {
	defer func(had bool) { hasAVX512 = had }(hasAVX512)
	hasAVX512 = false
	TestVectorAndPortableKernelsAgree(t)
	TestIncludeGivesTheHull(t)
}
