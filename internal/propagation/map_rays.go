package propagation

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"beamloom/schema"
)

// Rays serve only to find ways. They leave the edges that the tubes light, and the transmitter if the tubes have left
// something out. Where one passes through a cell, and might matter there, its way is solved exactly and spread. So too few
// rays can only miss a path.
//
// Most rays land on roofs, and the few that pass a gap into deep shadow have neighbours that find more. So in each round
// many rays vary one whose way has lately added much. Probes then search from the other side (map_probes.go).
const (
	raysInBatch = 512
	// A round has so many batches and probes for each usualAreaM2 of the map. There are usualRounds at an effort of 1.
	batchesInRound, probesInRound = 32, 200
	usualAreaM2, usualRounds      = 400 * 400, 56
	// The search ends once doubling the rounds has raised the cells by less than settledDB on average.
	settledDB = 0.03
	// leastSightedShare is the part of a cell's power so far that a ray's bound must reach.
	leastSightedShare = 0.1
	// variedShare of the rays vary a find, and forgottenShare of the finds are dropped after each round.
	variedShare, forgottenShare = 0.6, 0.15
)

// addLaunched adds the paths that the tubes have not drawn.
func (m *mapper) addLaunched(ctx context.Context, fromTransmitter bool) error {
	if len(m.emitters) == 0 && !fromTransmitter {
		return nil
	}
	if err := m.beginLights(ctx); err != nil {
		return err
	}
	const mostAreas = 16
	areas := max(1, min(float64(m.cells.Cells())*m.cells.CellM*m.cells.CellM/usualAreaM2, mostAreas))
	rounds := max(1, int(m.Effort*usualRounds))
	before, random := make([]float64, len(m.Gains)), schema.Random(0, "map")
	for round := 1; round <= rounds; round++ {
		if err := m.launchBatches(ctx, int(areas*batchesInRound), fromTransmitter, random.Uint64()); err != nil {
			return err
		}
		if err := m.probe(ctx, int(areas*probesInRound), random.Uint64()); err != nil {
			return err
		}
		if hasDoubled := round&(round-1) == 0; hasDoubled {
			if round > 2 && m.meanRiseDB(before) < settledDB/m.Effort {
				break
			}
			copy(before, m.Gains)
		}
		m.Progress.Report(round, rounds)
	}
	m.Progress.Report(rounds, rounds)
	return nil
}

func (m *mapper) meanRiseDB(before []float64) float64 {
	const mostDB = 3 // of one cell, which may have had nothing
	sumDB, reached := 0.0, 1
	for cell := range before {
		if gain := m.Gains[cell]; gain > 0 {
			sumDB, reached = sumDB+min(10*math.Log10(gain/before[cell]), mostDB), reached+1
		}
	}
	return sumDB / float64(reached)
}

// launchBatches deals rays to the emitters in order, so that those of a batch go much the same way.
func (m *mapper) launchBatches(ctx context.Context, batches int, fromTransmitter bool, seed uint64) error {
	sightings, lights := make([][]sighting, batches), make([][]light, batches)
	err := share(m.team, batches, func(s *search, batch int) error {
		f := finder{mapper: m, search: s, random: rand.New(rand.NewPCG(seed, uint64(batch)))}
		for i := range raysInBatch {
			place := (float64(batch*raysInBatch+i) + f.random.Float64()) / float64(batches*raysInBatch)
			if len(m.finds) > 0 && f.random.Float64() < variedShare {
				f.shot = m.varied(f.random, m.finds[int(place*float64(len(m.finds)))])
			} else {
				f.shot = m.freshShot(f.random, place, fromTransmitter)
			}
			f.shoot()
		}
		sightings[batch], lights[batch] = f.sightings, f.lights
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	m.finds = m.finds[int(float64(len(m.finds))*forgottenShare):]
	m.addLights(slices.Concat(lights...))
	return m.spread(ctx, slices.Concat(sightings...))
}
