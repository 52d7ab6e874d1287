// Package render draws what cameras and LIDARs see of a static scene and the vehicles in it.
//
// Both kinds of sensor rasterise convex polygons, in place of casting their rays one by one, and give the distances
// that a ray cast would. A scene needs no textures: its look is derived from its geometry, its materials' names and
// the road.
package render

import (
	"math"
	"strings"
	"sync"

	"beamloom/internal/scene/body"
	"beamloom/schema"
)

// Stage is a world made ready for sensors. It is safe for concurrent use.
type Stage struct {
	// frame has x along the road, so that sunlight and paving turn with the scenario, and keeps coordinates small.
	frame     schema.Frame
	yawRad    float64
	road      *schema.Road
	place     *schema.Scene
	bodies    body.Catalog
	solids    []solid
	tree      *tree
	plants    []plant
	plantTree *tree
	// scenery is built when a camera first needs it.
	scenery func() *scenery
}

// solid is a piece of the static scene: a triangle, or two that form a convex quadrilateral.
type solid struct {
	polygon
	material     string  // its names, in lower case
	reflectivity float32 // to a LIDAR
	// Solids of one mesh that touch share an object, and those of an object that continue one plane share a face.
	// Each is named by its first solid.
	object, face int
}

// NewStage prepares the world's static scene.
func NewStage(world *schema.World) *Stage {
	s := &Stage{road: world.Road, place: &world.Scene, bodies: body.NewCatalog(world.Scene.Bodies)}
	var originM schema.Vec3
	if road := world.Road; road != nil {
		originM, s.yawRad = road.FromM, math.Atan2(road.ToM.Y-road.FromM.Y, road.ToM.X-road.FromM.X)
	} else if meshes := world.Scene.Meshes; len(meshes) > 0 && len(meshes[0].VerticesM) > 0 {
		originM = meshes[0].VerticesM[0]
	}
	s.frame = schema.Pose{PositionM: originM, YawRad: s.yawRad}.Frame()
	for _, mesh := range world.Scene.Meshes {
		material := world.Scene.Materials[mesh.Material]
		names := material.Name
		for _, layer := range material.Layers {
			names += " " + layer.ITU
		}
		s.addMesh(mesh, strings.ToLower(names))
	}
	s.tree = newTree(len(s.solids), func(i int) box { return s.solids[i].bounds })
	s.addPlants()
	s.scenery = sync.OnceValue(func() *scenery { return newScenery(s) })
	return s
}

// local returns the axes of a world pose in the stage's frame.
func (s *Stage) local(pose schema.Pose) schema.Frame {
	pose.PositionM, pose.YawRad = s.frame.LocalPoint(pose.PositionM), pose.YawRad-s.yawRad
	return pose.Frame()
}

// Renderer draws one snapshot at a time and keeps its buffers between them. Each goroutine needs its own.
type Renderer struct {
	stage   *Stage
	air     *air
	fleet   fleet
	signals []surface // the lit ones
	camera  camera
	lidar   lidar
	warps   map[schema.Camera]*warp
	// These are by sensor.
	backdrops      map[string]*backdrop
	sweptBackdrops map[string]*sweptBackdrop
}

// NewRenderer returns a renderer of the stage, with no vehicles on it.
func (s *Stage) NewRenderer() *Renderer {
	return &Renderer{
		stage: s, air: newAir(s, schema.Weather{}), warps: map[schema.Camera]*warp{},
		backdrops: map[string]*backdrop{}, sweptBackdrops: map[string]*sweptBackdrop{},
	}
}

// SetVehicles replaces the vehicles on the stage.
func (r *Renderer) SetVehicles(vehicles []schema.Vehicle) { r.fleet.place(r.stage, vehicles) }
