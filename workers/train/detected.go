package train

import (
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// ownDetections is asked for like a sample column, and fills in the sample's detections from our own detector.
const ownDetections = "own detections"

// AppendDetected places a sample's detections in the world, as a model gets them. The antenna's pose is on the roof.
func AppendDetected(
	vehicles []schema.Vehicle, sensors []schema.Sensor, onRoof schema.Pose, sample *dataset.Sample,
) []schema.Vehicle {
	antenna := schema.Pose{PositionM: sample.RxPositionM, YawRad: sample.RxYawRad - onRoof.YawRad}
	roof := antenna.Mount(schema.Pose{PositionM: onRoof.PositionM.Scale(-1)})
	for _, found := range sample.Detections() {
		camera := roof.Mount(sensors[found.Sensor].Mounting)
		vehicles = append(vehicles, schema.Vehicle{
			CenterM: camera.Frame().WorldPoint(found.CenterM), SizeM: found.SizeM, YawRad: camera.YawRad + found.YawRad,
		})
	}
	return vehicles
}
