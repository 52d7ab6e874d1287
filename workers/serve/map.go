package serve

import (
	"context"

	"beamloom/internal/formats/numpy"
	"beamloom/workers/coverage"
	"beamloom/workers/preview"
)

// mapRequest has one receiver, whose element is that of every cell.
type mapRequest struct {
	linksRequest
	// Names has one for each transmitter, or none.
	Names    []string  `json:"names"`
	Labels   []string  `json:"labels"`
	Title    string    `json:"title"`
	CornersM []float64 `json:"corners_m"`
	CellM    float64   `json:"cell_m"`
	HeightM  float64   `json:"height_m"`
	IsPlane  bool      `json:"plane"`
	Effort   float64   `json:"effort"`
}

type mapReply struct {
	Arrays   map[string]array `json:"arrays"`
	Picture  array            `json:"picture"`
	Warnings []string         `json:"warnings"`
}

func (s *server) coverageMap(ctx context.Context, request *mapRequest) (*mapReply, error) {
	set, err := s.linksOf(request.linksRequest)
	if err != nil {
		return nil, err
	}
	o := set.scene
	labels, err := o.labelling(request.Labels)
	if err != nil {
		return nil, err
	}
	if err := o.prepare(set.radio.Settings()); err != nil {
		return nil, err
	}
	wanted := &coverage.Request{
		Geometry: o.geometry, Vehicles: o.vehicles(), Radio: *set.radio, Weather: o.weather, Labels: *labels, Receiver: set.rx[0].Element,
		Area:   coverage.Area{CornersM: request.CornersM, CellM: request.CellM, HeightM: request.HeightM, IsPlane: request.IsPlane},
		Effort: request.Effort,
	}
	for i, tx := range set.tx {
		codebook, err := o.codebook(design{device: tx.device, carrierHz: set.radio.FrequencyHz})
		if err != nil {
			return nil, err
		}
		if i < len(request.Names) {
			tx.Name = request.Names[i]
		}
		wanted.Stations = append(wanted.Stations, coverage.Station{Antenna: tx.Antenna, Codebook: &codebook})
	}
	m, err := coverage.Run(ctx, wanted)
	if err != nil {
		return nil, err
	}
	reply := &mapReply{Arrays: map[string]array{}, Picture: arrayOf(numpy.Uint8, preview.MapPicture(request.Title, m)), Warnings: m.Warnings}
	for _, a := range m.Arrays() {
		reply.Arrays[a.Name] = array{a.DType, a.Shape, a.Bytes}
	}
	return reply, nil
}
