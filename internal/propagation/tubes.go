package propagation

import (
	"math"
	"sync"

	"beamloom/internal/scene"
	"beamloom/internal/scene/convex"
)

// tube holds rays from one antenna that have met the same faces. They seem to come from the camera's apex, the
// antenna's image. Its window may hold more than those rays, never fewer, so every path is checked before it is kept.
type tube struct {
	// What offer reads first lies beside the apex and the plane that end the View, since most tubes have left the cache by then.
	scene.View
	// gain is the most power that the faces so far leave to any ray. It is 1 unless one of them is lossy.
	gain                       float64
	lossy, grown               bool
	reflections, transmissions int8
	growing                    sync.Once // where several goroutines share the tube
	broadness                  float32   // the product over its faces
	// aperture is a box round the place where the rays leave the face, and apertureM the least way that they have come.
	aperture  scene.Bounds
	apertureM float64
	rect      convex.Rect
	parent    *tube
	bounce    bounce

	children []tube
	edges    []litEdge
	diffuse  []roughPatch
	// emitted is set in a tube that leaves the antenna.
	emitted strength
}

// windowSlack covers what the polygons' resolution takes from a window over many bounces.
const windowSlack = 16 * convex.Resolution

// reaches reports whether a ray of the tube may pass through the point.
func (t *tube) reaches(pointM vec) bool {
	local := t.Camera.Local(pointM)
	slackM := windowSlack * local.Z
	if math.Abs(2*local.X-(t.rect.Low.U+t.rect.High.U)*local.Z) > (t.rect.High.U-t.rect.Low.U)*local.Z+2*slackM {
		return false
	}
	enter, leave := t.Window.Clip(local, local, slackM)
	return enter <= leave && t.Beyond.HeightM(pointM) >= 0
}

// grower is one goroutine's means of growing tubes.
type grower struct {
	viewer   scene.Viewer
	joiner   joiner
	tooSteep convex.Polygon
	lit      []litEdge
	litAt    numberTable
}

// branches reports whether the settings allow the tube's rays another reflection or transmission.
func (t *Tracer) branches(u *tube) bool {
	return (int(u.reflections) < t.settings.Reflections || int(u.transmissions) < t.settings.Transmissions) && t.allows(u.depth()+1)
}

// allows reports whether a path may have this many interactions in all.
func (t *Tracer) allows(interactions int) bool {
	return t.settings.Interactions == 0 || interactions <= t.settings.Interactions
}

// depth is the number of faces that the tube's rays have met.
func (t *tube) depth() int { return int(t.reflections + t.transmissions) }

func (t *Tracer) scattersAfter(u *tube) bool {
	return t.settings.Scattering && int(u.reflections) <= t.settings.ScatteringReflections && t.allows(u.depth()+1)
}

func (t *Tracer) mirrorsOnly() bool {
	return t.settings.Diffractions == 0 && t.settings.Transmissions == 0
}

// everything is the reach that leaves nothing out.
const everything = math.MaxFloat64

// isContested reports whether other goroutines may read and grow this end's tubes too.
func (s *search) isContested(end int) bool { return end == fromTx && len(s.source.searches) > 1 }

// grow finds what the tube's rays meet next, up to a depth, unless some search already has.
func (s *search) grow(t *tube, end int, reachM float64) {
	if s.isContested(end) {
		t.growing.Do(func() { s.look(t, end, reachM) })
	} else if !t.grown {
		s.look(t, end, reachM)
	}
}

func (s *search) look(t *tube, end int, reachM float64) {
	memory := &s.stores[end]
	scatters := end == fromTx && s.scattersAfter(t)
	sights := s.viewer.Look(s.moment, &t.View, reachM)
	if scatters {
		sights = s.join(sights, noWaste)
		t.diffuse = s.keepRough(t, sights, memory)
	}
	if s.branches(t) {
		if !scatters {
			sights = s.join(sights, usualWaste)
		}
		t.children = s.branch(t, sights, memory)
	}
	if s.settings.Diffractions > 0 && !s.isPastEdges(t) {
		t.edges = s.lightEdges(t, sights, memory)
	}
	t.grown = true
}

// branch makes the tubes that the sights reflect and let through.
func (s *search) branch(t *tube, sights []scene.Patch, memory *store) []tube {
	reflects, transmits := int(t.reflections) < s.settings.Reflections, int(t.transmissions) < s.settings.Transmissions
	room := len(sights)
	if reflects && transmits {
		room *= 2
	}
	children, count := memory.tubes.take(room), 0
	for _, sight := range sights {
		face := s.moment.Face(sight.Face)
		if reflects {
			s.follow(&children[count], t, sight, false)
			count++
		}
		if transmits && s.ceilings[face.Material].transmitted > 0 {
			s.follow(&children[count], t, sight, true)
			count++
		}
	}
	return children[:count]
}

// follow makes t the part of its parent that a face reflects or lets through. The memory has been used before.
func (s *search) follow(t, parent *tube, sight scene.Patch, through bool) {
	face, camera := s.moment.Face(sight.Face), &parent.Camera
	front, ceiling := face.Facing(camera.ApexM), s.ceilings[face.Material]
	front.Footprint(camera, sight.Window, &t.aperture)
	t.Window.Copy(sight.Window)
	t.rect, t.Face = sight.Window.Rect(), sight.Face
	t.parent, t.reflections, t.transmissions = parent, parent.reflections, parent.transmissions
	t.grown, t.growing, t.children, t.edges, t.diffuse = false, sync.Once{}, nil, nil, nil
	t.bounce.set(ceiling, camera, front.Normal, through)
	if through {
		t.Camera, t.Beyond = *camera, front.Flipped()
		t.transmissions++
	} else {
		front.MirrorCamera(camera, &t.Camera)
		t.Beyond = front
		t.reflections++
	}
	t.apertureM = t.aperture.DistanceM(camera.ApexM)
	t.broadness = parent.broadness * s.broadness(face, t.apertureM)
	t.gain, t.lossy = 1, parent.lossy || through || !ceiling.lossless()
	if t.lossy {
		t.gain = t.gainIn(sight.Window)
	}
}
