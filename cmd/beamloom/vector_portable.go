//go:build !(goexperiment.simd && amd64)

package main

import "runtime"

// lackOfVectorCode says why the vector code is not in use.
func lackOfVectorCode() string {
	if runtime.GOARCH != "amd64" {
		return "there is none for " + runtime.GOARCH
	}
	return "build it again with 'make install', or set GOEXPERIMENT=simd for go install"
}
