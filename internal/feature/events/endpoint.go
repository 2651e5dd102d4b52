package events

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/feedline/feedline/internal/base/tracing"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

const (
	minSecretBytes = 24 // as Standard Webhooks asks
	answerWithin   = 10 * time.Second
	maxRetryAfter  = time.Hour // so that a mistaken header cannot put a webhook off for days
	maxIdleConns   = 32
	maxAnswerBytes = 64 << 10
)

// WebhookSettings are the operator's flags.
type WebhookSettings struct {
	URL     string   `name:"webhook-url" env:"FEEDLINE_WEBHOOK_URL" placeholder:"URL" help:"Post each event to this URL."`
	Secrets []string `name:"webhook-secret" env:"FEEDLINE_WEBHOOK_SECRET" placeholder:"SECRET" help:"Sign webhooks with each of these: whsec_ and at least 24 bytes in base64."`
	Kinds   []string `name:"webhook-kinds" env:"FEEDLINE_WEBHOOK_KINDS" placeholder:"KIND" help:"Post only these kinds of event. Default: all."`
}

// Endpoint is where webhooks go.
type Endpoint struct {
	url     string
	kinds   []social.EventKind // nil for all
	signers []*standardwebhooks.Webhook
	client  *http.Client
}

// Endpoint returns what the settings describe, or nil if there are none. known lists every kind of
// event. No error repeats the URL or a secret.
func (s WebhookSettings) Endpoint(known []string) (*Endpoint, error) {
	u, err := url.Parse(s.URL)
	switch {
	case s.URL == "" && len(s.Secrets)+len(s.Kinds) == 0:
		return nil, nil
	case s.URL == "":
		return nil, errors.New("FEEDLINE_WEBHOOK_SECRET and FEEDLINE_WEBHOOK_KINDS need FEEDLINE_WEBHOOK_URL; set it, or neither of them")
	case err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || !validPort(u.Port()):
		return nil, errors.New("FEEDLINE_WEBHOOK_URL is not a URL such as https://api.example.com/webhooks")
	case len(s.Secrets) == 0:
		return nil, errors.New("FEEDLINE_WEBHOOK_URL needs FEEDLINE_WEBHOOK_SECRET; make one with: echo whsec_$(openssl rand -base64 32)")
	}
	e := &Endpoint{url: s.URL, client: &http.Client{
		Timeout:       answerWithin,
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: maxIdleConns, IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for i, secret := range s.Secrets {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
		if err != nil || len(key) < minSecretBytes {
			return nil, fmt.Errorf("secret %d of FEEDLINE_WEBHOOK_SECRET is not whsec_ and at least %d bytes in base64", i+1, minSecretBytes)
		}
		signer, err := standardwebhooks.NewWebhookRaw(key)
		if err != nil {
			return nil, err
		}
		e.signers = append(e.signers, signer)
	}
	for _, kind := range s.Kinds {
		if kind = strings.TrimSpace(kind); !slices.Contains(known, kind) {
			return nil, fmt.Errorf("FEEDLINE_WEBHOOK_KINDS has %q, which is none of %s", kind, strings.Join(known, ", "))
		}
		e.kinds = append(e.kinds, social.EventKind(kind))
	}
	return e, nil
}

func validPort(port string) bool {
	_, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil
}

// post makes one attempt, signed for the present time, and returns its result for the metrics.
func (e *Endpoint) post(ctx context.Context, id string, body []byte) (result string, err error) {
	now, signatures := time.Now(), make([]string, len(e.signers))
	for i, signer := range e.signers {
		if signatures[i], err = signer.Sign(id, now, body); err != nil {
			return unanswered, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return unanswered, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "Feedline")
	req.Header.Set(standardwebhooks.HeaderWebhookID, id)
	req.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	req.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	tracing.Pass(ctx, req.Header)
	resp, err := e.client.Do(req)
	if err != nil {
		// The outer error repeats the URL, which may hold a token.
		return unanswered, fmt.Errorf("the webhook endpoint did not answer: %w", errors.Unwrap(err))
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, maxAnswerBytes) // only so that the connection can be used again
	if resp.StatusCode/100 != 2 {
		err := fmt.Errorf("the webhook endpoint answered with the status %d, and only 2xx counts", resp.StatusCode)
		return refused, jobs.RetryAfter(requestedWait(resp, time.Now()), err)
	}
	return delivered, nil
}

// requestedWait returns how long a 429 or a 503 asks the sender to wait, up to maxRetryAfter. Its Retry-After
// header is a number of seconds or a date. Anything else asks for no wait.
func requestedWait(resp *http.Response, now time.Time) time.Duration {
	if resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusServiceUnavailable {
		return 0
	}
	header := resp.Header.Get("Retry-After")
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), maxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(header, 10, 32) // This is 0 for other text, and the largest value for a number that is too large.
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
}

// Close ends the idle connections.
func (e *Endpoint) Close() { e.client.CloseIdleConnections() }
