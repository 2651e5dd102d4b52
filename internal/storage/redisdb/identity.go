package redisdb

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

// ErrAnonymous means that Redis answers, but does not say which process it is.
//
// Nothing stored in Redis could stand in for run_id: a snapshot brings it back with the rest, and
// behind a proxy each shard goes back by itself.
var ErrAnonymous = errors.New("this Redis has no run_id in its INFO, so a restore from a snapshot would go unnoticed; " +
	"it carries live events only, and PostgreSQL answers every read")

// fingerprint names the processes of all masters, if each of them can be used.
func (c *client) fingerprint(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*timeout)
	defer cancel()
	var mu sync.Mutex
	var masters []string
	err := c.eachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		info, err := master.Info(ctx).Result()
		switch {
		case err != nil:
			return err
		case infoField(info, "cluster_enabled") == "1" && !c.cluster:
			return errors.New("it is a cluster; start REDIS_URL with redis+cluster://")
		case strings.Trim(infoField(info, "run_id"), "0") == "":
			return ErrAnonymous
		case infoField(info, "role") != "master" || infoField(info, "loading") == "1":
			return errors.New("it is a replica, or still loading")
		}
		if err := c.probe(ctx, master); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		masters = append(masters, identity(info))
		return nil
	})
	slices.Sort(masters)
	return strings.Join(masters, " "), err
}

// probe runs a script, because a master whose writes are paused answers INFO, but no script. Its two
// keys lie in different slots, so that a sharded proxy shows itself before a delivery is refused.
func (c *client) probe(ctx context.Context, master *redis.Client) error {
	const script = "return 1"
	keys := []string{"feedline:probe:1", "feedline:probe:2"}
	if c.cluster {
		// A key would lead to one master only, but some services refuse a script without any.
		if err := master.Eval(ctx, script, nil).Err(); !isReply(err) || redis.HasErrorPrefix(err, "BUSY") {
			return err
		}
	}
	if !c.sharded.Load() {
		if err := c.redis.Eval(ctx, script, keys).Err(); !c.noteSharding(err) {
			return err
		}
	}
	return c.redis.Eval(ctx, script, keys[:1]).Err()
}

// onConnect catches a restart that broke no command, before the new server answers a read.
func (c *client) onConnect(ctx context.Context, conn *redis.Conn) error {
	info, err := conn.Info(ctx).Result()
	if redis.HasErrorPrefix(err, "NOPERM") {
		return nil // A Sentinel's user need not have INFO. A master that refuses it has no fingerprint.
	}
	// Sentinels and replicas are connected to as well, but hold nothing that is read.
	if err == nil && infoField(info, "role") == "master" && !slices.Contains(strings.Fields(*c.known.Load()), identity(info)) {
		c.distrust()
	}
	return err
}

// identity returns one master's part of the fingerprint. It changes when the master restarts, and when it
// has been a replica in between, because a replica takes on the data of another server, which may be behind.
//
// master_replid would show both, but it also changes at a backup or a first replica, which lose nothing.
func identity(info string) string {
	asReplica := infoField(info, "total_net_repl_input_bytes")
	switch asReplica {
	case "": // Redis counts these bytes from version 7.
		asReplica = infoField(info, "master_replid")
	case "0": // CONFIG RESETSTAT may have cleared the count. A promotion also leaves this id behind.
		asReplica = infoField(info, "master_replid2")
	}
	return infoField(info, "run_id") + "/" + asReplica
}

func infoField(info, name string) string {
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}
