// Package inference is ONNX Runtime's threading model: a session runs a graph
// of operators on an intra-op pool, and in parallel mode also an inter-op pool.
//
// The intra-op pool runs the loops inside an operator. The inter-op pool runs
// independent operators at the same time; it exists only in [Parallel] mode.
// A session either has pools of its own ([NewSession]), or shares the pools of
// an [Environment] and starts no thread.
//
// In a bubble of [testing/synctest] every run is sequential, so operators may use
// the bubble's clock, channels and contexts.
package inference
