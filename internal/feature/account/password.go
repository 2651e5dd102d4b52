package account

import (
	"context"
	"runtime"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"

	"github.com/feedline/feedline/internal/social"
)

// HashPassword returns an argon2id hash in the PHC string format, with OWASP's parameters: 19 MiB, two passes.
func HashPassword(password string) string {
	hash, err := argon2id.CreateHash(password, &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32})
	if err != nil {
		panic(err) // Only crypto/rand could fail, and it does not.
	}
	return hash
}

// Login is a user's external id with a password.
type Login struct{ ExternalID, Password string }

// checkNotLocked refuses a sign-in with the published password of the demo account, if that is locked.
func (s *Service) checkNotLocked(user *social.User, password string) error {
	if user == nil || s.lockedDemo == nil || *s.lockedDemo != (Login{user.ExternalID, password}) {
		return nil
	}
	return social.Errorf(social.CodeForbidden, "the demo account's password is public, so it works here only with FEEDLINE_DEMO=on")
}

func checkPassword(field, password string) error {
	if utf8.RuneCountInString(password) < social.MinPassword {
		return social.BadInput(field, "the password must have at least %d characters", social.MinPassword)
	}
	return social.CheckText(field, password, social.MaxPassword)
}

const maxHashWait = 5 * time.Second

// hasher bounds how many hashes are under way, and with that the memory that a burst can take.
type hasher chan struct{}

func newHasher() hasher { return make(hasher, min(runtime.GOMAXPROCS(0), 8)) }

func (h hasher) do(ctx context.Context, fn func()) error {
	ctx, cancel := context.WithTimeout(ctx, maxHashWait)
	defer cancel()
	select {
	case h <- struct{}{}:
		defer func() { <-h }()
		fn()
		return nil
	case <-ctx.Done():
		return social.Errorf(social.CodeUnavailable, "too many passwords are being checked; try again shortly")
	}
}

func (h hasher) hash(ctx context.Context, password string) (hash string, err error) {
	err = h.do(ctx, func() { hash = HashPassword(password) })
	return hash, err
}

// verify takes as long for a user without a hash as for one with, so that its timing does not reveal
// which accounts exist.
func (h hasher) verify(ctx context.Context, password, hash string) (match bool, err error) {
	err = h.do(ctx, func() {
		if hash == "" {
			HashPassword(password)
		} else {
			match, _ = argon2id.ComparePasswordAndHash(password, hash) // A malformed hash matches nothing.
		}
	})
	return match, err
}
