package propagation

import (
	"beamloom/internal/scene"
	"beamloom/internal/scene/convex"
)

// A window may be this much larger than the patches that it joins. More would follow too many rays that are in fact
// hidden. Scattering sums over the windows themselves, so it can have no waste.
const usualWaste, noWaste = 1.5, 1.0001

// joiner holds the memory of join.
type joiner struct {
	// latest maps a face to its last patch so far, and later leads from each patch to its face's next, or is 0.
	latest        numberTable
	firsts, later []int32
	windows       []*convex.Polygon
	hulls         slab[convex.Polygon]
	joined        []scene.Patch
}

// join covers each face's patches with few windows. The viewer's cuts would otherwise add up from bounce to bounce. The
// result is valid until the next call.
func (s *search) join(patches []scene.Patch, waste float64) []scene.Patch {
	if len(patches) < 2 {
		return patches
	}
	j := &s.joiner
	j.latest.clear(s.moment.FaceCount())
	j.firsts, j.later = j.firsts[:0], j.later[:0]
	for i, patch := range patches {
		if before := j.latest.get(patch.Face); before >= 0 {
			j.later[before] = int32(i)
		} else {
			j.firsts = append(j.firsts, int32(i))
		}
		j.later = append(j.later, 0)
		j.latest.set(patch.Face, int32(i))
	}
	j.joined = j.joined[:0]
	j.hulls.reset()
	for _, first := range j.firsts {
		j.windows = append(j.windows[:0], patches[first].Window)
		for i := j.later[first]; i != 0; i = j.later[i] {
			j.windows = append(j.windows, patches[i].Window)
		}
		j.joinFace(patches[first].Face, j.windows, waste)
	}
	return j.joined
}

// joinFace joins the windows, or failing that each half of them.
func (j *joiner) joinFace(face int32, windows []*convex.Polygon, waste float64) {
	hull := windows[0]
	if len(windows) > 1 {
		hull = &j.hulls.take(1)[0]
		hull.Copy(windows[0])
		area, joins := windows[0].Area(), true
		for _, window := range windows[1:] {
			area, joins = area+window.Area(), joins && hull.Include(window)
		}
		if !joins || hull.Area() > waste*area {
			j.joinFace(face, windows[:len(windows)/2], waste)
			j.joinFace(face, windows[len(windows)/2:], waste)
			return
		}
	}
	j.joined = append(j.joined, scene.Patch{Face: face, Window: hull})
}
