package dataset

// The values of Label.Split.
const (
	Train      = "train"
	Validation = "validation"
	Test       = "test"
	// OtherGroup marks the blank row of a link whose receiver is not in the set's group. A LabelSet passes over it.
	OtherGroup = "other"
)

// Label is one row of a label set.
type Label struct {
	Key
	Split string
	// Best is nil for a link with no path or under the outage threshold.
	Best *Beams
	// SNRDB is the best pair's SNR, averaged over the subcarriers. It is nil for a link with no path.
	SNRDB *float64
	// NextBlockage counts the snapshots until the track is next blocked. It is nil if that never happens.
	NextBlockage *int
	// BestStation is the station with the best link to this receiver in this snapshot, or nil if none has beams.
	BestStation *string
}

// Beams is a link's best pair, its runners-up and how long it lasts.
type Beams struct {
	TxBeam, RxBeam int
	// Rate is in bit/s/Hz. Where an import names only the best pair, it is 0 and TopRates is empty; both are stored as null.
	Rate float64
	// TopPairs holds TxBeam·(size of the receiver's codebook) + RxBeam, best first.
	TopPairs []int
	TopRates []float64
	// BCT counts the snapshots, this one included, for which the pair stays best.
	BCT int
	// BCTCensored says that the track ended or paused before the pair changed, so BCT is a lower bound.
	BCTCensored bool
}

func labelFields() []field[Label] {
	return append(keyFields(func(l *Label) *Key { return &l.Key }),
		member("split", text, func(l *Label) *string { return &l.Split }),
		beamField("tx_beam", integer, func(b *Beams) *int { return &b.TxBeam }),
		beamField("rx_beam", integer, func(b *Beams) *int { return &b.RxBeam }),
		rateField("rate", number, func(b *Beams) *float64 { return &b.Rate }),
		member("snr_db", pointer(number), func(l *Label) **float64 { return &l.SNRDB }),
		beamField("top_pairs", list(integer), func(b *Beams) *[]int { return &b.TopPairs }),
		rateField("top_rates", list(number), func(b *Beams) *[]float64 { return &b.TopRates }),
		beamField("bct", integer, func(b *Beams) *int { return &b.BCT }),
		beamField("bct_censored", boolean, func(b *Beams) *bool { return &b.BCTCensored }),
		member("next_blockage", pointer(integer), func(l *Label) **int { return &l.NextBlockage }),
		member("best_station", pointer(text), func(l *Label) **string { return &l.BestStation }),
	)
}

// rateField is null for beams without rates.
func rateField[P any](name string, of codec[P], find func(*Beams) *P) field[Label] {
	f := beamField(name, of, find)
	put := f.put
	f.put = func(l *Label, to []leaf, at levels) {
		if l.Best != nil && len(l.Best.TopRates) == 0 {
			l = new(Label)
		}
		put(l, to, at)
	}
	return f
}

func beamField[P any](name string, of codec[P], find func(*Beams) *P) field[Label] {
	return member(name, pointer(via(of, find)), func(l *Label) **Beams { return &l.Best })
}
