//go:build !cgo

package contend

import "fmt"

func alternate(string, Setting) (Contender, error) {
	return Contender{}, fmt.Errorf("%w cgo", ErrLacking)
}
