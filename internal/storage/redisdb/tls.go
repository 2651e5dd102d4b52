package redisdb

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
)

// tlsFiles are the options of REDIS_URL that go-redis does not have.
type tlsFiles struct{ ca, cert, key string }

// takeTLSFiles removes those options from u.
func takeTLSFiles(u *url.URL) tlsFiles {
	query := u.Query()
	take := func(name string) string {
		defer query.Del(name)
		return query.Get(name)
	}
	files := tlsFiles{take("tls_ca_file"), take("tls_cert_file"), take("tls_key_file")}
	u.RawQuery = query.Encode()
	return files
}

// loadInto takes the configuration that go-redis made of the URL, which is nil without TLS.
func (f tlsFiles) loadInto(config *tls.Config) error {
	if config == nil && f != (tlsFiles{}) {
		return errors.New("the tls_ options need a scheme with TLS, such as rediss://")
	}
	if f.ca != "" {
		certs, err := os.ReadFile(f.ca)
		if err != nil {
			return fmt.Errorf("tls_ca_file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(certs) {
			return fmt.Errorf("tls_ca_file: %s holds no PEM certificate", f.ca)
		}
	}
	if f.cert != "" || f.key != "" {
		cert, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return fmt.Errorf("tls_cert_file and tls_key_file: %w", err)
		}
		config.Certificates = []tls.Certificate{cert}
	}
	return nil
}
