package label

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"beamloom/internal/beams"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

const thermalNoiseWPerHz = 1.380649e-23 * 290

func fromDB(db float64) float64 { return math.Pow(10, db/10) }

// BlankRecipe is a recipe for paths that still lacks its codebooks and its noise level.
func BlankRecipe(labels scenarios.Labels, carrierHz float64) *dataset.Recipe {
	recipe := &dataset.Recipe{BandwidthHz: labels.BandwidthHz, Subcarriers: labels.Subcarriers, RollOff: labels.RollOff,
		Criterion: labels.Criterion, OutageSNRDB: labels.OutageSNRDB, Stations: map[string]dataset.Codebook{}}
	if labels.Wavefront == beams.Spherical {
		recipe.Wavefront, recipe.CarrierHz = beams.Spherical, carrierHz
	}
	return recipe
}

// PowerOverNoise is the link budget's or, without one, that which gives the mean SNR.
func PowerOverNoise(labels scenarios.Labels, meanChannelPower func() (float64, error)) (float64, error) {
	if budget := labels.LinkBudget; budget != nil {
		return fromDB(budget.TxPowerDBm-30-budget.NoiseFigureDB) / (thermalNoiseWPerHz * labels.BandwidthHz), nil
	}
	meanPower, err := meanChannelPower()
	if meanPower > 0 {
		return fromDB(labels.MeanSNRDB) / meanPower, err
	}
	return 1, err // no link has a path, so any level gives the same labels
}

// settleRecipe builds the codebooks, sets the noise level and prunes the codebooks.
func (p *passes) settleRecipe(ctx context.Context, s *scenarios.Scenario) (*dataset.Recipe, error) {
	s = s.InBand(s.Labels.Band)
	recipe := BlankRecipe(s.Labels, s.Radio.FrequencyHz)
	recipe.Samples, recipe.Band, recipe.Group, recipe.Settings = p.samples, s.Labels.Band, s.Labels.Group, settingsOf(s)
	err := p.chooseSource(recipe, s)
	if err != nil {
		return nil, err
	}
	recipe.Receiver, err = buildCodebook(s, s.LabelledReceiver(), p.traced.Receivers.DeviceOf(recipe.Group))
	if err != nil {
		return nil, err
	}
	for name, station := range s.Stations {
		recipe.Stations[name], err = buildCodebook(s, station.Device, p.traced.Stations[name].Device)
		if err != nil {
			return nil, err
		}
	}
	if err := checkMatrices(recipe); err != nil {
		return nil, err
	}
	p.total, p.bandwidthHz = 1, recipe.BandwidthHz
	if prunes(s) {
		p.total++
	}
	labels := s.Labels
	if !recipe.HasRates() {
		labels.LinkBudget = nil
	}
	recipe.PowerOverNoise, err = PowerOverNoise(labels, func() (float64, error) { return p.meanChannelPower(ctx, recipe) })
	if err != nil {
		return nil, err
	}
	p.columns = beams.ColumnsOf(recipe)
	if prunes(s) {
		err = p.prune(ctx, recipe, s)
	}
	return recipe, err
}

func buildCodebook(s *scenarios.Scenario, wanted, traced scenarios.Device) (dataset.Codebook, error) {
	codebook, err := wanted.BuildCodebook(s.Radio.FrequencyHz, s.Seed)
	codebook.YawOffsetRad, codebook.TiltRad = schema.Radians(wanted.YawDeg-traced.YawDeg), schema.Radians(wanted.TiltDeg)
	return codebook, err
}

// meanChannelPower is the mean of ‖H_k‖² over all links and subcarriers.
func (p *passes) meanChannelPower(ctx context.Context, recipe *dataset.Recipe) (float64, error) {
	p.total++
	p.columns = beams.ColumnsOf(recipe)
	if recipe.From == dataset.ChannelColumn {
		p.columns = []string{dataset.ChannelPowerColumn}
	}
	// Sums are kept by shard and added in order, so that the number of workers cannot change a digit.
	powers, links := make([]float64, len(p.shards)), make([]float64, len(p.shards))
	err := p.eachShard(ctx, recipe, func(ctx context.Context, index int, rater *beams.Rater) error {
		return eachEpisode(ctx, p, index, rater, func(rater *beams.Rater, samples []dataset.Sample) ([]float64, error) {
			return channelPowers(rater, samples)
		}, func(linkPowers []float64) {
			for _, power := range linkPowers {
				powers[index] += power
				links[index]++
			}
		})
	})
	return floats.Sum(powers) / max(1, floats.Sum(links)), err
}

func channelPowers(rater *beams.Rater, samples []dataset.Sample) ([]float64, error) {
	powers := make([]float64, len(samples))
	for i := 0; i < len(samples) && rater.Err() == nil; i++ {
		powers[i] = rater.ChannelPower(&samples[i])
		if math.IsNaN(powers[i]) || math.IsInf(powers[i], 0) {
			return nil, outOfRange(&samples[i])
		}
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
					if best, _ := BestBeams(rater, recipe, 1); best != nil {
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
	recipe.Receiver = pruned(recipe.Receiver, receiverWins, s.LabelledReceiver().Codebook)
	for name, wins := range stationWins {
		recipe.Stations[name] = pruned(recipe.Stations[name], wins, s.Stations[name].Codebook)
	}
	return err
}

func pruned(whole dataset.Codebook, wins []int, keys scenarios.Codebook) dataset.Codebook {
	kept := beams.Prune(whole, wins, keys.KeepShare)
	if keys.File != "" && len(kept.Weights) < len(whole.Weights) {
		kept.Unpruned = &whole
	}
	return kept
}
