package demo

import (
	_ "embed"
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// script has a line for each account, post and comment, with fields separated by " | ".
//
//go:embed script.txt
var script string

type account struct{ handle, name, bio string }

type thread struct {
	kind                   social.Kind
	author, title, content string
	topics, labels         []string
	replies                []reply
}

type reply struct{ author, content string }

func readAccounts() (accounts []account) {
	for line := range strings.Lines(script) {
		if f := fields(line); f[0] == "account" {
			accounts = append(accounts, account{f[1], f[2], f[3]})
		}
	}
	return accounts
}

// readThreads gives the blogs and questions, newest first.
func readThreads() (threads []thread) {
	for line := range strings.Lines(script) {
		switch f := fields(line); f[0] {
		case "blog", "question":
			threads = append(threads, thread{kind: social.Kind(f[0]), author: f[1], title: f[2], content: f[3]})
		case "about":
			threads[len(threads)-1].topics = strings.Fields(f[1])
		case "labels":
			threads[len(threads)-1].labels = strings.Fields(f[1])
		case "comment":
			last := &threads[len(threads)-1]
			last.replies = append(last.replies, reply{f[1], f[2]})
		}
	}
	return threads
}

func fields(line string) []string { return strings.Split(strings.TrimSpace(line), " | ") }
