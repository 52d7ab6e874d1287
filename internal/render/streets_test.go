package render

import (
	"math"
	"testing"

	"beamloom/schema"
)

func TestAMapsStreetsArePaintedWhereTheirLanesAre(t *testing.T) {
	world := &schema.World{Scene: schema.Scene{
		Materials: []schema.Material{{Name: "concrete"}},
		Meshes: []schema.Mesh{{
			VerticesM: []schema.Vec3{{X: -99, Y: -99}, {X: 99, Y: -99}, {X: 99, Y: 99}, {X: -99, Y: 99}},
			Triangles: [][3]int32{{0, 1, 2}, {0, 2, 3}},
		}},
		Streets: []schema.Street{
			{LineM: []schema.Vec3{{X: -40}, {}, {X: 20}, {X: 40, Y: 20}}, LaneWidthM: 3, ForwardLanes: 2, BackwardLanes: 1},
			{LineM: []schema.Vec3{{}, {Y: 40}}, LaneWidthM: 3, ForwardLanes: 1},
		},
	}}
	optics := schema.Camera{Width: 1000, Height: 1000, FieldOfViewRad: math.Pi / 2, Depth: true}
	above := schema.Pose{PositionM: schema.V(0, 0, 50), TiltRad: math.Pi / 2}
	var picture schema.Picture
	NewStage(world).NewRenderer().Photograph(optics, schema.Placement{Pose: above}, &picture)
	for pointM, asphalt := range map[schema.Vec3]bool{
		{X: -20, Y: -4.5}: true, {X: -20, Y: -7}: false, {X: -20, Y: 1.5}: true, {X: -20, Y: 4}: false, // two lanes and one
		{X: -0.8, Y: 20}: true, {X: 0.8, Y: 20}: true, {X: 2.5, Y: 20}: false, // a one-way street is centred
		{Y: 3.15}:          true, // no kerb runs across the junction
		{X: 21.7, Y: -4.2}: true, // the outside of the bend has no gap
	} {
		column, row := optics.Project(above.Frame().LocalPoint(pointM))
		pixel := int(row)*optics.Width + int(column)
		if red := picture.RGB[3*pixel]; (red < 130) != asphalt {
			t.Errorf("at %v the ground has the red %d, but asphalt should be %v", pointM, red, asphalt)
		}
		if math.Abs(float64(picture.DepthM[pixel])-50) > 0.002 {
			t.Errorf("at %v the depth is %v", pointM, picture.DepthM[pixel])
		}
	}
}
