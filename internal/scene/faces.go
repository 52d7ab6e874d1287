package scene

import (
	"cmp"
	"math"
	"slices"

	"beamloom/internal/scene/convex"
	"beamloom/schema"
)

// mergeMeshes finds every mesh's faces and numbers them in the order of the meshes.
func (g *Geometry) mergeMeshes() {
	mergers := make([]merger, len(g.Source.Meshes))
	onAllCores(len(mergers), func(i int) { mergers[i].merge(&g.Source.Meshes[i], g.OriginM) })
	faces, pieces := 0, 0
	for i := range mergers {
		faces, pieces = faces+len(mergers[i].faces), pieces+len(mergers[i].pieces)
	}
	g.faces, g.pieces = make([]Face, 0, faces), make([]piece, 0, pieces)
	for i := range mergers {
		firstFace, firstPiece := int32(len(g.faces)), int32(len(g.pieces))
		for _, face := range mergers[i].faces {
			face.Material, face.Mesh = int32(g.Source.Meshes[i].Material), int32(i)
			face.firstPiece += firstPiece
			face.endPiece += firstPiece
			g.faces = append(g.faces, face)
		}
		for _, p := range mergers[i].pieces {
			p.face += firstFace
			g.pieces = append(g.pieces, p)
		}
	}
}

// merger joins one mesh's coplanar neighbouring triangles into faces.
type merger struct {
	verticesM []vec
	triangles []triangle
	// The triangles that touch vertex v are touching[firstTouching[v]:firstTouching[v+1]].
	touching, firstTouching []int32

	faces  []Face
	pieces []piece

	points, hull []convex.Point
}

type triangle struct {
	corners [3]int32
	areaM2  vec // along the normal
	taken   bool
}

func (m *merger) merge(mesh *schema.Mesh, originM vec) {
	m.weld(mesh, originM)
	m.indexCorners()
	// The largest triangle gives a face's plane most exactly, so faces grow from large to small.
	seeds := make([]int32, len(m.triangles))
	sizes := make([]float64, len(m.triangles))
	for i, t := range m.triangles {
		seeds[i], sizes[i] = int32(i), t.areaM2.Dot(t.areaM2)
	}
	slices.SortFunc(seeds, func(a, b int32) int {
		if sizes[a] != sizes[b] {
			return cmp.Compare(sizes[b], sizes[a])
		}
		return int(a - b)
	})
	var members []int32
	for _, seed := range seeds {
		if m.triangles[seed].taken {
			continue
		}
		face := Face{firstPiece: int32(len(m.pieces))}
		members, face.Plane = m.grow(seed, members[:0])
		m.addPieces(members, face.Plane)
		face.endPiece = int32(len(m.pieces))
		m.faces = append(m.faces, face)
	}
}

// weld gives equal vertices one number, and drops repeated triangles and those without area.
func (m *merger) weld(mesh *schema.Mesh, originM vec) {
	const perM = 1e6
	numberAt := make(map[[3]int64]int32, len(mesh.VerticesM))
	numbers := make([]int32, len(mesh.VerticesM))
	for i, worldM := range mesh.VerticesM {
		p := worldM.Sub(originM)
		key := [3]int64{int64(math.Round(p.X * perM)), int64(math.Round(p.Y * perM)), int64(math.Round(p.Z * perM))}
		number, known := numberAt[key]
		if !known {
			number = int32(len(m.verticesM))
			numberAt[key] = number
			m.verticesM = append(m.verticesM, p)
		}
		numbers[i] = number
	}
	seen := make(map[[3]int32]struct{}, len(mesh.Triangles))
	m.triangles = make([]triangle, 0, len(mesh.Triangles))
	for _, given := range mesh.Triangles {
		corners := [3]int32{numbers[given[0]], numbers[given[1]], numbers[given[2]]}
		slices.Sort(corners[:])
		a, b, c := m.verticesM[corners[0]], m.verticesM[corners[1]], m.verticesM[corners[2]]
		areaM2 := b.Sub(a).Cross(c.Sub(a)).Scale(0.5)
		if _, repeated := seen[corners]; !repeated && areaM2.Length() > FlatM*FlatM {
			seen[corners] = struct{}{}
			m.triangles = append(m.triangles, triangle{corners: corners, areaM2: areaM2})
		}
	}
}

func (m *merger) indexCorners() {
	m.firstTouching = make([]int32, len(m.verticesM)+1)
	for _, t := range m.triangles {
		for _, v := range t.corners {
			m.firstTouching[v]++
		}
	}
	for v := range m.verticesM {
		m.firstTouching[v+1] += m.firstTouching[v]
	}
	m.touching = make([]int32, 3*len(m.triangles))
	for i, t := range m.triangles {
		for _, v := range t.corners {
			m.firstTouching[v]--
			m.touching[m.firstTouching[v]] = int32(i)
		}
	}
}

// grow collects the triangles that are joined to the seed by edges and lie in its plane, and winds them alike. The
// plane is refitted as the face grows, so that rounding in a small seed does not tip it.
func (m *merger) grow(seed int32, members []int32) ([]int32, Plane) {
	var plane Plane
	var areaM2, momentM3 vec
	var weightM2 float64
	take := func(number int32) {
		t := &m.triangles[number]
		if t.areaM2.Dot(areaM2) < 0 {
			t.areaM2 = t.areaM2.Scale(-1)
			t.corners[0], t.corners[1] = t.corners[1], t.corners[0]
		}
		t.taken = true
		members = append(members, number)
		size := t.areaM2.Length()
		for _, v := range t.corners {
			momentM3 = momentM3.AddScaled(m.verticesM[v], size/3)
		}
		areaM2, weightM2 = areaM2.Add(t.areaM2), weightM2+size
		plane.Normal = areaM2.Unit()
		plane.OffsetM = plane.Normal.Dot(momentM3) / weightM2
	}
	take(seed)
	for next := 0; next < len(members); next++ {
		corners := m.triangles[members[next]].corners
		for i, a := range corners {
			b := corners[(i+1)%3]
			if m.firstTouching[b+1]-m.firstTouching[b] < m.firstTouching[a+1]-m.firstTouching[a] {
				a, b = b, a // the hub of a fan touches thousands
			}
			for _, number := range m.touching[m.firstTouching[a]:m.firstTouching[a+1]] {
				if t := &m.triangles[number]; !t.taken && slices.Contains(t.corners[:], b) && m.liesIn(t, plane) {
					take(number)
				}
			}
		}
	}
	return members, plane
}

func (m *merger) liesIn(t *triangle, plane Plane) bool {
	for _, v := range t.corners {
		if math.Abs(plane.HeightM(m.verticesM[v])) > FlatM {
			return false
		}
	}
	return true
}
