package detect

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"

	"beamloom/internal/learn/neural"
)

func (g grid) architecture(outputs int) neural.Architecture {
	if g.paper {
		return g.paperNetwork(outputs)
	}
	return g.compactNetwork(outputs)
}

// paperNetwork is SMOKE's backbone with its two heads, one for the heat and one for the box.
func (g grid) paperNetwork(outputs int) neural.Architecture {
	const headWidth = 256
	return func(l neural.Layers, features *neural.Node) *neural.Node {
		batch := features.Shape().Dim(0)
		x := l.In("backbone").DLA34(graph.Reshape(features, batch, g.rows*g.cellPx, g.columns*g.cellPx, 3))
		head := func(l neural.Layers, outputs int) *neural.Node {
			return l.In("output").Linear(l.NormalConvolution(x, headWidth), outputs)
		}
		heads := []*neural.Node{head(l.In("heat"), placeAt), head(l.In("box"), outputs-placeAt)}
		return graph.Reshape(graph.Concatenate(heads, 3), batch, -1)
	}
}

// compactNetwork is a U-shaped network over maps of stride 8, 16 and 32. It has few and wide layers and no
// normalisation, since the CPU is quick at matrix products and slow at passes over large maps.
func (g grid) compactNetwork(outputs int) neural.Architecture {
	const fineWidth, middleWidth, coarseWidth = 32, 64, 96
	return func(l neural.Layers, features *neural.Node) *neural.Node {
		batch := features.Shape().Dim(0)
		filter := func(name string, x *neural.Node, stride, width int) *neural.Node {
			return activation.Relu(l.In("%s", name).Filter(x, 3, stride, width))
		}
		// Each cell of the coarser map gives the four under it their own values.
		join := func(name string, fine, coarse *neural.Node) *neural.Node {
			rows, columns, width := coarse.Shape().Dim(1), coarse.Shape().Dim(2), fine.Shape().Dim(3)
			spread := graph.Reshape(l.In("%s", name).Linear(coarse, 4*width), batch*rows, columns, 2, 2*width)
			return graph.Add(fine, graph.Reshape(graph.Transpose(spread, 1, 2), fine.Shape().Dimensions...))
		}
		fine := l.In("cells").Dense(graph.Reshape(features, batch, g.rows, g.columns, cellValues), 2*fineWidth)
		fine = l.In("fine").Dense(fine, fineWidth)
		middle := filter("down1", fine, 2, middleWidth)
		middle = graph.Add(middle, filter("middle", middle, 1, middleWidth))
		coarse := filter("down2", middle, 2, coarseWidth)
		coarse = graph.Add(coarse, filter("coarse1", coarse, 1, coarseWidth))
		coarse = graph.Add(coarse, filter("coarse2", coarse, 1, coarseWidth))
		middle = join("up2", middle, coarse)
		middle = graph.Add(middle, filter("merged2", middle, 1, middleWidth))
		fine = join("up1", fine, middle)
		fine = graph.Add(fine, filter("merged1", fine, 1, fineWidth))
		return graph.Reshape(l.In("head").Perceptron(fine, outputs, 2*fineWidth), batch, -1)
	}
}

// refiner passes each pair of columns through one layer, and all of them through a perceptron that the stance steers.
func refiner(outputs int) neural.Architecture {
	const strips, stripWidth, width = faceColumns / 2, 48, 256
	return func(l neural.Layers, features *neural.Node) *neural.Node {
		batch, inputs := features.Shape().Dim(0), features.Shape().Dim(1)
		x := l.In("strips").Dense(neural.Columns(features, 0, strips, faceValues/strips), stripWidth)
		where := l.In("stance").Dense(neural.Columns(features, faceValues, inputs-faceValues), width/2)
		x = l.In("faces").Dense(graph.Concatenate([]*neural.Node{graph.Reshape(x, batch, -1), where}, 1), width)
		for block := range 2 {
			steered := graph.Mul(x, graph.OnePlus(l.In("gain%d", block).Linear(where, width)))
			steered = graph.Concatenate([]*neural.Node{steered, where}, 1)
			x = graph.Add(x, l.In("block%d", block).Perceptron(steered, width, width))
		}
		return l.In("output").Linear(x, outputs)
	}
}
