// Command service is an HTTP inference service whose requests share one pool. Each request gets its
// own view of the pool. The view limits the request's threads, stops its loops if the client
// disconnects, and labels its work in profiles.
//
// The service prints some requests to try, and listens on the loopback interface until it is
// interrupted.
package main

import (
	"context"
	"errors"
	"expvar"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/pthreadpool/pthreadpool"
)

func main() {
	port := flag.Uint("port", 0, "the port on 127.0.0.1; 0 takes a free one")
	limit := flag.Uint("limit", 2, "the most threads for one request; 0 for all")
	flag.Parse()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("curl -d '[[1,0,0,0],[0,2,-1,0]]' http://%v/classify\n", listener.Addr())
	fmt.Printf("curl http://%v/debug/vars\n", listener.Addr())

	pool := pthreadpool.Default()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	s := &service{pool: pool, limit: int(*limit), model: newModel(4, 256, 1000)}
	if err := serve(ctx, listener, s); err != nil {
		log.Fatal(err)
	}
}

var variables = expvar.NewMap("service")

// serve returns once ctx has ended and the requests in progress have been answered.
func serve(ctx context.Context, listener net.Listener, s *service) error {
	variables.Set("pool", expvar.Func(func() any { return s.pool.Stats() }))
	mux := http.NewServeMux()
	mux.HandleFunc("POST /classify", s.classify)
	mux.Handle("GET /debug/vars", expvar.Handler())
	server := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second}

	shutDown := make(chan error, 1)
	stopWatching := context.AfterFunc(ctx, func() { shutDown <- server.Shutdown(context.Background()) })
	defer stopWatching()
	err := server.Serve(listener)
	if !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return <-shutDown
}
