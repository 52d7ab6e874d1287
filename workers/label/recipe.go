package label

import (
	"context"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"beamloom/internal/beams"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

const (
	thermalNoiseWPerHz = 1.380649e-23 * 290
	// maxTaps is far above any real delay spread: 100 microseconds at 10 GHz.
	maxTaps = 1e6
)

func fromDB(db float64) float64 { return math.Pow(10, db/10) }

// settleRecipe builds the codebooks, sets the noise level and prunes the codebooks.
func (p *passes) settleRecipe(ctx context.Context, s *scenarios.Scenario) (*dataset.Recipe, error) {
	recipe := &dataset.Recipe{Samples: p.samples, BandwidthHz: s.Labels.BandwidthHz, Subcarriers: s.Labels.Subcarriers,
		RollOff: s.Labels.RollOff, Criterion: s.Labels.Criterion, OutageSNRDB: s.Labels.OutageSNRDB,
		Stations: map[string]dataset.Codebook{}, Settings: settingsOf(s)}
	err := p.chooseSource(recipe, s)
	if err != nil {
		return nil, err
	}
	if p.columns = beams.ColumnsOf(recipe); recipe.From == dataset.ChannelColumn {
		p.columns = []string{dataset.ChannelPowerColumn}
	}
	if recipe.Receiver, err = buildCodebook(s.Receivers.Device, p.traced.Receivers.Device, s.Seed); err != nil {
		return nil, err
	}
	for name, station := range s.Stations {
		if recipe.Stations[name], err = buildCodebook(station.Device, p.traced.Stations[name].Device, s.Seed); err != nil {
			return nil, err
		}
	}
	meanPower, err := p.meanChannelPower(ctx, recipe)
	p.columns = beams.ColumnsOf(recipe)
	switch budget := s.Labels.LinkBudget; {
	case err != nil:
		return nil, err
	case budget != nil && recipe.HasRates():
		recipe.PowerOverNoise = fromDB(budget.TxPowerDBm-30-budget.NoiseFigureDB) / (thermalNoiseWPerHz * recipe.BandwidthHz)
	case meanPower > 0:
		recipe.PowerOverNoise = fromDB(s.Labels.MeanSNRDB) / meanPower
	default:
		recipe.PowerOverNoise = 1 // no link has a path, so any level gives the same labels
	}
	if prunes(s) {
		err = p.prune(ctx, recipe, s)
	}
	return recipe, err
}

func buildCodebook(wanted, traced scenarios.Device, seed uint64) (dataset.Codebook, error) {
	array, design := wanted.Beams()
	codebook, err := design.Build(array, seed)
	codebook.YawOffsetRad, codebook.TiltRad = schema.Radians(wanted.YawDeg-traced.YawDeg), schema.Radians(wanted.TiltDeg)
	return codebook, err
}

// meanChannelPower is the mean of ‖H_k‖² over all links and subcarriers. It also refuses paths that make no sense.
func (p *passes) meanChannelPower(ctx context.Context, recipe *dataset.Recipe) (float64, error) {
	// Sums are kept by shard and added in order, so that the number of workers cannot change a digit.
	powers, links := make([]float64, len(p.shards)), make([]float64, len(p.shards))
	err := p.eachShard(ctx, recipe, func(ctx context.Context, index int, rater *beams.Rater) error {
		return eachEpisode(ctx, p, index, rater, func(rater *beams.Rater, samples []dataset.Sample) ([]float64, error) {
			return channelPowers(rater, recipe, samples)
		}, func(linkPowers []float64) {
			for _, power := range linkPowers {
				powers[index] += power
				links[index]++
			}
		})
	})
	return floats.Sum(powers) / max(1, floats.Sum(links)), err
}

func channelPowers(rater *beams.Rater, recipe *dataset.Recipe, samples []dataset.Sample) ([]float64, error) {
	powers := make([]float64, len(samples))
	for i := range samples {
		s, power := &samples[i], math.NaN()
		if firstS, lastS := beams.DelayRange(s.Paths); (lastS-firstS)*recipe.BandwidthHz <= maxTaps {
			power = rater.ChannelPower(s)
		}
		if math.IsNaN(power) || math.IsInf(power, 0) {
			return nil, fmt.Errorf("episode %d, snapshot %d, %s to %s: a path's gain, angle or delay is out of all range",
				s.Episode, s.Snapshot, s.Station, s.Receiver)
		}
		powers[i] = power
	}
	return powers, nil
}

// prune counts each beam's wins on the training links and drops the rare ones, as Klautau et al. 2019 do.
func (p *passes) prune(ctx context.Context, recipe *dataset.Recipe, s *scenarios.Scenario) error {
	var mutex sync.Mutex
	receiverWins, stationWins := make([]int, len(recipe.Receiver.Weights)), map[string][]int{}
	for name, codebook := range recipe.Stations {
		stationWins[name] = make([]int, len(codebook.Weights))
	}
	err := p.eachShard(ctx, recipe, func(ctx context.Context, index int, rater *beams.Rater) error {
		return eachEpisode(ctx, p, index, rater, func(rater *beams.Rater, samples []dataset.Sample) (won []dataset.Label, _ error) {
			for i := range samples {
				if p.splitOf(&samples[i]) == dataset.Train {
					rater.Load(&samples[i])
					if best, _ := bestBeams(rater, recipe, 1); best != nil {
						won = append(won, dataset.Label{Key: samples[i].Key, Best: best})
					}
				}
			}
			return won, nil
		}, func(won []dataset.Label) {
			mutex.Lock()
			defer mutex.Unlock()
			for _, label := range won {
				txWins, isStation := stationWins[label.Station]
				if !isStation {
					txWins = receiverWins
				}
				txWins[label.Best.TxBeam]++
				receiverWins[label.Best.RxBeam]++
			}
		})
	})
	recipe.Receiver = beams.Prune(recipe.Receiver, receiverWins, s.Receivers.Codebook.KeepShare)
	for name, wins := range stationWins {
		recipe.Stations[name] = beams.Prune(recipe.Stations[name], wins, s.Stations[name].Codebook.KeepShare)
	}
	return err
}
