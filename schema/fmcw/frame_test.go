package fmcw

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"beamloom/schema"
)

var usual = schema.Radar{
	FrequencyHz: 77e9, BandwidthHz: 4e8, ChirpS: 15e-6, Samples: 256, Chirps: 64, TxAntennas: 4, RxAntennas: 4,
	PowerDBm: 13, NoiseFigureDB: 12,
}

func echoAt(r schema.Radar, rangeM, azimuthDeg, speedMps, snrDB float64) schema.Echo {
	return schema.Echo{
		Gain: cmplx.Rect(math.Sqrt(r.NoiseGain()*math.Pow(10, snrDB/10)), rangeM), RangeM: rangeM, SpeedMps: speedMps,
		DepartureAzimuthRad: schema.Radians(azimuthDeg), ArrivalAzimuthRad: schema.Radians(azimuthDeg),
	}
}

// crowd has as many echoes as a busy street, of which half stand still.
func crowd(r schema.Radar, count int) (echoes []schema.Echo) {
	random := schema.Random(1, "crowd")
	for i := range count {
		echoes = append(echoes, echoAt(r, random.Float64()*r.RangeM(), 120*random.Float64()-60,
			float64(i%2)*(40*random.Float64()-20), 10*random.NormFloat64()+5))
	}
	return echoes
}

// The mixer's signal is written here from each antenna's distance to a moving point, with no bins or steering vectors.
func TestCubeIsTheMixersSignal(t *testing.T) {
	r := usual
	r.Samples, r.Chirps, r.TxAntennas, r.RxAntennas, r.NoiseFigureDB, r.BandwidthHz = 64, 16, 3, 2, -100, 1e7
	const rangeM, speedMps, azimuthRad = 700.3, -9.0, 0.4
	heading := schema.FromAngles(azimuthRad, math.Pi/2)
	f := NewFrame(r)
	f.SetEchoes([]schema.Echo{{
		Gain: 1e-6 * turn(-2*rangeM/r.WavelengthM()), RangeM: rangeM, SpeedMps: speedMps,
		DepartureAzimuthRad: azimuthRad, ArrivalAzimuthRad: azimuthRad,
	}}, 1)
	amplitude := 1e-6 * math.Pow(10, r.PowerDBm/20)
	for i, got := range f.Cube() {
		sample, chirp, channel := i%r.Samples, i/r.Samples%r.Chirps, i/r.Samples/r.Chirps
		tx, rx := channel/r.RxAntennas, channel%r.RxAntennas
		share := float64(sample) / float64(r.Samples)
		pointM := heading.Scale(rangeM + speedMps*r.ChirpS*(float64(chirp*r.TxAntennas+tx)+share))
		from := func(place int) float64 { return pointM.Sub(schema.V(0, -float64(place)*r.WavelengthM()/2, 0)).Length() }
		delayS := (from(tx*r.RxAntennas) + from(rx)) / schema.SpeedOfLightMps
		want := complex(amplitude, 0) * turn((r.FrequencyHz+r.BandwidthHz*share)*delayS)
		if cmplx.Abs(complex128(got)-want) > 0.01*amplitude {
			t.Fatalf("channel %d, chirp %d, sample %d is %v, want %v", channel, chirp, sample, got, want)
		}
	}
}

func TestMapsAreThoseOfTheCube(t *testing.T) {
	made, measured := NewFrame(usual), NewFrame(usual)
	made.SetEchoes(append(crowd(usual, 300), echoAt(usual, 20, 0, 3, 70)), 7)
	measured.setCube(made.Cube())
	worst := 0.0
	for i, value := range made.windowed() {
		worst = max(worst, cmplx.Abs(complex128(value-measured.windowed()[i]))/(1.5*made.noiseAmplitude()))
	}
	if worst > 0.1 {
		t.Errorf("the spectra differ by %.3f of the noise", worst)
	}
}

func TestNoiseIsThermalAndRarelyDetected(t *testing.T) {
	const frames = 60
	f, alarms := NewFrame(usual), 0
	for key := range uint64(frames) {
		f.SetEchoes(nil, key)
		alarms += len(f.Detections())
	}
	t.Logf("%d false alarms in %d frames", alarms, frames)
	if alarms > frames/4 {
		t.Errorf("%d false alarms in %d frames", alarms, frames)
	}
	cube := f.Cube()
	var second, fourth float64
	var neighbours complex128
	for i, value := range cube {
		power := schema.Power(complex128(value))
		second, fourth = second+power/float64(len(cube)), fourth+power*power/float64(len(cube))
		neighbours += complex128(value) * cmplx.Conj(complex128(cube[(i+1)%len(cube)])) / complex(float64(len(cube)), 0)
	}
	wantDBm := -174 + usual.NoiseFigureDB + 10*math.Log10(float64(usual.Samples)/usual.ChirpS)
	if math.Abs(float64(dBm(second))-wantDBm) > 0.05 || math.Abs(fourth/second/second-2) > 0.03 || cmplx.Abs(neighbours) > 0.01*second {
		t.Errorf("the noise has %.2f dBm, a kurtosis of %.3f and a correlation of %.3f; want %.2f, 2 and 0",
			dBm(second), fourth/second/second, cmplx.Abs(neighbours)/second, wantDBm)
	}
}

func TestDetectionsGiveRangeAngleAndSpeed(t *testing.T) {
	want := []Detection{{12.3, -35, -14.2, 30}, {40.1, -20, 6.3, 25}, {40.1, 15, 6.3, 25}, {61.7, 50, 0, 20}, {88.8, 3, 1.1, 15}}
	var echoes []schema.Echo
	for _, w := range want {
		echoes = append(echoes, echoAt(usual, w.RangeM, w.AzimuthRad, w.SpeedMps, w.SNRdB))
	}
	f := NewFrame(usual)
	f.SetEchoes(echoes, 3)
	found := f.Detections()
	if len(found) != len(want) {
		t.Fatalf("found %v", found)
	}
	for i, w := range want {
		// The channels add 12 dB. The windows take 3.5 dB, and up to 2.9 dB more between bins.
		d, lostDB := found[i], w.SNRdB+12-3.5-found[i].SNRdB
		if math.Abs(d.RangeM-w.RangeM) > 0.04 || math.Abs(d.SpeedMps-w.SpeedMps) > 0.06 ||
			math.Abs(schema.Degrees(d.AzimuthRad)-w.AzimuthRad) > 0.7 || lostDB < -1 || lostDB > 3.9 {
			t.Errorf("found %+v for %+v", d, w)
		}
	}
}

func TestMapsPeakAtTheEchoWithItsPower(t *testing.T) {
	echo := echoAt(usual, 100*usual.RangeStepM(), 30, -4*usual.SpeedStepMps(), 50)
	f := NewFrame(usual)
	f.SetEchoes([]schema.Echo{echo}, 1)
	wantDBm := usual.PowerDBm + 10*math.Log10(schema.Power(echo.Gain))
	for want, values := range map[int][]float32{100*64 + 28: f.RangeDoppler(), 100*64 + 48: f.RangeAngle()} {
		if peak := slices.Max(values); slices.Index(values, peak) != want || math.Abs(float64(peak)-wantDBm) > 0.1 {
			t.Errorf("the peak is %.2f dBm at %d, want %.2f at %d", peak, slices.Index(values, peak), wantDBm, want)
		}
	}
}

func BenchmarkFrame(b *testing.B) {
	f, echoes := NewFrame(usual), crowd(usual, 800)
	for name, derive := range map[string]func(){
		"detections": func() { f.Detections() }, "range-doppler": func() { f.RangeDoppler() },
		"range-angle": func() { f.RangeAngle() }, "cube": func() { f.Cube() },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f.SetEchoes(echoes, 1)
				derive()
			}
		})
	}
}

// setCube makes the frame that of samples from elsewhere, laid out as Cube gives them.
func (f *Frame) setCube(cube []complex64) {
	f.forget()
	f.cube, f.grid = append(f.cube, cube...), resized(f.grid, len(cube))
	reverseAxes(f.grid, cube, f.channels, f.radar.Chirps, f.radar.Samples)
	transform(f.grid, f.rows[0], forward)
	for row := range slices.Chunk(f.grid, f.rowLength) {
		transform(row, f.rows[0][:f.channels], forward)
		f.swapDopplerHalves(row)
	}
	f.spectrum = resized(f.spectrum, len(cube))
	f.applyWindows(1/float32(f.radar.Samples*f.radar.Chirps), func(row []complex64, bin int) { copy(row, f.row(f.grid, bin)) })
}
