package propagation

import (
	"slices"
	"sort"

	"beamloom/schema"
)

// strongest keeps a link's best paths in order, each once.
type strongest struct {
	paths []schema.Path
	limit int
	// leastShare is the least part of the strongest path's power that another needs.
	leastShare float64
	// Points within sameM of each other are the same.
	sameM float64
	// spreadS2 is the sum over the paths of power times the square of the delay from the strongest.
	spreadS2 float64
}

// add returns the power that a further path needs.
func (s *strongest) add(path schema.Path) (needed float64) {
	power := path.Power()
	at := sort.Search(len(s.paths), func(i int) bool {
		other := s.paths[i].Power()
		return other < power || other == power && s.paths[i].DelayS >= path.DelayS
	})
	if !s.holdsNear(at, &path) {
		s.paths = slices.Insert(s.paths, at, path)
		s.spreadS2 += s.spreadOf(at)
		if at == 0 {
			s.spreadS2 = 0
			for i := range s.paths {
				s.spreadS2 += s.spreadOf(i)
			}
		}
	}
	needed = s.leastShare * s.paths[0].Power()
	for len(s.paths) > s.limit || s.paths[len(s.paths)-1].Power() < needed {
		s.spreadS2 -= s.spreadOf(len(s.paths) - 1)
		s.paths = s.paths[:len(s.paths)-1]
	}
	if len(s.paths) == s.limit {
		return s.paths[s.limit-1].Power()
	}
	return needed
}

func (s *strongest) spreadOf(i int) float64 {
	lateS := s.paths[i].DelayS - s.paths[0].DelayS
	return s.paths[i].Power() * lateS * lateS
}

// holdsNear looks for the same path among those of nearly its power. Windows overlap, and a path may touch the seam of
// two wedges or the corner of two faces, so it can be found more than once.
func (s *strongest) holdsNear(at int, path *schema.Path) bool {
	const near = 1.01
	for i := at; i < len(s.paths) && s.paths[i].Power()*near > path.Power(); i++ {
		if s.samePath(&s.paths[i], path) {
			return true
		}
	}
	for i := at - 1; i >= 0 && s.paths[i].Power() < path.Power()*near; i-- {
		if s.samePath(&s.paths[i], path) {
			return true
		}
	}
	return false
}

func (s *strongest) samePath(a, b *schema.Path) bool {
	return a.Interactions == b.Interactions &&
		slices.EqualFunc(a.PointsM, b.PointsM, func(p, q vec) bool { return p.Sub(q).Length() < s.sameM })
}
