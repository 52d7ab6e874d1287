package propagation

import (
	"iter"
	"math"
	"slices"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// slab hands out slices that stay in place until reset, after which their memory is used again.
type slab[T any] struct {
	blocks [][]T
	next   int
	free   []T
}

const blockSize = 2048

// size is about how many elements have been taken.
func (s *slab[T]) size() int { return s.next * blockSize }

// filled yields the blocks in use but the last. Their ends may hold elements from before a reset.
func (s *slab[T]) filled() iter.Seq[[]T] { return slices.Values(s.blocks[:max(s.next-1, 0)]) }

func (s *slab[T]) take(count int) []T {
	for len(s.free) < count {
		if s.next == len(s.blocks) {
			s.blocks = append(s.blocks, make([]T, max(count, blockSize)))
		}
		s.free = s.blocks[s.next]
		s.next++
	}
	taken := s.free[:count:count]
	s.free = s.free[count:]
	return taken
}

func (s *slab[T]) clone(values []T) []T {
	kept := s.take(len(values))
	copy(kept, values)
	return kept
}

func (s *slab[T]) reset() { s.next, s.free = 0, nil }

// store holds the tubes of one antenna.
type store struct {
	tubes   slab[tube]
	edges   slab[litEdge]
	patches slab[roughPatch]
}

func (s *store) reset() {
	s.tubes.reset()
	s.edges.reset()
	s.patches.reset()
}

// roots are the tubes that leave an antenna.
func (s *store) roots(antenna schema.Antenna, originM vec) []tube {
	antennaM := antenna.Pose.PositionM.Sub(originM)
	views := scene.ViewsAround(antennaM)
	roots := s.tubes.take(len(views))
	for i, view := range views {
		roots[i] = tube{
			View: view, rect: view.Window.Rect(), gain: 1, broadness: 1, emitted: strengthOf(antenna),
			aperture: scene.Bounds{LowM: antennaM, HighM: antennaM},
		}
	}
	return roots
}

// numberTable maps the numbers of wedges or faces to others, and is cleared in constant time.
type numberTable struct {
	entries []struct{ round, value int32 }
	round   int32
}

func (t *numberTable) clear(count int) {
	t.round++
	if count > len(t.entries) || t.round == math.MaxInt32 {
		t.entries, t.round = make([]struct{ round, value int32 }, count+count/8), 1
	}
}

// get returns -1 for a number that has not been set.
func (t *numberTable) get(number int32) int32 {
	if entry := t.entries[number]; entry.round == t.round {
		return entry.value
	}
	return -1
}

func (t *numberTable) set(number, value int32) {
	t.entries[number].round, t.entries[number].value = t.round, value
}
