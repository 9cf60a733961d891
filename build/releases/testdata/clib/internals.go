package clib

// These were a release's ways into its own internals, and have no equal outside the
// module. They are here so that the tests which call them compile. Those tests are
// in left-out.txt, and do not run.

const readsInternals = "this test reads internals, so it belongs in build/releases/left-out.txt"

func Find(string) error               { panic(readsInternals) }
func SetUsualNames(...string)         { panic(readsInternals) }
func StallProbe()                     { panic(readsInternals) }
func Initializing() bool              { panic(readsInternals) }
func CallbacksReady() <-chan struct{} { panic(readsInternals) }
func Rewind()                         { panic(readsInternals) }
func Entries() int                    { panic(readsInternals) }
func MaxLabelled() int                { panic(readsInternals) }
