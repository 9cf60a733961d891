package dropin

// void dropin_allow_go(void);
import "C"

import "github.com/pthreadpool/pthreadpool/internal/clib/loader"

func init() { C.dropin_allow_go() }

//export dropinLoad
func dropinLoad() {
	_ = loader.Load() // if it fails, C finds no function
}
