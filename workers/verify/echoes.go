package verify

import (
	"errors"
	"fmt"
	"math"

	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/dataset/blob"
)

// speedToleranceMps is a tenth of a usual radar's Doppler bin.
const speedToleranceMps = 0.05

// checkEchoes holds each direct echo of a vehicle to that vehicle's box and velocity in the row.
func checkEchoes(s *dataset.Sample, sensor schema.Sensor, frame schema.Frame) error {
	echoes, err := blob.AppendEchoes(nil, s.Readings[sensor.Name].Echoes)
	var ownMps schema.Vec3
	if sensor.Station == "" {
		ownMps = s.Vehicle(s.Receiver).VelocityMps
	}
	for _, echo := range echoes {
		if echo.Target < 0 || echo.Target > len(s.Vehicles) {
			return errors.New("an echo is from a vehicle that the row lacks")
		}
		if echo.Target == 0 || echo.Bounces != 1 {
			continue
		}
		vehicle := s.Vehicles[echo.Target-1]
		towards := frame.WorldDirection(schema.FromAngles(echo.ArrivalAzimuthRad, math.Pi/2-echo.ArrivalElevationRad))
		localM := vehicle.Frame().LocalPoint(frame.OriginM.AddScaled(towards, echo.RangeM))
		outsideM := localM.Max(localM.Scale(-1)).AddScaled(vehicle.SizeM, -0.5).Max(schema.Vec3{}).Length()
		if !(outsideM <= positionToleranceM+angleToleranceRad*echo.RangeM) {
			return fmt.Errorf("it saw %s elsewhere than the radio did", vehicle.ID)
		}
		if !(math.Abs(vehicle.VelocityMps.Sub(ownMps).Dot(towards)-echo.SpeedMps) <= speedToleranceMps) {
			return fmt.Errorf("it saw %s at another speed than the radio did", vehicle.ID)
		}
	}
	return err
}
