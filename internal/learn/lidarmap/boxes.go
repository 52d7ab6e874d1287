package lidarmap

import (
	"cmp"
	"math"
	"slices"

	"beamloom/schema"
)

// post stands for the returns over one spot. It is relative to the LIDAR in plan, with x along the road, and its z is
// that of the highest return, over the ground.
type post struct {
	schema.Vec3
	distanceM float64
}

// boxFitter finds the vehicles in a sweep. It takes them to stand straight on the road.
type boxFitter struct {
	*Street
	posts []post
}

// appendBoxes lays a box over the nearest return that none covers yet, until none is left.
func (f *boxFitter) appendBoxes(boxes []schema.Vehicle, sweep *Sweep) []schema.Vehicle {
	const marginM = 0.4
	eye := schema.Pose{PositionM: schema.V(sweep.EyeM.X, sweep.EyeM.Y, f.GroundM), YawRad: f.HeadingRad}.Frame()
	f.findPosts(sweep, &eye)
	for posts := f.posts; len(posts) > 0; {
		lowM, highM := f.gather(posts, sweep.StepRad)
		sizeM := f.kindOf(highM.Sub(lowM))
		middleM := schema.V(hiddenMiddleM(lowM.X, highM.X, sizeM.X), hiddenMiddleM(lowM.Y, highM.Y, sizeM.Y), sizeM.Z/2)
		boxes = append(boxes, schema.Vehicle{CenterM: eye.WorldPoint(middleM), SizeM: sizeM, YawRad: f.HeadingRad})
		posts = slices.DeleteFunc(posts[1:], func(p post) bool {
			return math.Abs(p.X-middleM.X) < sizeM.X/2+marginM && math.Abs(p.Y-middleM.Y) < sizeM.Y/2+marginM
		})
	}
	return boxes
}

// findPosts keeps the returns that may be of a tall vehicle, the nearest first.
func (f *boxFitter) findPosts(sweep *Sweep, eye *schema.Frame) {
	// Receivers may keep to some of the lanes.
	const sameSpotM, besideRoadM, besideWallM, noiseM = 0.25, 7, 0.5, 0.2
	floorM, ceilingM := FloorM(f.SizesM), f.tallestM()[2]+noiseM
	eyeLeftM := f.road().LocalPoint(sweep.EyeM).Y
	own := schema.Pose{PositionM: sweep.Own.CenterM, YawRad: sweep.Own.YawRad}.Frame()
	f.posts = f.posts[:0]
	for _, pointM := range sweep.PointsM {
		p := eye.LocalPoint(pointM)
		if leftM := eyeLeftM + p.Y; p.Z < floorM || leftM < f.RoadM[0]-besideRoadM || leftM > f.RoadM[1]+besideRoadM {
			continue
		}
		last := len(f.posts) - 1
		if last >= 0 && max(math.Abs(f.posts[last].X-p.X), math.Abs(f.posts[last].Y-p.Y)) < sameSpotM {
			f.posts[last].Z = max(f.posts[last].Z, p.Z)
		} else {
			f.posts = append(f.posts, post{p, math.Hypot(p.X, p.Y)})
		}
	}
	f.posts = slices.DeleteFunc(f.posts, func(p post) bool {
		pointM := eye.WorldPoint(p.Vec3)
		return p.Z > ceilingM || outsideM(own.LocalPoint(pointM), sweep.Own.SizeM.Scale(0.5)) < noiseM ||
			slices.ContainsFunc(f.Walls, func(w Wall) bool { return w.near(pointM, besideWallM) })
	})
	slices.SortFunc(f.posts, func(a, b post) int { return cmp.Compare(a.distanceM, b.distanceM) })
}

// gather bounds the posts that belong with the first: those that join it without a gap and fit one vehicle.
func (f *boxFitter) gather(posts []post, stepRad float64) (lowM, highM schema.Vec3) {
	const gapAlongM, gapAcrossM, slackM = 1.2, 0.5, 0.2
	var mostM schema.Vec3
	for _, sizeM := range f.SizesM {
		mostM = mostM.Max(schema.FromArray(sizeM))
	}
	lowM, highM = schema.V(posts[0].X, posts[0].Y, 0), posts[0].Vec3
	for grown := true; grown; {
		grown = false
		for _, p := range posts {
			if p.distanceM > posts[0].distanceM+mostM.X+mostM.Y {
				break
			}
			// The rays graze the side of a distant vehicle, and so land far apart on it.
			apartM := max(gapAlongM, 1.5*stepRad*p.distanceM*p.distanceM/max(math.Abs(p.Y), 1))
			newLowM, newHighM := lowM.Min(p.Vec3), highM.Max(p.Vec3)
			if max(lowM.X-p.X, p.X-highM.X) < apartM && max(lowM.Y-p.Y, p.Y-highM.Y) < gapAcrossM+stepRad*p.distanceM &&
				newHighM.X-newLowM.X < mostM.X+slackM && newHighM.Y-newLowM.Y < mostM.Y+slackM &&
				(newLowM != lowM || newHighM != highM) {
				lowM, highM, grown = newLowM, newHighM, true
			}
		}
	}
	return lowM, highM
}

// kindOf is the lowest kind of vehicle that can hold what was seen.
func (f *boxFitter) kindOf(seenM schema.Vec3) schema.Vec3 {
	for _, sizeM := range f.SizesM {
		if seenM.X < sizeM[0]+0.3 && seenM.Z < sizeM[2]+0.05 {
			return schema.FromArray(sizeM)
		}
	}
	return schema.FromArray(f.tallestM())
}

// hiddenMiddleM places a box on one axis, so that what was not seen of it lies away from the LIDAR.
func hiddenMiddleM(lowM, highM, sizeM float64) float64 {
	switch {
	case lowM > 0:
		return lowM + sizeM/2
	case highM < 0:
		return highM - sizeM/2
	}
	return (lowM + highM) / 2
}
