package raymobtime

import (
	"bytes"
	"math"

	"beamloom/schema"
)

// The size of the challenge's LIDAR grid: across the street (x), along it (y) and upwards.
const (
	GridAcross = 20
	GridAlong  = 200
	GridUp     = 10
	GridCells  = GridAcross * GridAlong * GridUp
)

// The values of a voxel besides 0, as the bytes of an int8: 1, -1 and -2.
const (
	Occupied     byte = 1
	StationMark  byte = 0xff
	ReceiverMark byte = 0xfe
)

var gridCornerM, voxelM = schema.V(744, 429, 0), schema.V(1.15, 1.25, 1)

// Voxel is a point's index in the grid. A point outside goes to the nearest voxel, as in the released grids.
func Voxel(pointM schema.Vec3) int {
	at := pointM.Sub(gridCornerM)
	return (nearest(at.X/voxelM.X, GridAcross)*GridAlong+nearest(at.Y/voxelM.Y, GridAlong))*GridUp + nearest(at.Z/voxelM.Z, GridUp)
}

// nearest rounds as NumPy does. It clamps as an integer, which is much quicker than a float's min and max.
func nearest(place float64, count int) int { return min(max(int(math.RoundToEven(place)), 0), count-1) }

// VoxelCenter is the inverse of Voxel.
func VoxelCenter(index int) schema.Vec3 {
	across, along, up := index/GridUp/GridAlong, index/GridUp%GridAlong, index%GridUp
	return gridCornerM.Add(schema.V(float64(across)*voxelM.X, float64(along)*voxelM.Y, float64(up)*voxelM.Z))
}

// FillGrid marks a LIDAR's points, given in its own frame, the station and the receiver in a grid of zeros.
func FillGrid(grid []byte, lidar *schema.Frame, pointsM []schema.Vec3, stationM, receiverM schema.Vec3) {
	const floorM, reachM = 0.2, 100
	// This is Frame.WorldPoint, which would copy the frame for each point.
	originM, forward, left, up := lidar.OriginM, lidar.Forward, lidar.Left, lidar.Up
	for _, localM := range pointsM {
		pointM := originM.Add(forward.Scale(localM.X).AddScaled(left, localM.Y).AddScaled(up, localM.Z))
		if offsetM := pointM.Sub(receiverM); pointM.Z > floorM && offsetM.Dot(offsetM) < reachM*reachM {
			grid[Voxel(pointM)] = Occupied
		}
	}
	grid[Voxel(stationM)], grid[Voxel(receiverM)] = StationMark, ReceiverMark
}

// MarksReceiverAt reports whether the grid's receiver lies in the point's column or one next to it.
func MarksReceiverAt(grid []byte, receiverM schema.Vec3) bool {
	marked, column := bytes.IndexByte(grid, ReceiverMark), Voxel(receiverM)/GridUp
	across, along := marked/GridUp/GridAlong-column/GridAlong, marked/GridUp%GridAlong-column%GridAlong
	return marked >= 0 && across*across <= 1 && along*along <= 1
}

// Flatten sets each of the GridAcross x GridAlong columns, with the position along the street varying slowest, to 1 if
// any voxel is occupied, or to the mark that it holds.
func Flatten(grid []byte, columns []float32) {
	for i, voxel := range grid {
		if voxel == 0 {
			continue
		}
		column := &columns[i/GridUp%GridAlong*GridAcross+i/(GridUp*GridAlong)]
		if *column >= 0 {
			*column = float32(int8(voxel))
		}
	}
}

// Street returns the frame in which a station's zone lies as Raymobtime's street does: the station at StationM's x
// and y, the longer side along y, and the middle towards +x. LocalPoint then gives Raymobtime's coordinates.
func Street(zone schema.Zone) (frame schema.Frame, yawRad float64) {
	forwardM, leftM := zone.ForwardM, zone.LeftM
	yawRad, middleM := zone.Station.YawRad, forwardM[0]+forwardM[1]
	if forwardM[1]-forwardM[0] > leftM[1]-leftM[0] {
		yawRad, middleM = yawRad+math.Pi/2, leftM[0]+leftM[1]
	}
	if middleM < 0 {
		yawRad -= math.Pi
	}
	station := schema.Pose{PositionM: schema.V(zone.Station.PositionM.X, zone.Station.PositionM.Y, 0), YawRad: yawRad}
	return station.Mount(schema.Pose{PositionM: schema.V(-StationM.X, -StationM.Y, 0)}).Frame(), yawRad
}
