package farm

import (
	"cmp"
	"crypto/tls"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"

	"navwatch/internal/base/diag"
)

// publicName returns a list of server URLs without their credentials. Its error quotes nothing, since in a malformed
// URL there is no telling which part is the secret. That is why the NATS client must never see one.
func publicName(urls string) (string, error) {
	var names []string
	for text := range strings.SplitSeq(urls, ",") {
		u, err := url.Parse(strings.TrimSpace(text))
		// An unescaped "/", "?" or "#" in a secret would make its start the host, and a "," leaves a part with no scheme.
		if err != nil || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) || u.Hostname() == "" ||
			strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return "", diag.New("farm_address", "the farm's URL is malformed; write nats://HOST:PORT or tls://HOST:PORT, with commas "+
				"between servers, and percent-encode any punctuation in a password or token")
		}
		names = append(names, u.Scheme+"://"+u.Host)
	}
	return strings.Join(names, ","), nil
}

// asksForTLS reports whether the URLs or the variables demand TLS of the NATS protocol. WebSockets have their own.
func asksForTLS(urls string) bool {
	urls = strings.ToLower(strings.TrimSpace(urls))
	return !strings.HasPrefix(urls, "ws") && (strings.Contains(urls, "tls://") || cmp.Or(os.Getenv("NATS_CA"), os.Getenv("NATS_CERT")) != "")
}

// credentials reads the variables that the nats command reads. An error names the variable and not its value, which
// may be the secret itself where the name of its file was due.
func credentials() ([]nats.Option, error) {
	var options []nats.Option
	if user := os.Getenv("NATS_USER"); user != "" {
		options = append(options, nats.UserInfo(user, os.Getenv("NATS_PASSWORD")))
	}
	if token := os.Getenv("NATS_TOKEN"); token != "" {
		options = append(options, nats.Token(token))
	}
	if path := os.Getenv("NATS_CREDS"); path != "" {
		if _, err := nats.NkeyOptionFromSeed(path); err != nil {
			return nil, badVariable("NATS_CREDS", "a readable file with a user's JWT and seed")
		}
		options = append(options, nats.UserCredentials(path))
	}
	if path := os.Getenv("NATS_NKEY"); path != "" {
		option, err := nats.NkeyOptionFromSeed(path)
		if err != nil {
			return nil, badVariable("NATS_NKEY", "a readable file with a user's seed")
		}
		options = append(options, option)
	}
	if path := os.Getenv("NATS_CA"); path != "" {
		if nats.RootCAs(path)(new(nats.Options)) != nil {
			return nil, badVariable("NATS_CA", "a readable PEM file of certificates")
		}
		options = append(options, nats.RootCAs(path))
	}
	if cert, key := os.Getenv("NATS_CERT"), os.Getenv("NATS_KEY"); cmp.Or(cert, key) != "" {
		if _, err := tls.LoadX509KeyPair(cert, key); err != nil {
			return nil, badVariable("NATS_CERT", "a readable PEM certificate whose key is in the file NATS_KEY")
		}
		options = append(options, nats.ClientCert(cert, key))
	}
	return options, nil
}

func badVariable(name, wanted string) error {
	return diag.New("farm_credentials", "%s does not name %s; correct it, or unset it", name, wanted)
}
