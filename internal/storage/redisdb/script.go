package redisdb

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/tracing"
)

// Script is a Lua script. It must be safe to run twice, and late: a command that timed out may still arrive.
type Script struct{ spanName, source, hash string }

// NewScript returns the script with this source. Its name is for traces.
//
//go:noinline
func NewScript(name, source string) Script {
	return Script{spanName: "EVALSHA " + name, source: source, hash: redis.NewScript(source).Hash()}
}

// Call is the keys and arguments of one call of a script.
type Call struct {
	Keys []string
	Args []any
}

func (c *client) Run(ctx context.Context, script Script, calls ...Call) ([]any, error) {
	if !c.Up() {
		return nil, ErrDown
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()

	ctx, span := tracing.From(ctx).StartCall(ctx, "redis", script.spanName)
	span.SetInt("db.operation.batch.size", len(calls))
	replies, err := c.send(ctx, redis.Scripter.EvalSha, script.hash, calls)
	if redis.HasErrorPrefix(err, "NOSCRIPT") {
		replies, err = c.send(ctx, redis.Scripter.Eval, script.source, calls)
	}
	span.End(err)
	c.noteSharding(err)
	if err != nil && !isReply(err) {
		c.distrust()
	}
	if err == nil && !c.Up() {
		err = ErrDown // The answer may be from a server that has only just been seen.
	}
	return replies, err
}

type evalCommand func(to redis.Scripter, ctx context.Context, script string, keys []string, args ...any) *redis.Cmd

func (c *client) send(ctx context.Context, eval evalCommand, script string, calls []Call) ([]any, error) {
	if len(calls) == 1 {
		reply, err := eval(c.redis, ctx, script, calls[0].Keys, calls[0].Args...).Result()
		return []any{reply}, err
	}
	pipe := c.redis.Pipeline()
	cmds := make([]*redis.Cmd, len(calls))
	for i, call := range calls {
		cmds[i] = eval(pipe, ctx, script, call.Keys, call.Args...)
	}
	_, err := pipe.Exec(ctx)
	return collect.Map(cmds, (*redis.Cmd).Val), err
}

// isReply reports whether err is the server's answer, and not a failure to get one.
func isReply(err error) bool {
	_, ok := errors.AsType[redis.Error](err)
	return ok
}

// noteSharding reports whether err says that a proxy has several shards behind it, and remembers that.
func (c *client) noteSharding(err error) bool {
	crossSlot := redis.HasErrorPrefix(err, "CROSSSLOT")
	if crossSlot && !c.sharded.Swap(true) {
		c.opts.Log.Info("Redis is sharded behind its address; sending one key in each call")
	}
	return crossSlot
}

func (c *client) KeysPerCall() int {
	if c.sharded.Load() {
		return 1 // Two keys would lie in different slots.
	}
	return 100
}
