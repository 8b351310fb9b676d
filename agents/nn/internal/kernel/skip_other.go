//go:build !amd64 || purego

package kernel

type skipBuffers struct{}

func (*Skipper) multiply(p *Product) { multiply(p) }
