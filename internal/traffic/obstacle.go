package traffic

import (
	"math"
	"strings"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// Enclosure names the mesh that surrounds the point, or returns "".
func Enclosure(geometry *scene.Geometry, pointM schema.Vec3) string {
	const skyM = 10_000
	blocker := geometry.Blocker(pointM, pointM.Add(schema.V(0, 0, skyM)), nil)
	if name, inside := strings.CutPrefix(blocker, scene.InsidePrefix); inside {
		return name
	}
	return ""
}

// obstacleAt names the mesh that surrounds the point or lies within this step before or behind it, or returns "".
func obstacleAt(geometry *scene.Geometry, pointM, stepM schema.Vec3) string {
	if name := Enclosure(geometry, pointM); name != "" {
		return name
	}
	return strings.TrimPrefix(geometry.Blocker(pointM.Sub(stepM), pointM.Add(stepM), nil), scene.InsidePrefix)
}

// Overlap is the separating-axis test for two vehicles' footprints.
func Overlap(a, b schema.Vehicle) bool {
	apartM := b.CenterM.Sub(a.CenterM)
	if apartM.Length() > a.SizeM.Length()+b.SizeM.Length() {
		return false
	}
	for _, axisRad := range [...]float64{a.YawRad, a.YawRad + math.Pi/2, b.YawRad, b.YawRad + math.Pi/2} {
		extentM := 0.0
		for _, v := range [...]schema.Vehicle{a, b} {
			sin, cos := math.Sincos(v.YawRad - axisRad)
			extentM += (v.SizeM.X*math.Abs(cos) + v.SizeM.Y*math.Abs(sin)) / 2
		}
		if math.Abs(apartM.Dot(heading(axisRad))) > extentM {
			return false
		}
	}
	return true
}

// Obstacle names the mesh that a vehicle, stood on the ground, drives through, or returns "". Only the middle of the
// vehicle is tested, since SUMO lets the ends of long ones cut corners.
func Obstacle(geometry *scene.Geometry, vehicle schema.Vehicle) string {
	return obstacleAt(geometry, vehicle.CenterM, heading(vehicle.YawRad).Scale(min(1, vehicle.SizeM.X/2)))
}

// LaneObstacle names the first mesh on a straight piece of lane, and its place, among the points that matter.
func LaneObstacle(geometry *scene.Geometry, fromM, toM schema.Vec3, matters func(schema.Vec3) bool) (string, schema.Vec3) {
	const spacingM, heightM = 1.0, 1.0
	steps := math.Ceil(toM.Sub(fromM).Length() / spacingM)
	stepM := toM.Sub(fromM).Scale(1 / steps)
	for step := 0.5; step < steps; step++ {
		if pointM := fromM.AddScaled(stepM, step); matters(pointM) {
			pointM.Z = geometry.GroundHeight(pointM.X, pointM.Y) + heightM
			if obstacle := obstacleAt(geometry, pointM, stepM.Scale(0.51)); obstacle != "" {
				return obstacle, pointM
			}
		}
	}
	return "", schema.Vec3{}
}

// CheckOnRoad refuses an episode in which a vehicle meets an Obstacle.
func CheckOnRoad(snapshots []schema.Snapshot, geometry *scene.Geometry, shiftM schema.Vec3) error {
	for _, snapshot := range snapshots {
		for _, vehicle := range snapshot.Vehicles {
			if obstacle := Obstacle(geometry, vehicle); obstacle != "" {
				return schema.BadInput("the vehicle %s drives through the scene's %q at (%.1f, %.1f), so roads and scene "+
					"do not line up; check %s", vehicle.ID, obstacle, vehicle.CenterM.X, vehicle.CenterM.Y,
					describeShift(shiftM))
			}
		}
	}
	return nil
}

// CheckLanes refuses a road whose lanes run through the scene within a zone.
func (m *Model) CheckLanes(geometry *scene.Geometry) error {
	for _, way := range m.carriageways {
		for lane := range way.lanes {
			fromM, toM := way.point(0, float64(lane)), way.point(way.lengthM, float64(lane))
			if obstacle, atM := LaneObstacle(geometry, fromM, toM, m.cutter.covers); obstacle != "" {
				return schema.BadInput("a lane runs through the scene's %q at (%.1f, %.1f); move road.from and road.to "+
					"onto one of the scene's streets, or give the road fewer lanes", obstacle, atM.X, atM.Y)
			}
		}
	}
	return nil
}
