package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/internal/base/pace"
)

// Any error ends the benchmark, as t.Fatal ends a test, so a case reads as a list of its steps. The functions here
// panic, and catchFailure turns that into an error once the servers have been stopped. Call them only on the
// main goroutine. Code on any other returns its error to that one.

type failure struct{ err error }

// catchFailure runs fn, and returns the error that ended it early, if any.
func catchFailure(fn func()) (err error) {
	defer func() {
		caught := recover()
		if f, ok := caught.(failure); ok {
			err = f.err
		} else if caught != nil {
			panic(caught)
		}
	}()
	fn()
	return nil
}

func failf(format string, args ...any) { failOn(fmt.Errorf(format, args...)) }

func failOn(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	failOn(err)
	return value
}

// send returns the reply to a request, and how long it took.
func send(client *load.Client, request load.Request) ([]byte, time.Duration) {
	body, took, err := client.Do(request)
	failOn(err)
	return body, took
}

// sleep fails if ctx ends meanwhile.
func sleep(ctx context.Context, d time.Duration) {
	if !pace.Sleep(ctx, d) {
		failOn(context.Cause(ctx))
	}
}

// logFailure is for cleaning up, where an error must not hide the one that ended the run.
func logFailure(what string, err error) {
	if err != nil {
		log.Printf("cannot %s: %v", what, err)
	}
}
