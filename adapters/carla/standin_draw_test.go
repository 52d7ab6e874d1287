package carla_test

import (
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"beamloom/schema"
)

type vec = schema.Vec3

// transform follows Unreal's rotator.
type transform struct {
	location         vec
	pitch, yaw, roll float64 // degrees
}

func readTransform(wire any) transform {
	at, turn := wire.(list)[0].(list), wire.(list)[1].(list)
	return transform{schema.V(number(at[0]), number(at[1]), number(at[2])), number(turn[0]), number(turn[1]), number(turn[2])}
}

func floats(x, y, z float64) [3]float32 { return [3]float32{float32(x), float32(y), float32(z)} }

func (t transform) wire() [2][3]float32 {
	return [2][3]float32{floats(t.location.X, t.location.Y, t.location.Z), floats(t.pitch, t.yaw, t.roll)}
}

// axes has the right-pointing axis in Left.
func (t transform) axes() schema.Frame {
	sp, cp := math.Sincos(schema.Radians(t.pitch))
	sy, cy := math.Sincos(schema.Radians(t.yaw))
	sr, cr := math.Sincos(schema.Radians(t.roll))
	return schema.Frame{
		OriginM: t.location, Forward: schema.V(cp*cy, cp*sy, sp),
		Left: schema.V(cy*sp*sr-sy*cr, sy*sp*sr+cy*cr, -cp*sr), Up: schema.V(-cy*sp*cr-sy*sr, -sy*sp*cr+cy*sr, cp*cr),
	}
}

type box struct {
	transform
	extent    vec
	class, id int
}

func (b box) wire() list {
	return list{b.transform.wire()[0], floats(b.extent.X, b.extent.Y, b.extent.Z), b.transform.wire()[1], 0}
}

// body is an actor.
type body struct {
	transform
	before      transform
	description list
	attributes  map[string]float64
	bounds      box
	falls       bool
	phaseDeg    float32 // where a LIDAR's last sweep ended
}

var sizes = map[string]vec{
	"vehicle.audi.a2": {X: 3.705, Y: 1.789, Z: 1.549}, "vehicle.carlamotors.carlacola": {X: 5.204, Y: 2.627, Z: 2.467},
	"vehicle.mitsubishi.fusorosa": {X: 10.273, Y: 3.944, Z: 4.253},
	"vehicle.test.car":            {X: 4, Y: 1.8, Z: 1.5}, "vehicle.test.bus": {X: 11, Y: 3, Z: 3.3},
	"walker.pedestrian.0001": {X: 0.375, Y: 0.375, Z: 1.86},
}

func definitions() (all list) {
	const integer, float, text, colour = 2, 3, 4, 5
	attribute := func(id string, kind int, value string) list { return list{id, kind, value, list{value}, true, false} }
	define := func(id string, attributes ...any) { all = append(all, list{len(all) + 1, id, "", attributes}) }
	for _, id := range slices.Sorted(maps.Keys(sizes)) {
		define(id, list{"color", colour, "1,2,3", list{"1,2,3", "9,9,9"}, true, false})
	}
	optics := list{attribute("image_size_x", integer, "800"), attribute("image_size_y", integer, "600"), attribute("fov", float, "90")}
	define("sensor.camera.depth", optics...)
	define("sensor.camera.instance_segmentation", optics...)
	define("sensor.camera.rgb",
		append(optics, attribute("motion_blur_intensity", float, "0.45"), attribute("exposure_mode", text, "histogram"),
			attribute("shutter_speed", float, "200.0"), attribute("iso", float, "100.0"), attribute("fstop", float, "1.4"))...)
	define("sensor.lidar.ray_cast_semantic", attribute("channels", integer, "32"), attribute("range", float, "10"),
		attribute("points_per_second", integer, "56000"), attribute("rotation_frequency", float, "10"),
		attribute("upper_fov", float, "10"), attribute("lower_fov", float, "-30"), attribute("horizontal_fov", float, "360"))
	return all
}

func newBody(description list, at transform) *body {
	b := &body{transform: at, description: description, attributes: map[string]float64{}}
	for _, attribute := range description[2].(list) {
		b.attributes[attribute.(list)[0].(string)] = number(attribute.(list)[2])
	}
	b.falls, b.bounds.extent = !b.isSensor(), sizes[b.blueprint()].Scale(0.5)
	b.bounds.location = schema.V(0.4, 0.1, b.bounds.extent.Z) // an actor's origin is not the middle of its box
	return b
}

func (b *body) blueprint() string { return b.description[1].(string) }

func (b *body) isSensor() bool { return strings.HasPrefix(b.blueprint(), "sensor.") }

func pack(values ...any) (packed []byte) {
	for _, v := range values {
		packed, _ = binary.Append(packed, binary.LittleEndian, v)
	}
	return packed
}

func (s *standIn) stepS() float64 {
	if fixed := s.settings[2].(list); fixed[0].(bool) {
		return number(fixed[1])
	}
	return 0.02
}

func (s *standIn) publish(stream int, kind uint64, at transform, content []byte) {
	message := pack(uint32(48+len(content)), kind, s.frame, float64(s.frame)*s.stepS(), at.wire(), content)
	for _, to := range s.subscribers[stream] {
		send := func() {
			to.Lock()
			defer to.Unlock()
			_, _ = to.Write(message) // the client may have left
		}
		if stream != stateStream && s.faults.shuffle {
			time.AfterFunc(rand.N(60*time.Millisecond), send)
		} else {
			send()
		}
	}
}

func (s *standIn) publishState() {
	const worldState, active = 17, 1
	content := pack(s.episode, 0.0, float32(s.stepS()), [4]uint32{})
	for id, actor := range s.actors {
		content = append(content, pack(uint32(id), uint8(active), actor.wire(), [36 + 54]byte{})...)
	}
	s.publish(stateStream, worldState, transform{}, content)
}

// solid is a box with its axes worked out.
type solid struct {
	box
	frame schema.Frame
}

// advance publishes the world's state and then runs the sensors, as a server does.
func (s *standIn) advance() {
	const pedestrian, car = 12, 14
	s.frame++
	var solids []solid
	for _, b := range s.buildings {
		b.id = s.lastID // scenery's ids may equal those of actors
		solids = append(solids, solid{b, b.axes()})
	}
	for id, actor := range s.actors {
		if actor.falls {
			actor.location.Z -= 0.02
		}
		if frame := actor.axes(); !actor.isSensor() {
			frame.OriginM = frame.WorldPoint(actor.bounds.location.Add(vec{Y: s.faults.bodyShiftM}))
			class := car
			if strings.HasPrefix(actor.blueprint(), "walker.") {
				class = pedestrian
			}
			solids = append(solids, solid{box{extent: actor.bounds.extent, class: class, id: id}, frame})
		}
	}
	s.publishState()
	busy := len(solids) > len(s.buildings)
	for id, actor := range s.actors {
		if len(s.subscribers[id]) == 0 || busy && spend(&s.faults.drops) {
			continue
		}
		at := actor.transform
		if busy && at != actor.before && spend(&s.faults.stale) {
			at = actor.before
		}
		draw := func(solids []solid) (uint64, []byte) { return actor.photograph(solids, s.faults.depthError) }
		if strings.Contains(actor.blueprint(), "lidar") {
			draw = func(solids []solid) (uint64, []byte) {
				return actor.sweep(slices.DeleteFunc(slices.Clone(solids), func(b solid) bool { return b.class == s.faults.ghostClass }), s.stepS())
			}
		}
		kind, content := draw(solids)
		if busy && spend(&s.faults.short) {
			content = content[:len(content)-8]
		}
		s.publish(id, kind, at, content)
	}
}

// cast returns the distance, in lengths of the direction, to the ground or the nearest solid.
func cast(solids []solid, origin, direction vec) (distance float64, class, id int) {
	const road, sky = 1, 11
	distance, class = math.Inf(1), sky
	if direction.Z < 0 {
		distance, class = -origin.Z/direction.Z, road
	}
	for i := range solids {
		b := &solids[i]
		start, rate := b.frame.LocalPoint(origin).Array(), b.frame.LocalDirection(direction).Array()
		enter, leave := 0.0, distance
		for axis, half := range b.extent.Array() {
			one, other := (-half-start[axis])/rate[axis], (half-start[axis])/rate[axis]
			if one > other {
				one, other = other, one
			}
			enter, leave = max(enter, one), min(leave, other)
			if enter >= leave {
				break
			}
		}
		if enter < leave {
			distance, class, id = enter, b.class, b.id
		}
	}
	return distance, class, id
}

func (b *body) photograph(solids []solid, depthError float64) (kind uint64, content []byte) {
	const depth, colour, instance = 1, 13, 15
	kind = map[string]uint64{"depth": depth, "rgb": colour, "instance_segmentation": instance}[b.blueprint()[len("sensor.camera."):]]
	width, height, fov := b.attributes["image_size_x"], b.attributes["image_size_y"], b.attributes["fov"]
	focal, frame := width/2/math.Tan(schema.Radians(fov)/2), b.axes()
	// The town is lit for an exposure value of 12.
	light := 4096 * b.attributes["iso"] / 100 / (b.attributes["shutter_speed"] * b.attributes["fstop"] * b.attributes["fstop"])
	expose := func(value int) int { return int(min(255, math.Round(light*float64(value)))) }
	content = pack(uint32(width), uint32(height), float32(fov))
	for row := 0.5; row < height; row++ {
		for column := 0.5; column < width; column++ {
			distance, class, id := cast(solids, b.location, frame.WorldDirection(schema.V(1, (column-width/2)/focal, (height/2-row)/focal)))
			red, green, blue := expose(10*class), expose(100), expose(200)
			if code := int(min((1+depthError)*distance/1000, 1) * (1<<24 - 1)); kind == depth {
				red, green, blue = code, code>>8, code>>16
			} else if kind == instance {
				red, green, blue = class, id, id>>8
			}
			content = append(content, byte(blue), byte(green), byte(red), 255)
		}
	}
	return kind, content
}

// sweep turns as far as the frequency takes it in one step, with a server's float32 arithmetic.
func (b *body) sweep(solids []solid, stepS float64) (kind uint64, content []byte) {
	const semanticLidar = 10
	a, frame := b.attributes, b.axes()
	field, channels := float32(a["horizontal_fov"]), int(a["channels"])
	turned, rays := float32(a["rotation_frequency"])*field*float32(stepS), math.Round(a["points_per_second"]*stepS/a["channels"])
	wrap := func(deg float32) float32 { return float32(math.Mod(float64(deg), float64(field))) }
	counts, points := make([]uint32, channels), []float32{}
	for channel := range channels {
		elevation := a["upper_fov"] - float64(channel)*(a["upper_fov"]-a["lower_fov"])/float64(max(channels-1, 1))
		for ray := range int(rays) {
			yaw := wrap(b.phaseDeg+turned/float32(rays)*float32(ray)) - field/2
			local := schema.FromAngles(schema.Radians(float64(yaw)), schema.Radians(90-elevation))
			if distance, _, _ := cast(solids, b.location, frame.WorldDirection(local)); distance <= a["range"] {
				counts[channel]++
				points = append(points, float32(local.X*distance), float32(local.Y*distance), float32(local.Z*distance), 0, 0, 0)
			}
		}
	}
	b.phaseDeg = wrap(b.phaseDeg + turned)
	return semanticLidar, pack(float32(schema.Radians(float64(b.phaseDeg))), uint32(channels), counts, points)
}
