package neural

import (
	"os"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/compute/support/envutil"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// The probe would allocate up to 512 MB and write to the user's cache folder, to tune language models. The arena
// for activations never returns some of its buffers, and would grow by gigabytes over a fit.
const cpuOptions = "no_probe,activation_arena=false"

var cpu = sync.OnceValues(func() (compute.Backend, error) {
	// GoMLX would pin the main thread of every fit on a machine to the same core. Only this variable stops it.
	if err := os.Setenv(envutil.GoBackendPinWorkers, "false"); err != nil {
		return nil, err
	}
	return gobackend.New(cpuOptions)
})

// computation maps batches [rows, any number] and a network's weights to results.
type computation func(batches, weights []*Node) []*Node

// executor runs a graph on one backend. It keeps the tensors of its batches, so that a call copies each only once.
type executor struct {
	backend compute.Backend
	exec    *graph.Exec
	batches []*tensors.Tensor
}

func newExecutor(backend compute.Backend, batches int, build computation) (*executor, error) {
	exec, err := graph.NewExec(backend, func(nodes []*Node) []*Node { return build(nodes[:batches], nodes[batches:]) })
	return &executor{backend, exec, make([]*tensors.Tensor, batches)}, err
}

// call's results are for the caller to release.
func (e *executor) call(rows int, batches [][]float32, weights ...*tensors.Tensor) (_ []*tensors.Tensor, err error) {
	arguments := make([]any, 0, len(batches)+len(weights))
	for i, values := range batches {
		shape := shapes.Make(dtypes.Float32, rows, len(values)/rows)
		if e.batches[i] == nil || !e.batches[i].Shape().Equal(shape) {
			e.batches[i], err = tensors.FromShapeForBackend(e.backend, 0, shape)
			if err != nil {
				return nil, err
			}
		}
		if err := tensors.AssignFlatData(e.batches[i], values); err != nil {
			return nil, err
		}
		arguments = append(arguments, e.batches[i])
	}
	for _, w := range weights {
		arguments = append(arguments, w)
	}
	return e.exec.Call(arguments...)
}

// release returns buffers to the backend's pool now, instead of at the next garbage collection.
func release(results []*tensors.Tensor) {
	for _, result := range results {
		result.MustFinalizeAll()
	}
}

// valuesOf is a tensor's own memory on the host, which lasts until the tensor is released.
func valuesOf(tensor *tensors.Tensor) (values []float32) {
	tensors.MustConstFlatData(tensor, func(flat []float32) { values = flat })
	return values
}

// program is one of a network's computations. It runs on the CPU, or on the network's card if that has earned trust.
type program struct {
	network *Network
	build   computation
	cpu     *executor
	card    cardProgram
}

func (n *Network) newProgram(batches int, build computation) (*program, error) {
	onCPU, err := newExecutor(n.backend, batches, build)
	return &program{network: n, build: build, cpu: onCPU}, err
}

// onCPU takes the features as its first batch.
func (p *program) onCPU(batches [][]float32) ([]*tensors.Tensor, error) {
	weights := make([]*tensors.Tensor, len(p.network.weights))
	for i, w := range p.network.weights {
		weights[i] = w.tensor
	}
	return p.cpu.call(len(batches[0])/p.network.inputs, batches, weights...)
}

// run lends the results to use.
func (p *program) run(batches [][]float32, use func(results [][]float32)) error {
	fromCard, trusted := p.onCard(batches)
	if trusted {
		use(fromCard)
		return nil
	}
	held, err := p.onCPU(batches)
	if err != nil {
		return err
	}
	defer release(held)
	results := make([][]float32, len(held))
	for i, tensor := range held {
		results[i] = valuesOf(tensor)
	}
	if fromCard != nil {
		p.checkCard(fromCard, results)
	}
	use(results)
	return nil
}
