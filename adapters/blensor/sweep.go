package blensor

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"beamloom/adapters"
	"beamloom/adapters/bridge"
	"beamloom/internal/render"
	"beamloom/internal/scene/body"
	"beamloom/schema"
)

type engine struct {
	*bridge.Client
	name    string
	scene   *schema.Scene
	plants  []schema.Mesh
	sensors []schema.Sensor
}

// scanner is a LIDAR with its rays in the frame of a Blender camera: x to the right, y up and z backward.
type scanner struct {
	schema.Lidar
	Directions []float32
}

func open(ctx context.Context, name string, client *bridge.Client, setup adapters.SensorSetup) (adapters.Sensors, error) {
	var scanners []scanner
	for _, sensor := range setup.Sensors {
		rays := sensor.Lidar.Directions()
		for i, ray := range rays {
			rays[i] = schema.V(-ray.Y, ray.Z, -ray.X)
		}
		scanners = append(scanners, scanner{*sensor.Lidar, bridge.Floats(rays, schema.Vec3{})})
	}
	if err := client.Call(ctx, "load", scanners, nil); err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return &engine{client, name, &setup.World.Scene, render.PlantMeshes(setup.World.Scene.Plants), setup.Sensors}, nil
}

func (e *engine) Info() adapters.Info { return adapters.Info{Name: e.name, Version: e.Version} }

// Capture keeps one snapshot ahead, so that Blender need not wait while a request is made or an answer passed on.
func (e *engine) Capture(ctx context.Context, request adapters.SensorRequest) iter.Seq2[schema.SensorFrame, error] {
	return func(yield func(schema.SensorFrame, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var next func() (schema.SensorFrame, error)
		for number := range request.Placements {
			current := next
			if current == nil {
				current = e.begin(ctx, request, number)
			}
			if number+1 < len(request.Placements) {
				next = e.begin(ctx, request, number+1)
			}
			if frame, err := current(); !yield(frame, err) || err != nil {
				return
			}
		}
	}
}

// begin starts a snapshot's sweeps, and returns the function that waits for them.
func (e *engine) begin(ctx context.Context, request adapters.SensorRequest, number int) func() (schema.SensorFrame, error) {
	placements, vehicles := request.Placements[number], request.Episode.Snapshots[number].Vehicles
	frame := schema.SensorFrame{
		Stamp:    schema.Stamp{Episode: request.Episode.Number, Snapshot: number},
		Captures: make([]schema.Capture, len(placements)),
	}
	done := make(chan error, 1)
	go func() {
		err := ctx.Err()
		for i := 0; i < len(placements) && err == nil; i++ {
			frame.Captures[i], err = e.sweep(ctx, frame.Stamp, vehicles, placements[i])
		}
		done <- err
	}()
	return func() (schema.SensorFrame, error) { return frame, <-done }
}

// sweepRequest puts the scanner at Blender's origin, where float32 is finest, and the world around it.
type sweepRequest struct {
	Stamp    schema.Stamp
	Lidar    int
	EulerRad [3]float64
	bridge.Mesh
}

type sweepReply struct {
	Stamp schema.Stamp
	// Backward and Right are the scanner's axes as Blender had them.
	Backward, Right [3]float64
	RangesM         []float32
}

func (e *engine) sweep(ctx context.Context, stamp schema.Stamp, vehicles []schema.Vehicle, placement schema.Placement,
) (capture schema.Capture, err error) {
	pose := placement.Pose
	request := sweepRequest{
		Stamp: stamp, EulerRad: [3]float64{math.Pi/2 - pose.TiltRad, 0, pose.YawRad - math.Pi/2},
		Lidar: slices.IndexFunc(e.sensors, func(s schema.Sensor) bool { return s.Name == placement.Sensor }),
	}
	if request.Lidar < 0 {
		return capture, fmt.Errorf("the sensor %q is not part of the setup", placement.Sensor)
	}
	request.Mesh = e.surroundings(vehicles, placement, e.sensors[request.Lidar].Lidar.RangeM)
	var reply sweepReply
	if err := e.Call(ctx, "sweep", request, &reply); err != nil {
		return capture, err
	}
	if reply.Stamp != stamp {
		return capture, fmt.Errorf("the sweep of %+v came when that of %+v was due", reply.Stamp, stamp)
	}
	yawRad := math.Atan2(reply.Right[0], -reply.Right[1])
	levelPart := -reply.Backward[0]*math.Cos(yawRad) - reply.Backward[1]*math.Sin(yawRad)
	placement.Pose.YawRad, placement.Pose.TiltRad = yawRad, math.Atan2(reply.Backward[2], levelPart)
	return schema.Capture{Placement: placement, RangesM: reply.RangesM}, nil
}

// surroundings gathers the triangles that the scanner may reach, which leaves out its carrier.
func (e *engine) surroundings(vehicles []schema.Vehicle, placement schema.Placement, rangeM float64) (near bridge.Mesh) {
	atM, bodies := placement.Pose.PositionM, body.NewCatalog(e.scene.Bodies)
	for _, mesh := range slices.Concat(e.scene.Meshes, e.plants) {
		near.Add(within(mesh, atM, rangeM), atM)
	}
	for _, vehicle := range vehicles {
		if vehicle.ID == placement.Carrier || vehicle.CenterM.Sub(atM).Length() > rangeM+vehicle.SizeM.Length() {
			continue
		}
		mesh, frame := bodies.ShapeOf(vehicle).Mesh(), vehicle.Frame()
		for i, vertexM := range mesh.VerticesM {
			mesh.VerticesM[i] = frame.WorldPoint(vertexM)
		}
		near.Add(mesh, atM)
	}
	return near
}

// within keeps the triangles whose bounds reach into a sphere.
func within(mesh schema.Mesh, centreM schema.Vec3, radiusM float64) (kept schema.Mesh) {
	for _, t := range mesh.Triangles {
		a, b, c := mesh.VerticesM[t[0]], mesh.VerticesM[t[1]], mesh.VerticesM[t[2]]
		if nearestM := centreM.Max(a.Min(b).Min(c)).Min(a.Max(b).Max(c)); nearestM.Sub(centreM).Length() <= radiusM {
			first := int32(len(kept.VerticesM))
			kept.VerticesM = append(kept.VerticesM, a, b, c)
			kept.Triangles = append(kept.Triangles, [3]int32{first, first + 1, first + 2})
		}
	}
	return kept
}
