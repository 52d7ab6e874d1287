package propagation

import (
	"context"

	"beamloom/internal/scene"
)

// meetHalfway finds the paths that only reflect. Such a path is a straight line from an image of the transmitter to an
// image of the receiver, so the two ends can share its reflections. Each level of tubes is larger than the last, so it
// is always the end with the cheaper level that takes the next.
func (s *search) meetHalfway(ctx context.Context, src *source, rxRoots []tube) error {
	levels := [2][]*tube{appendEach(nil, src.roots), appendEach(nil, rxRoots)}
	s.tryReaching(levels[fromTx])
	var rxHalf []*tube
	for range s.settings.Reflections {
		end := fromTx
		if len(levels[fromTx]) > len(levels[fromRx])*len(src.links) { // the links share the transmitter's
			end = fromRx
		}
		var next []*tube
		for _, t := range levels[end] {
			if err := s.mayContinue(ctx); err != nil {
				return err
			}
			s.grow(t, end, everything)
			next = appendEach(next, t.children)
		}
		if levels[end] = next; end == fromTx {
			s.tryReaching(next)
		} else {
			rxHalf = append(rxHalf, next...)
		}
	}

	images := scene.NewTargets(len(rxHalf), func(i int) (vec, vec) { return rxHalf[i].Camera.ApexM, rxHalf[i].Camera.ApexM })
	for _, t := range levels[fromTx] {
		images.Near(&t.View, everything, func(i int32) bool {
			if t.reaches(rxHalf[i].Camera.ApexM) && rxHalf[i].reaches(t.Camera.ApexM) {
				// The path is solved from one end alone, so that its digits do not depend on how it was found.
				whole := t
				for stop, other := 0, rxHalf[i]; other.parent != nil; stop, other = stop+1, other.parent {
					whole = s.continued(stop, whole, other.Face, false)
				}
				s.tryMirrored(whole)
			}
			return true
		})
	}
	return nil
}

func (s *search) tryReaching(tubes []*tube) {
	for _, t := range tubes {
		if t.reaches(s.antennas[fromRx].frame.OriginM) {
			s.tryMirrored(t)
		}
	}
}

func appendEach(pointers []*tube, tubes []tube) []*tube {
	for i := range tubes {
		pointers = append(pointers, &tubes[i])
	}
	return pointers
}
