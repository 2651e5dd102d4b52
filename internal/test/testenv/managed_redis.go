package testenv

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Quirks are the ways in which a managed Redis may differ from a plain one.
type Quirks struct {
	NoRunID bool // INFO has no run_id
	// RefuseScript returns the error for a script with this many keys, or "".
	RefuseScript func(keys int) string
}

// Managed returns a proxy that gives the server some quirks.
func (r *Redis) Managed(quirks Quirks) *Proxy {
	proxy := &Proxy{network: "tcp", addr: r.Addr}
	proxy.URL = "redis://" + proxy.listen(r.t, quirks.relayCommands, quirks.relayReplies)
	return proxy
}

func (q Quirks) relayCommands(to io.Writer, from io.Reader) {
	for commands := bufio.NewReader(from); ; {
		words, err := readCommand(commands)
		if err != nil {
			return
		}
		if strings.HasPrefix(strings.ToLower(words[0]), "eval") && q.RefuseScript != nil {
			keys, _ := strconv.Atoi(words[2])
			if refusal := q.RefuseScript(keys); refusal != "" { // The server says it, which keeps replies in order.
				words = []string{"EVAL", "return redis.error_reply(ARGV[1])", "0", refusal}
			}
		}
		command := fmt.Appendf(nil, "*%d\r\n", len(words))
		for _, word := range words {
			command = fmt.Appendf(command, "$%d\r\n%s\r\n", len(word), word)
		}
		if _, err := to.Write(command); err != nil {
			return
		}
	}
}

func readCommand(from *bufio.Reader) (words []string, err error) {
	var count, size int
	if _, err := fmt.Fscanf(from, "*%d\n", &count); err != nil {
		return nil, err
	}
	for range count {
		if _, err := fmt.Fscanf(from, "$%d\n", &size); err != nil {
			return nil, err
		}
		word := make([]byte, size+len("\r\n"))
		if _, err := io.ReadFull(from, word); err != nil {
			return nil, err
		}
		words = append(words, string(word[:size]))
	}
	return words, nil
}

func (q Quirks) relayReplies(to io.Writer, from io.Reader) {
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadString('\n')
		if rest, ok := strings.CutPrefix(line, "run_id:"); ok && q.NoRunID {
			line = "hidden:" + rest // of the same length
		}
		if _, writeErr := io.WriteString(to, line); err != nil || writeErr != nil {
			return
		}
	}
}
