package serve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"beamloom/internal/beams"
	"beamloom/internal/formats/numpy"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/label"
)

// channelRequest brings back what trace gave, so that the process keeps no paths.
type channelRequest struct {
	linksRequest
	Paths  pathTable `json:"paths"`
	Labels []string  `json:"labels"`
	AfterS float64   `json:"after_s"`
	Top    int       `json:"top"`
}

// design is all that a codebook follows from.
type design struct {
	device             *scenarios.Device
	tiltRad, carrierHz float64
}

// rating serves the links between two designs.
type rating struct {
	recipe *dataset.Recipe
	rater  *beams.Rater
}

type ratingKey struct {
	labels *scenarios.Labels
	tx, rx design
}

// channels are links that are ready to be rated.
type channels struct {
	linkSet
	labels  *scenarios.Labels
	samples []dataset.Sample
	ratings []*rating
}

// station is the name of every transmitter, since each has a recipe of its own.
const station = "tx"

func (s *server) channelsOf(request *channelRequest) (c *channels, err error) {
	c = new(channels)
	c.linkSet, err = s.linksOf(request.linksRequest)
	if err != nil {
		return nil, err
	}
	c.labels, err = c.scene.labelling(request.Labels)
	if err != nil {
		return nil, err
	}
	if len(c.links) == 0 {
		return nil, schema.BadInput("there is no link, and so no channel")
	}
	for i, paths := range request.Paths.paths(c.links, request.AfterS) {
		tx, rx := c.tx[i/len(c.rx)], c.rx[i%len(c.rx)]
		r, err := c.scene.ratingOf(ratingKey{
			c.labels, design{tx.device, tx.Pose.TiltRad, c.radio.FrequencyHz}, design{rx.device, rx.Pose.TiltRad, c.radio.FrequencyHz},
		})
		if err != nil {
			return nil, err
		}
		c.ratings, c.samples = append(c.ratings, r), append(c.samples, dataset.Sample{
			Key: dataset.Key{Station: station}, Paths: paths, TxPositionM: tx.Pose.PositionM, RxPositionM: rx.Pose.PositionM,
			TxYawRad: tx.Pose.YawRad, RxYawRad: rx.Pose.YawRad,
		})
	}
	return c, nil
}

func (o *openScene) ratingOf(key ratingKey) (*rating, error) {
	return o.ratings.get(key, func() (_ *rating, err error) {
		alone := scenarios.Scenario{
			Labels: *key.labels, Stations: map[string]scenarios.Station{station: {Device: *key.tx.device}},
			Receivers: scenarios.Receivers{Device: *key.rx.device}, Radio: scenarios.Radio{Paths: 1},
		}
		if err := alone.CheckLabelling(); err != nil {
			return nil, err
		}
		recipe := label.BlankRecipe(*key.labels, key.tx.carrierHz)
		recipe.Stations[station], err = o.codebook(key.tx)
		if err != nil {
			return nil, err
		}
		recipe.Receiver, err = o.codebook(key.rx)
		if err != nil {
			return nil, err
		}
		return &rating{recipe, beams.NewRater(recipe)}, nil
	})
}

func (o *openScene) codebook(d design) (dataset.Codebook, error) {
	codebook, err := o.codebooks.get(design{device: d.device, carrierHz: d.carrierHz}, func() (dataset.Codebook, error) {
		return d.device.BuildCodebook(d.carrierHz, o.seed)
	})
	codebook.TiltRad = d.tiltRad
	return codebook, err
}

// each works on every link, on all cores.
func (c *channels) each(ctx context.Context, work func(rater *beams.Rater, link int)) error {
	return onAllCores(ctx, len(c.samples), func(ctx context.Context) func(int) error {
		var current *rating
		var rater *beams.Rater
		return func(link int) error {
			if c.ratings[link] != current {
				current, rater = c.ratings[link], c.ratings[link].rater.Until(ctx)
			}
			work(rater, link)
			return rater.Err()
		}
	})
}

// matrices returns [tx, rx, subcarrier, rx port, tx port].
func (s *server) matrices(ctx context.Context, request *channelRequest,
	fill func(rater *beams.Rater, sample *dataset.Sample, matrix []complex64, subcarriers int)) (array, error) {
	c, err := s.channelsOf(request)
	if err != nil {
		return array{}, err
	}
	shape := c.ratings[0].rater.ChannelShape(station)
	for _, r := range c.ratings {
		if other := r.rater.ChannelShape(station); !slices.Equal(other, shape) {
			return array{}, schema.BadInput("some links have %d by %d elements and others %d by %d, so they make no one array; "+
				"trace each design apart", shape[1], shape[2], other[1], other[2])
		}
	}
	size := product(shape)
	if err := cmp.Or(c.ratings[0].rater.CheckChannel(station), checkReplySize("the channels", 8*size*len(c.links))); err != nil {
		return array{}, err
	}
	values := make([]complex64, size*len(c.links))
	err = c.each(ctx, func(rater *beams.Rater, link int) { fill(rater, &c.samples[link], values[link*size:][:size], shape[0]) })
	return array{numpy.Complex64, append([]int{len(c.tx), len(c.rx)}, shape...), numpy.Bytes(values...)}, err
}

func (s *server) frequencyResponse(ctx context.Context, request *channelRequest) (array, error) {
	return s.matrices(ctx, request, func(rater *beams.Rater, sample *dataset.Sample, matrix []complex64, subcarriers int) {
		rater.FrequencyResponse(sample, matrix)
		// These three reversals bring the negative frequencies to the front.
		positive := len(matrix) / subcarriers * (subcarriers - subcarriers/2)
		slices.Reverse(matrix[:positive])
		slices.Reverse(matrix[positive:])
		slices.Reverse(matrix)
	})
}

// labelChannel is a dataset's channel, which is the Fourier transform of the taps.
func (s *server) labelChannel(ctx context.Context, request *channelRequest) (array, error) {
	return s.matrices(ctx, request, func(rater *beams.Rater, sample *dataset.Sample, matrix []complex64, _ int) {
		rater.Channel(sample, matrix)
	})
}

type beamsReply struct {
	TxBeam array `json:"tx_beam"`
	RxBeam array `json:"rx_beam"`
	Rate   array `json:"rate"`
	SNRDB  array `json:"snr_db"`
}

func (s *server) bestBeams(ctx context.Context, request *channelRequest) (*beamsReply, error) {
	c, err := s.channelsOf(request)
	if err != nil {
		return nil, err
	}
	top, pairs := request.Top, 0
	for _, r := range c.ratings {
		pairs = max(pairs, len(r.recipe.Stations[station].Weights)*len(r.recipe.Receiver.Weights))
	}
	if top < 1 || top > pairs {
		return nil, schema.BadInput("top is %d; give 1 to %d, the number of pairs that the antennas' arrays and codebooks make", top, pairs)
	}
	if err := cmp.Or(checkReplySize("the beams", 16*top*len(c.links)), c.setNoise(ctx)); err != nil {
		return nil, err
	}
	txBeams, rxBeams := slices.Repeat([]int32{-1}, top*len(c.links)), slices.Repeat([]int32{-1}, top*len(c.links))
	rates, snrsDB := make([]float64, top*len(c.links)), slices.Repeat([]float64{math.NaN()}, len(c.links))
	err = c.each(ctx, func(rater *beams.Rater, link int) {
		rater.Load(&c.samples[link])
		best, snrDB := label.BestBeams(rater, c.ratings[link].recipe, top)
		if snrDB != nil {
			snrsDB[link] = *snrDB
		}
		if best == nil {
			return
		}
		copy(rates[link*top:], best.TopRates)
		for rank, pair := range best.TopPairs {
			txBeams[link*top+rank], rxBeams[link*top+rank] = int32(pair/rater.ReceiverBeams()), int32(pair%rater.ReceiverBeams())
		}
	})
	return &beamsReply{
		arrayOf(numpy.Int32, txBeams, len(c.rx), top), arrayOf(numpy.Int32, rxBeams, len(c.rx), top),
		arrayOf(numpy.Float64, rates, len(c.rx), top), arrayOf(numpy.Float64, snrsDB, len(c.rx)),
	}, err
}

// setNoise follows the link budget, or else the mean SNR of this call's links.
func (c *channels) setNoise(ctx context.Context) error {
	level, err := label.PowerOverNoise(*c.labels, func() (float64, error) {
		powers := make([]float64, len(c.samples))
		err := c.each(ctx, func(rater *beams.Rater, link int) { powers[link] = rater.ChannelPower(&c.samples[link]) })
		return floats.Sum(powers) / float64(len(powers)), err
	})
	for _, r := range c.ratings {
		r.recipe.PowerOverNoise = level
	}
	return err
}
