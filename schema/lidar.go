package schema

import "math"

// hdl64e2ElevationsDeg is the Velodyne HDL-64E S2 as BlenSor models it, in laser order.
var hdl64e2ElevationsDeg = [64]float64{
	-7.114, -6.826, 0.333, 0.661, -6.491, -6.097, -8.528, -8.161,
	-5.843, -5.471, -7.851, -7.529, -3.049, -2.769, -5.053, -4.798,
	-2.383, -2.114, -4.437, -4.076, -1.728, -1.447, -3.784, -3.423,
	1.024, 1.340, -0.990, -0.698, 1.691, 1.972, -0.346, -0.042,
	-22.617, -22.217, -11.352, -10.776, -21.744, -21.196, -24.893, -24.264,
	-20.665, -20.016, -23.746, -23.065, -16.414, -16.014, -19.424, -19.101,
	-15.494, -15.014, -18.650, -18.154, -14.466, -13.828, -17.592, -16.994,
	-10.335, -9.835, -13.230, -12.896, -9.380, -8.889, -12.372, -11.969,
}

// HDL64E2 returns BlenSor's default scanner: 64 lasers at 2,083 azimuths, with a range of 120 m.
func HDL64E2() Lidar {
	lidar := Lidar{AzimuthSteps: 2083, AzimuthStepRad: Radians(0.1728), RangeM: 120}
	for _, elevationDeg := range hdl64e2ElevationsDeg {
		lidar.ElevationsRad = append(lidar.ElevationsRad, Radians(elevationDeg))
	}
	return lidar
}

// LidarModel returns a scanner by its name in a scenario, as it turns ten times a second. Any other name gives HDL64E2.
func LidarModel(name string) Lidar {
	switch name {
	case "vlp16":
		return evenLidar(16, -15, 15, 1800)
	case "hdl32e":
		return evenLidar(32, -30.67, 10.67, 2170)
	case "os1_128":
		// The data sheet says 45 degrees, but the calibrations of real units span 42.4 to 42.8.
		return evenLidar(128, -21.3, 21.3, 1024)
	}
	return HDL64E2()
}

func evenLidar(lasers int, lowestDeg, highestDeg float64, steps int) Lidar {
	lidar := Lidar{AzimuthSteps: steps, AzimuthStepRad: 2 * math.Pi / float64(steps), RangeM: 120}
	for laser := range lasers {
		lidar.ElevationsRad = append(lidar.ElevationsRad, Radians(lowestDeg+(highestDeg-lowestDeg)*float64(laser)/float64(lasers-1)))
	}
	return lidar
}

// Rays is the number of rays in a sweep.
func (l Lidar) Rays() int { return l.AzimuthSteps * len(l.ElevationsRad) }

// Directions returns every ray's unit vector in the scanner's frame, by ray number.
func (l Lidar) Directions() []Vec3 {
	directions := make([]Vec3, 0, l.Rays())
	for step := range l.AzimuthSteps {
		for _, elevationRad := range l.ElevationsRad {
			directions = append(directions, FromAngles(float64(step)*l.AzimuthStepRad, math.Pi/2-elevationRad))
		}
	}
	return directions
}
