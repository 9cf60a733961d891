// Package porting holds the code of docs/porting.md, so that tests compile and
// run it.
package main
