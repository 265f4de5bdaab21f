package farm

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"navwatch/internal/testing/testfarm"
)

const secret = "s3cret"

func TestAPublicNameHasNoSecret(t *testing.T) {
	for urls, want := range map[string]string{
		"nats://farm:4222":                            "nats://farm:4222",
		"tls://ci:s3cret@farm":                        "tls://farm",
		"nats://s3cret@a:1, nats://ci:s3cret@[::1]:2": "nats://a:1,nats://[::1]:2",
		"nats://ci:s3cret%2F@s3cret@farm":             "nats://farm",
		"wss://farm/s3cret?token=s3cret":              "wss://farm",

		"s3cret": "", "ci:s3cret@farm": "", "http://s3cret@farm": "", "nats://s3cret@": "", "nats://ci:s3cret": "",
		"nats://s3cret/x@farm": "", "nats://s3cret?x@farm": "", "nats://s3cret#x@farm": "", "nats://s3cret,x@farm": "",
		"nats://ci:s3cret%zz@farm": "", "nats://ci:s3cret x@farm": "", "nats://farm,": "",
	} {
		got, err := publicName(urls)
		if got != want || (err == nil) != (want != "") || err != nil && strings.Contains(err.Error(), secret) {
			t.Errorf("%s gives %q, %v", urls, got, err)
		}
	}
}

// connect returns the error of a connection made with some variables, and checks that nothing shows the secret.
func connect(t *testing.T, url string, variables ...string) error {
	t.Helper()
	for _, name := range []string{"USER", "PASSWORD", "TOKEN", "CREDS", "NKEY", "CA", "CERT", "KEY"} {
		t.Setenv("NATS_"+name, "")
	}
	for i := 0; i < len(variables); i += 2 {
		t.Setenv(variables[i], variables[i+1])
	}
	f, err := Dial(t.Context(), url, patient)
	if err == nil {
		f.Close()
	}
	if err == nil && strings.Contains(f.Name, secret) || err != nil && strings.Contains(err.Error(), secret) {
		t.Errorf("the secret shows: %v", err)
	}
	return err
}

func as(credentials string, s *testfarm.Server) string {
	return strings.Replace(s.URL, "://", "://"+credentials+"@", 1)
}

func write(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestTokensAndPasswords(t *testing.T) {
	s := testfarm.Start(t, func(o *server.Options) { o.Authorization = secret })
	must(t, connect(t, as(secret, s)))
	must(t, connect(t, s.URL, "NATS_TOKEN", secret))
	wantError(t, connect(t, s.URL), "farm_credentials", "refuses")
	wantError(t, connect(t, as(secret+"2", s)), "farm_credentials", "refuses")

	s = testfarm.Start(t, func(o *server.Options) { o.Username, o.Password = "ci", secret+"/" })
	must(t, connect(t, as("ci:"+secret+"%2F", s)))
	must(t, connect(t, s.URL, "NATS_USER", "ci", "NATS_PASSWORD", secret+"/"))
	wantError(t, connect(t, as("ci:"+secret, s)), "farm_credentials", "refuses")
	s.Stop()
	wantError(t, connect(t, as("ci:"+secret, s)), "farm_unreachable", s.URL)
}

func TestKeyFiles(t *testing.T) {
	key, err := nkeys.CreateUser()
	must(t, err)
	public, err := key.PublicKey()
	must(t, err)
	seed, err := key.Seed()
	must(t, err)
	s := testfarm.Start(t, func(o *server.Options) { o.Nkeys = []*server.NkeyUser{{Nkey: public}} })
	must(t, connect(t, s.URL, "NATS_NKEY", write(t, seed)))
	for _, name := range []string{"NATS_CREDS", "NATS_NKEY", "NATS_CA", "NATS_CERT"} {
		wantError(t, connect(t, s.URL, name, secret), "farm_credentials", name)
		wantError(t, connect(t, s.URL, name, write(t, []byte(secret))), "farm_credentials", name)
	}
}

// certify returns the files of a certificate that signs itself, and a server's settings that demand it of clients too.
func certify(t *testing.T) (certFile, keyFile string, demand func(*server.Options)) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	certFile = write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	keyFile = write(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	config, err := server.GenTLSConfig(&server.TLSConfigOpts{CertFile: certFile, KeyFile: keyFile, CaFile: certFile, Verify: true})
	must(t, err)
	return certFile, keyFile, func(o *server.Options) { o.TLSConfig, o.TLSVerify, o.TLSTimeout = config, true, 60 }
}

func TestAServerThatWantsTheTLSHandshakeFirst(t *testing.T) {
	certFile, keyFile, demand := certify(t)
	s := testfarm.Start(t, demand, func(o *server.Options) { o.TLSHandshakeFirst = true })
	for _, scheme := range []string{"tls", "nats"} {
		must(t, connect(t, scheme+strings.TrimPrefix(s.URL, "tls"), "NATS_CA", certFile, "NATS_CERT", certFile, "NATS_KEY", keyFile))
	}
	for _, name := range []string{"NATS_CA", "NATS_CERT", "NATS_KEY"} {
		t.Setenv(name, "")
	}
	atAnyPace(t, func(t *testing.T, limit time.Duration) error {
		hasty := patient
		hasty.Connect = limit / 4
		_, err := Dial(t.Context(), "nats"+strings.TrimPrefix(s.URL, "tls"), hasty)
		if !says(err, "handshake_first") {
			return fmt.Errorf("without TLS: %w", err)
		}
		if _, err := Dial(t.Context(), s.URL, hasty); !says(err, "NATS_CA") {
			return fmt.Errorf("with an unknown authority: %w", err)
		}
		return nil
	})
}

func TestTLSWithAClientCertificate(t *testing.T) {
	certFile, keyFile, demand := certify(t)
	s := testfarm.Start(t, demand)
	must(t, connect(t, s.URL, "NATS_CA", certFile, "NATS_CERT", certFile, "NATS_KEY", keyFile))
	wantError(t, connect(t, s.URL), "farm_unreachable", "NATS_CA")
	wantError(t, connect(t, s.URL, "NATS_CA", certFile), "farm_unreachable", "NATS_CERT")
}

func TestAServerWithoutJetStream(t *testing.T) {
	s := testfarm.Start(t, func(o *server.Options) { o.JetStream = false })
	wantError(t, connect(t, s.URL), "farm_failed", "--jetstream")
}

func TestPermissions(t *testing.T) {
	t.Parallel()
	user := func(name string, subjects ...string) *server.User {
		allowed := &server.SubjectPermission{Allow: subjects}
		return &server.User{Username: name, Password: secret, Permissions: &server.Permissions{Publish: allowed, Subscribe: allowed}}
	}
	s := testfarm.Start(t, func(o *server.Options) {
		o.Users = []*server.User{user("ci", strings.Fields(neededSubjects)...), user("guest", "_INBOX.>")}
	})
	atAnyPace(t, func(t *testing.T, limit time.Duration) error {
		_, err := Dial(t.Context(), as("guest:"+secret, s), patient.withSilence(limit))
		if says(err, "has not answered") {
			return err
		}
		wantError(t, err, "farm_credentials", neededSubjects)
		return nil
	})
	s.URL = as("ci:"+secret, s)
	startWorker(t, s)
	mustBuildFloors(t, dial(t, s, patient), 1)
}
