package twin

import (
	"math"
	"slices"

	"beamloom/schema"
)

// belief is a Sight with all that the earlier ones of its track add. Own and each neighbour have a velocity.
type belief struct {
	Sight
	inLane     bool
	neighbours []neighbour
}

// neighbour is another vehicle, followed by a Kalman filter of constant velocity. Both horizontal axes share one
// covariance.
type neighbour struct {
	schema.Vehicle
	inLane bool
	// unseen counts the snapshots since the last sighting, and sightings all of those.
	unseen, sightings                              int
	positionVariance, covariance, velocityVariance float64
}

func (n *neighbour) deviationM() float64 { return math.Sqrt(n.positionVariance) }

var (
	// A vehicle that is first seen may differ by this much from the speed that is guessed for it.
	newSpeedErrorMps = 4.0
	// The filter allows for accelerations of this deviation, and for errors that last from one picture to the next.
	accelerationMps2 = 20.0
)

// follow turns the sights of one track, in order, into beliefs.
func (t *Twin) follow(track []Sight) []belief {
	beliefs := make([]belief, len(track))
	for i, sight := range track {
		b := &beliefs[i]
		b.Sight = sight
		// The receiver knows its own heading well, and so knows when it is changing lanes.
		const mostAskewRad = 0.005
		stepM, _, inLane := t.lanes.nearest(&b.Own, mostAskewRad)
		b.Own.CenterM, b.Rx.Pose.PositionM, b.inLane = b.Own.CenterM.Add(stepM), b.Rx.Pose.PositionM.Add(stepM), inLane
		if i > 0 {
			b.Own.VelocityMps = b.Own.CenterM.Sub(beliefs[i-1].Own.CenterM).Scale(1 / t.intervalS)
			b.neighbours = t.carryOver(&beliefs[i-1], b, i == 1)
		}
		for _, box := range sight.Others {
			box.CenterM = box.CenterM.Add(stepM)
			t.sight(b, box)
		}
		b.neighbours = slices.DeleteFunc(b.neighbours, func(n neighbour) bool { return n.unseen > min(t.Memory, 2*n.sightings-2) })
	}
	return beliefs
}

// carryOver predicts the neighbours one interval on. Those of a track's first snapshot get their guessed velocity
// only now, since it follows the receiver's own.
func (t *Twin) carryOver(before, now *belief, second bool) []neighbour {
	neighbours, dt := slices.Clone(before.neighbours), t.intervalS
	for i := range neighbours {
		n := &neighbours[i]
		if second {
			n.VelocityMps = guessVelocity(n, &now.Own)
		}
		n.CenterM, n.unseen = n.CenterM.AddScaled(n.VelocityMps, dt), n.unseen+1
		kick := accelerationMps2 * accelerationMps2 * dt * dt
		n.positionVariance += 2*dt*n.covariance + dt*dt*n.velocityVariance + kick*dt*dt/4
		n.covariance += dt*n.velocityVariance + kick*dt/2
		n.velocityVariance += kick
	}
	return neighbours
}

// guessVelocity is the receiver's own speed, in the direction that the vehicle faces.
func guessVelocity(n *neighbour, own *schema.Vehicle) schema.Vec3 {
	return schema.Pose{YawRad: n.YawRad}.Frame().Forward.Scale(own.VelocityMps.Length())
}

// sight adds a box to the belief, as the nearest neighbour that it can be or as a new one.
func (t *Twin) sight(b *belief, box schema.Vehicle) {
	seen := neighbour{Vehicle: box, sightings: 1, velocityVariance: newSpeedErrorMps * newSpeedErrorMps}
	seen.inLane = t.lanes.place(&seen.Vehicle, b.Own.CenterM)
	seen.CenterM.Z = t.geometry.GroundHeight(seen.CenterM.X, seen.CenterM.Y) + seen.SizeM.Z/2
	seen.positionVariance = math.Pow(t.BoxError*seen.CenterM.Sub(b.Own.CenterM).Length(), 2)
	seen.VelocityMps = guessVelocity(&seen, &b.Own)

	// Two vehicles cannot overlap, so a box whose centre lies in a neighbour's outline is that neighbour.
	var same *neighbour
	leastApart := 1.0
	for i := range b.neighbours {
		n := &b.neighbours[i]
		offsetM := schema.Pose{PositionM: n.CenterM, YawRad: n.YawRad}.Frame().LocalPoint(seen.CenterM)
		reachM := n.SizeM.Add(seen.SizeM).Scale(0.4)
		if apart := max(math.Abs(offsetM.X)/reachM.X, math.Abs(offsetM.Y)/reachM.Y); n.unseen > 0 && apart < leastApart {
			same, leastApart = n, apart
		}
	}
	if same == nil {
		b.neighbours = append(b.neighbours, seen)
		return
	}
	surpriseM, variance := seen.CenterM.Sub(same.CenterM), same.positionVariance+seen.positionVariance
	surpriseM.Z = 0
	positionGain, velocityGain := same.positionVariance/variance, same.covariance/variance
	seen.CenterM = seen.CenterM.AddScaled(surpriseM, positionGain-1)
	seen.VelocityMps = same.VelocityMps.AddScaled(surpriseM, velocityGain)
	seen.positionVariance, seen.covariance = (1-positionGain)*same.positionVariance, (1-positionGain)*same.covariance
	seen.velocityVariance, seen.sightings = same.velocityVariance-velocityGain*same.covariance, same.sightings+1
	if stepM, _, found := t.lanes.nearest(&seen.Vehicle, math.Pi); seen.inLane && found {
		forward := schema.Pose{YawRad: seen.YawRad}.Frame().Forward
		seen.CenterM, seen.VelocityMps = seen.CenterM.Add(stepM), forward.Scale(seen.VelocityMps.Dot(forward))
	}
	*same = seen
}
