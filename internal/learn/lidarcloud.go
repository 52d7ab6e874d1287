package learn

import (
	"beamloom/internal/learn/lidarmap"
	"beamloom/schema"
)

// PlaceCloud takes the observation's cloud from the frame of a LIDAR on the receiver to the site's. The receiver knows
// its height over the ground, so it drops the ground before the error in its position moves the rest.
func (s *Site) PlaceCloud(o *Observation, receiver schema.Vehicle, lidar *schema.Sensor, errorM schema.Vec3) {
	own := s.place(receiver)
	o.placeCloud(own, lidar, own.Roof().Mount(lidar.Mounting).Frame(), errorM)
	o.sweep.Own.CenterM = own.CenterM.Add(errorM)
}

// PlaceStationsCloud is PlaceCloud for a LIDAR that stands at this pose in the world. The error moves only the receiver.
func (s *Site) PlaceStationsCloud(o *Observation, receiver schema.Vehicle, lidar *schema.Sensor, pose schema.Pose, errorM schema.Vec3) {
	own := s.place(receiver)
	o.placeCloud(own, lidar, s.LocalPose(pose).Frame(), schema.Vec3{})
	o.sweep.Own.CenterM = own.CenterM.Add(errorM)
}

// LocalPose expresses a pose of the world in the site's frame.
func (s *Site) LocalPose(pose schema.Pose) schema.Pose {
	return schema.Pose{PositionM: s.frame().LocalPoint(pose.PositionM), YawRad: pose.YawRad - s.YawRad, TiltRad: pose.TiltRad}
}

func (s *Site) place(v schema.Vehicle) schema.Vehicle {
	return schema.Vehicle{CenterM: s.frame().LocalPoint(v.CenterM), SizeM: v.SizeM, YawRad: v.YawRad - s.YawRad, MountM: v.MountM}
}

func (o *Observation) placeCloud(own schema.Vehicle, lidar *schema.Sensor, eye schema.Frame, errorM schema.Vec3) {
	pointsM := o.CloudM
	o.CloudM, o.GroundM = o.CloudM[:0], own.CenterM.Z-own.SizeM.Z/2
	for _, p := range pointsM {
		pointM := eye.OriginM.AddScaled(eye.Forward, p.X).AddScaled(eye.Left, p.Y).AddScaled(eye.Up, p.Z)
		if pointM.Z >= o.GroundM+CloudFloorM {
			o.CloudM = append(o.CloudM, pointM.Add(errorM))
		}
	}
	o.sweep = lidarmap.Sweep{Own: own, EyeM: eye.OriginM.Add(errorM), StepRad: lidar.Lidar.AzimuthStepRad}
}

// Sweep is the cloud, with where it was seen from.
func (o *Observation) Sweep() *lidarmap.Sweep {
	o.sweep.PointsM = o.CloudM
	return &o.sweep
}
