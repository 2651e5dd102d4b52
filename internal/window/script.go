package window

import (
	"context"
	"embed"
	"errors"

	"github.com/redis/go-redis/v9"
)

//go:embed scripts/*.lua
var scriptFiles embed.FS

// Every script is safe to run twice, and late: a command that timed out may still arrive.
type scripts struct{ read, apply, deliver, begin, finish *redis.Script }

func loadScripts() scripts {
	load := func(names ...string) *redis.Script {
		var source []byte
		for _, name := range names {
			text, err := scriptFiles.ReadFile("scripts/" + name + ".lua")
			if err != nil {
				panic(err)
			}
			source = append(source, text...)
		}
		return redis.NewScript(string(source))
	}
	return scripts{
		read:    load("read"),
		apply:   load("common", "apply"),
		deliver: load("common", "deliver"),
		begin:   load("common", "begin"),
		finish:  load("common", "finish"),
	}
}

type call struct {
	keys []string
	args []any
}

// run makes some calls of a script in one round trip. It does not stop when ctx does: a client that
// hangs up must neither cost a connection nor look like a fault.
func (c *Cache) run(ctx context.Context, script *redis.Script, calls ...call) ([]*redis.Cmd, error) {
	if !c.Up() {
		return nil, ErrDown
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()

	cmds, err := c.send(ctx, script.EvalSha, calls)
	if redis.HasErrorPrefix(err, "NOSCRIPT") {
		cmds, err = c.send(ctx, script.Eval, calls)
	}
	if _, replied := errors.AsType[redis.Error](err); err != nil && !replied {
		c.distrust()
	}
	if err == nil && !c.Up() {
		err = ErrDown // The answer may be from a server that has only just been seen.
	}
	return cmds, err
}

func (c *Cache) send(
	ctx context.Context, eval func(context.Context, redis.Scripter, []string, ...any) *redis.Cmd, calls []call,
) ([]*redis.Cmd, error) {
	if len(calls) == 1 {
		cmd := eval(ctx, c.client, calls[0].keys, calls[0].args...)
		return []*redis.Cmd{cmd}, cmd.Err()
	}
	pipe := c.client.Pipeline()
	cmds := make([]*redis.Cmd, len(calls))
	for i, call := range calls {
		cmds[i] = eval(ctx, pipe, call.keys, call.args...)
	}
	_, err := pipe.Exec(ctx)
	return cmds, err
}

// keysPerCall is how many windows one script may change. In a cluster they would lie in different slots.
func (c *Cache) keysPerCall() int {
	if c.cluster {
		return 1
	}
	return 100
}
