package learn

import (
	"slices"
	"testing"

	"beamloom/internal/must"
)

func TestCoverPrefersAnotherPathToANeighbour(t *testing.T) {
	// The pairs 10 and 20 serve one path, and 30 another.
	rates := rowsInMemory{{4, 3.8, 0}, {3.6, 4, 0}, {0, 0, 2}}
	examples := Examples{Rates: rates, Train: []Example{{0, 10, 4}, {1, 20, 4}, {2, 30, 2}}}
	c := must.Get(coverOf(must.Get(measureCover(examples, []int{10, 20, 30})).arrays(), 3))
	logits := []float32{1, 0.9, 0}
	if got := (cover{}).rank(logits, 5); !slices.Equal(got, []int{0, 1, 2}) {
		t.Errorf("by likelihood got %v", got)
	}
	if got := c.rank(logits, 5); !slices.Equal(got, []int{0, 2, 1}) {
		t.Errorf("by cover got %v", got)
	}
	if got := c.rank([]float32{0, -200, -300}, 3); !slices.Equal(got, []int{0, 1, 2}) {
		t.Errorf("with nothing left to gain got %v", got)
	}
}
