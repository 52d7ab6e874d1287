//go:build cuda

package neural

import (
	"errors"
	"strings"

	"github.com/gomlx/compute"
	cudabackend "github.com/gomlx/compute-cuda"
)

// openCUDA asks for full float32 products. TF32 keeps 10 bits, which would blunt the comparison with the CPU.
func openCUDA() (compute.Backend, error) {
	backend, err := cudabackend.New("notf32,streams=1")
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n") // a page of the folders that it searched follows
		return nil, errors.New(reason)
	}
	return backend, nil
}
