// Package scene turns meshes into flat faces and wedges, and answers ray and visibility queries on them.
//
// Nothing here depends on how a surface was triangulated or wound. Geometry's exported methods take world
// coordinates. Everything else, Moment included, is relative to Geometry.OriginM, which keeps numbers small in
// scenes with map coordinates.
package scene

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	designs "beamloom/internal/scene/body"
	"beamloom/internal/scene/convex"
	"beamloom/schema"
)

type vec = schema.Vec3

// FlatM is how far a point may lie from a plane and still be on it. It covers the rounding of float32 meshes that
// are a kilometre across, and is a fiftieth of a wavelength at 60 GHz.
const FlatM = 1e-4

// Plane is the set of points p with Normal·p = OffsetM.
type Plane struct {
	Normal  schema.Vec3
	OffsetM float64
}

// HeightM is the point's signed distance from the plane.
func (p Plane) HeightM(pointM schema.Vec3) float64 { return p.Normal.Dot(pointM) - p.OffsetM }

// Flipped is the same plane with the opposite normal.
func (p Plane) Flipped() Plane { return Plane{p.Normal.Scale(-1), -p.OffsetM} }

// MirrorPoint returns the point's image in the plane.
func (p Plane) MirrorPoint(pointM schema.Vec3) schema.Vec3 {
	return pointM.AddScaled(p.Normal, -2*p.HeightM(pointM))
}

// MirrorDirection returns the direction after a reflection.
func (p Plane) MirrorDirection(direction schema.Vec3) schema.Vec3 {
	return direction.AddScaled(p.Normal, -2*p.Normal.Dot(direction))
}

// coincides reports whether the other plane, on which the point lies, is this one.
func (p Plane) coincides(other Plane, onOtherM vec) bool {
	return math.Abs(p.Normal.Dot(other.Normal)) > 1-1e-8 && math.Abs(p.HeightM(onOtherM)) < 2*FlatM
}

// Face is a connected flat part of one mesh, or one side of a vehicle. Where faces coincide, the lowest number wins.
type Face struct {
	Plane
	// Material indexes the scene's materials. Those of vehicles are numbered after the last.
	Material int32
	Mesh     int32   // on a vehicle, the complement of the vehicle's number
	AreaM2   float32 // 0 on a vehicle
	WidthM   float32 // its area over its diagonal
	IsDetail bool
	// OfBox marks a side of a vehicle that is a box, which rays may graze.
	OfBox bool
	// outward is 1 if only the side that the normal points to is outdoors, -1 if only the other is, and otherwise 0.
	outward int8
	// The face is made of this range of pieces.
	firstPiece, endPiece int32
}

// piece is a convex part of a face. Its corners run counter-clockwise about the face's normal.
type piece struct {
	convex.Loop
	face int32
}

// Geometry is a static scene. It is safe for concurrent use.
type Geometry struct {
	Source  *schema.Scene
	OriginM schema.Vec3
	Bodies  designs.Catalog

	faces  []Face
	pieces []piece
	extent Bounds
	index

	largePieces          func() *index
	wedges, coarseWedges func() *wedgeSet
	spans                sync.Map // what spanM has measured
	shapes               sync.Map // by design
}

// index finds pieces by their place.
type index struct {
	// The few pieces that span much of the scene, such as the ground, stay out of the tree: they would overlap every
	// node, and they hide little.
	backdrop []int32
	tree     tree
}

// New prepares a scene for queries.
func New(source *schema.Scene) *Geometry {
	g := &Geometry{Source: source, Bodies: designs.NewCatalog(source.Bodies), extent: NoBounds()}
	world := NoBounds()
	for _, mesh := range source.Meshes {
		for _, vertexM := range mesh.VerticesM {
			world.Include(vertexM)
		}
	}
	if world.LowM.X <= world.HighM.X {
		const stepM = 64 // a round origin shifts coordinates without rounding them
		centre := world.centre().Scale(1.0 / stepM)
		g.OriginM = schema.V(math.Round(centre.X), math.Round(centre.Y), math.Round(centre.Z)).Scale(stepM)
		g.extent = Bounds{world.LowM.Sub(g.OriginM), world.HighM.Sub(g.OriginM)}
	}
	g.mergeMeshes()
	g.index = *g.indexOf(func(*Face) bool { return true })
	g.largePieces = sync.OnceValue(func() *index { return g.indexOf(func(f *Face) bool { return !f.IsDetail }) })
	g.wedges = sync.OnceValue(func() *wedgeSet { return g.findWedges(nil) })
	g.coarseWedges = sync.OnceValue(func() *wedgeSet { return g.findWedges(g.sharpSides()) })
	return g
}

// indexOf indexes the pieces of some faces.
func (g *Geometry) indexOf(takes func(*Face) bool) *index {
	const mostBackdrops = 6
	items := make([]treeItem, 0, len(g.pieces))
	var large []treeItem
	for i := range g.pieces {
		if !takes(&g.faces[g.pieces[i].face]) {
			continue
		}
		if item := (treeItem{bounds: g.pieces[i].bounds(), id: int32(i)}); item.bounds.halfArea() > g.extent.halfArea()/16 {
			large = append(large, item)
		} else {
			items = append(items, item)
		}
	}
	slices.SortStableFunc(large, func(a, b treeItem) int { return cmp.Compare(b.bounds.halfArea(), a.bounds.halfArea()) })
	kept := min(len(large), mostBackdrops)
	x := &index{tree: buildTree(nil, append(items, large[kept:]...))}
	for _, item := range large[:kept] {
		x.backdrop = append(x.backdrop, item.id)
	}
	return x
}

// eachPiece calls visit for the pieces that may meet the segment, until it returns false.
func (g *Geometry) eachPiece(fromM, toM vec, visit func(id int32) bool) bool {
	for _, id := range g.backdrop {
		if !visit(id) {
			return false
		}
	}
	return g.tree.along(fromM, toM, visit)
}

// onAllCores does the work for each number below count. Each goroutine has a worker of its own.
func onAllCores[Worker any](count int, work func(worker *Worker, number int)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			var worker Worker
			for number := int(taken.Add(1)) - 1; number < count; number = int(taken.Add(1)) - 1 {
				work(&worker, number)
			}
		})
	}
	workers.Wait()
}
