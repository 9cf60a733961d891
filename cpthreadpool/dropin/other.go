//go:build !linux || !cgo

package dropin

const definesFunctions = false

func likelyCause() string { return "" }
