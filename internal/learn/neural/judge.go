package neural

// Judge measures a network's loss as it runs outside training, and changes no weight.
type Judge struct{ loss *program }

// NewJudge follows the network's weights as they change.
func NewJudge(n *Network, lossOf Loss) (*Judge, error) {
	loss, err := n.newProgram(2, func(batches, weights []*Node) []*Node {
		return []*Node{lossOf(n.logits(batches[0], nil, weights, nil), batches[1])}
	})
	return &Judge{loss}, err
}

// Loss takes a batch as Trainer.Step does.
func (j *Judge) Loss(features, targets []float32) (loss float64, err error) {
	err = j.loss.run([][]float32{features, targets}, func(results [][]float32) { loss = float64(results[0][0]) })
	return loss, err
}
