package carla

import (
	"fmt"
	"maps"
	"math"

	"beamloom/schema"
)

const (
	// A pixel's bytes.
	blue, green, red, pixelBytes = 0, 1, 2, 4
	// farM is the depth of the sky.
	farM = 1000
	// The classes from pedestrian to bicycle, with rider, car, truck and bus between them.
	firstVehicleClass, lastVehicleClass = 12, 19
)

// cameraOrders asks for colour, instances and perhaps depth. Instances are always needed, for the boxes.
func cameraOrders(camera schema.Camera, exposureEV float64) []order {
	optics := map[string]string{
		"image_size_x": fmt.Sprint(camera.Width), "image_size_y": fmt.Sprint(camera.Height),
		"fov": fmt.Sprint(schema.Degrees(camera.FieldOfViewRad)),
	}
	// Blur and automatic exposure would carry one view into the next. At ISO 100, 2^EV is the f-number squared over the
	// time, and CARLA's shutter speed is one over the time.
	const fNumber = 1.4
	still := map[string]string{
		"motion_blur_intensity": "0", "exposure_mode": "manual", "iso": "100", "fstop": fmt.Sprint(fNumber),
		"shutter_speed": fmt.Sprintf("%.1f", math.Exp2(exposureEV)/(fNumber*fNumber)),
	}
	maps.Copy(still, optics)
	orders := []order{
		{Blueprint: "sensor.camera.rgb", Attributes: still}, {Blueprint: "sensor.camera.instance_segmentation", Attributes: optics},
	}
	if camera.Depth {
		orders = append(orders, order{Blueprint: "sensor.camera.depth", Attributes: optics})
	}
	return orders
}

// develop turns the images of cameraOrders into a picture.
func develop(camera schema.Camera, images [][]uint8, pose schema.Pose, vehicles []schema.Vehicle, numbers map[uint16]uint16,
) (*schema.Picture, error) {
	pixels := camera.Width * camera.Height
	for _, image := range images {
		if len(image) != pixelBytes*pixels { // which the client does not check
			return nil, fmt.Errorf("an image has %d bytes, not %d", len(image), pixelBytes*pixels)
		}
	}
	picture := &schema.Picture{Width: camera.Width, Height: camera.Height, RGB: make([]uint8, 0, 3*pixels)}
	mask, counts := make([]uint16, pixels), make([]int, 1+len(vehicles))
	for i := range pixels {
		colour, instance := images[0][pixelBytes*i:], images[1][pixelBytes*i:]
		picture.RGB = append(picture.RGB, colour[red], colour[green], colour[blue])
		if class := instance[red]; class >= firstVehicleClass && class <= lastVehicleClass { // scenery's ids may equal theirs
			mask[i] = numbers[uint16(instance[green])|uint16(instance[blue])<<8]
			counts[mask[i]]++
		}
	}
	if camera.Mask {
		picture.Mask = mask
	}
	if camera.Depth {
		picture.DepthM = depths(images[2])
	}
	frame := pose.Frame()
	for i, v := range vehicles {
		if counts[1+i] > 0 {
			picture.Boxes = append(picture.Boxes, schema.Box{
				ID: v.ID, Type: v.Type, CenterM: frame.LocalPoint(v.CenterM), SizeM: v.SizeM,
				YawRad: math.Remainder(v.YawRad-pose.YawRad, 2*math.Pi), VisiblePixels: counts[1+i],
			})
		}
	}
	return picture, nil
}

func depths(image []uint8) []float32 {
	depthsM := make([]float32, len(image)/pixelBytes)
	for i := range depthsM {
		pixel := image[pixelBytes*i:]
		depthM := farM * float64(uint32(pixel[red])|uint32(pixel[green])<<8|uint32(pixel[blue])<<16) / (1<<24 - 1)
		if depthM < farM-1 {
			depthsM[i] = float32(depthM)
		}
	}
	return depthsM
}
