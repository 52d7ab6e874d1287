package beams

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"beamloom/schema"
	"beamloom/schema/dataset"
)

// ColumnsOf lists the columns of the samples table that a Rater needs for a label set.
func ColumnsOf(recipe *dataset.Recipe) []string {
	switch recipe.From {
	case "":
		return PathColumnsOf(recipe)
	case dataset.NoRadio:
		return nil
	}
	return []string{recipe.From}
}

// PathColumnsOf lists those that it needs to form a channel from the paths.
func PathColumnsOf(recipe *dataset.Recipe) []string {
	columns := append([]string{"tx_yaw_rad", "rx_yaw_rad"}, dataset.PathsWithoutPoints...)
	if recipe.Wavefront == Spherical {
		columns = append(columns, "tx_position_m", "rx_position_m", "paths.interactions", "paths.points_m",
			"paths.edges", "paths.edge_normals",
			"paths.tapers.back_per_rad", "paths.tapers.on_per_rad", "paths.tapers.corner_m", "paths.tapers.fade_m")
	}
	ports := recipe.Receiver.Ports
	for _, codebook := range recipe.Stations {
		ports = max(ports, codebook.Ports)
	}
	if ports > 1 {
		columns = append(columns, dataset.PortGainColumns...)
	}
	return columns
}

// Spherical is the wavefront that follows each element's own way, at each subcarrier's own wavelength. The other is plane.
const Spherical = "spherical"

// ByPower is the criterion that ranks pairs by their power summed over the subcarriers. The other is by rate.
const ByPower = "power"

// A pair this far under what perfect beams could gather is in a null, and what is left of it is rounding.
const nullShare = 1e-20

// Rater works out the rates of beam pairs on one link at a time, without forming the channel matrix. It is not safe
// for concurrent use.
type Rater struct {
	recipe   *dataset.Recipe
	stations map[string]*device
	receiver *device

	tx, rx    end
	taps      []float64    // for each path, then each subcarrier
	spectra   []complex128 // for each term, then each subcarrier. They include the paths' gains.
	strengths []float64    // each spectrum's root mean square
	delays    []float64    // each path's after the first arrival, in taps
	// Working space, with a number for each term.
	factors   []complex128
	dots      []float64
	nullPower float64
	response  []complex128
	fft       *fourier.FFT
	search    searchSpace
	// table, unless it is empty, has each pair's response on each subcarrier, in place of gains and spectra.
	table     []complex128
	matrix    matrixSpace
	spherical sphericalSpace

	// These are set by Until.
	ctx  context.Context
	halt context.CancelCauseFunc
	done <-chan struct{}
}

// NewRater prepares a label set's codebooks.
func NewRater(recipe *dataset.Recipe) *Rater {
	r := Rater{recipe: recipe, stations: map[string]*device{}, receiver: newDevice(recipe.Receiver)}
	for name, codebook := range recipe.Stations {
		r.stations[name] = newDevice(codebook)
	}
	return r.Clone()
}

// Clone returns a Rater for another goroutine, which shares the codebooks and halts with this one.
func (r *Rater) Clone() *Rater {
	return &Rater{recipe: r.recipe, stations: r.stations, receiver: r.receiver, ctx: r.ctx, halt: r.halt, done: r.done,
		response: make([]complex128, r.recipe.Subcarriers), fft: fourier.NewFFT(r.recipe.Subcarriers)}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (r *Rater) transmitter(name string) *device { return cmp.Or(r.stations[name], r.receiver) }

func (r *Rater) ends() [2]*end { return [2]*end{&r.tx, &r.rx} }

func (r *Rater) aim(s *dataset.Sample) {
	r.tx.aim(r.transmitter(s.Station), s.TxYawRad, s.Paths, func(p *schema.Path) schema.Vec3 {
		return schema.FromAngles(p.DepartureAzimuthRad, p.DepartureZenithRad)
	})
	r.rx.aim(r.receiver, s.RxYawRad, s.Paths, func(p *schema.Path) schema.Vec3 {
		return schema.FromAngles(p.ArrivalAzimuthRad, p.ArrivalZenithRad)
	})
}

func (r *Rater) loadPaths(s *dataset.Sample) {
	r.aim(s)
	r.taps = resized(r.taps, len(s.Paths)*r.recipe.Subcarriers)
	firstS, lastS := DelayRange(s.Paths)
	r.delays = r.delays[:0]
	for i := range s.Paths {
		r.delays = append(r.delays, (s.Paths[i].DelayS-firstS)*r.recipe.BandwidthHz)
	}
	formPulses(r.taps, r.delays, r.recipe.RollOff, int(math.Ceil((lastS-firstS)*r.recipe.BandwidthHz))+tailTaps)
}

// DelayRange returns the delays of the first and the last arrival.
func DelayRange(paths []schema.Path) (firstS, lastS float64) {
	for i := range paths {
		if i == 0 {
			firstS, lastS = paths[0].DelayS, paths[0].DelayS
		}
		firstS, lastS = min(firstS, paths[i].DelayS), max(lastS, paths[i].DelayS)
	}
	return firstS, lastS
}

func (r *Rater) tapsOf(path int) []float64 {
	return r.taps[path*r.recipe.Subcarriers:][:r.recipe.Subcarriers]
}

// Load makes the sample's link the one that Rate and Best answer for.
func (r *Rater) Load(s *dataset.Sample) {
	r.tx.device, r.rx.device, r.table = r.transmitter(s.Station), r.receiver, r.table[:0]
	r.search.best = r.search.best[:0]
	switch r.recipe.From {
	case "":
		r.loadTerms(s)
	case dataset.ChannelColumn:
		r.loadMatrix(s.Arrays[r.recipe.From])
	default:
		r.loadTable(s.Arrays[r.recipe.From])
	}
}

func (r *Rater) loadTerms(s *dataset.Sample) {
	switch {
	case r.halted():
	case r.hasClosedForm():
		r.loadPaths(s)
		r.formClosed(s)
	default:
		r.loadPaths(s)
		r.formTerms(s, r.throughPulse, true)
	}
	if r.halted() {
		r.tx.terms, r.rx.terms, r.strengths = 0, 0, r.strengths[:0]
	}
	most := floats.Sum(r.strengths)
	r.nullPower = nullShare * most * most * (r.tx.peakGain * r.rx.peakGain)
}

// ReceiverBeams is the size of the receivers' codebook, by which a pair's number is split into its two beams.
func (r *Rater) ReceiverBeams() int { return len(r.receiver.beams) }

// Pairs is the number of beam pairs on the loaded link.
func (r *Rater) Pairs() int { return len(r.tx.beams) * len(r.rx.beams) }

// Rate returns a pair's rate on the loaded link in bit/s/Hz, by equation 4 of Xu et al. 2023. The pair's number
// must be below Pairs.
func (r *Rater) Rate(pair int) float64 {
	for _, best := range r.search.best {
		if best.number == pair && r.recipe.Criterion != ByPower {
			return best.score
		}
	}
	if r.respond(pair/len(r.rx.beams), pair%len(r.rx.beams)) == 0 {
		return 0
	}
	return r.rateOfResponse()
}

// SNR returns a pair's signal-to-noise ratio on the loaded link, averaged over the subcarriers. It is proportional
// to the summed power, equation 4 of Klautau et al. 2019.
func (r *Rater) SNR(pair int) float64 {
	return r.recipe.PowerOverNoise * r.respond(pair/len(r.rx.beams), pair%len(r.rx.beams))
}

// respond fills in the pair's response on each subcarrier and returns its mean power.
func (r *Rater) respond(txBeam, rxBeam int) float64 {
	response := r.response
	if len(r.table) > 0 {
		copy(response, r.table[(txBeam*len(r.rx.beams)+rxBeam)*len(response):])
	} else {
		sumRows(response, r.tx.gainsOf(txBeam), r.rx.gainsOf(rxBeam), r.spectra)
	}
	total := 0.0
	for _, value := range response {
		total += schema.Power(value)
	}
	if mean := total / float64(len(response)); mean > r.nullPower {
		return mean
	}
	return 0
}

func (r *Rater) rateOfResponse() float64 {
	// One logarithm of the product serves many subcarriers. The product is held less 1, which keeps a weak link exact.
	nats, excess := 0.0, 0.0
	for _, value := range r.response {
		snr := r.recipe.PowerOverNoise * schema.Power(value)
		excess = excess*(1+snr) + snr
		if excess > 1e200 {
			nats, excess = nats+math.Log1p(excess), 0
		}
	}
	return (nats + math.Log1p(excess)) / (math.Ln2 * float64(len(r.response)))
}

// Terms is the number of products that the loaded link's channel is a sum of. Rating a pair takes that many times the
// subcarriers in operations.
func (r *Rater) Terms() int { return r.tx.terms }
