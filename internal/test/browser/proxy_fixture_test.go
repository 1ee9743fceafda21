package browser

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/porttest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// A proxy runs one of the manual's configurations, from a main file that keeps it on loopback and in its folder.
type proxy struct {
	program, example string
	// main and arguments have DIR for that folder.
	main, arguments string
	// site returns the example's words for an example host, and those for a real host and port.
	site func(example, host, port string) (from, to string)
}

var proxies = []proxy{
	{
		program: "nginx", example: "nginx.conf", arguments: "-p DIR -e stderr -c DIR/main",
		main: `daemon off; master_process off; pid DIR/pid; events {}
			http {
				access_log off;
				client_body_temp_path DIR/temp; proxy_temp_path DIR/temp; fastcgi_temp_path DIR/temp;
				uwsgi_temp_path DIR/temp; scgi_temp_path DIR/temp;
				include DIR/example;
			}`,
		site: func(example, host, port string) (string, string) {
			return "443 ssl;\n    server_name " + example, "127.0.0.1:" + port + " ssl;\n    server_name " + host
		},
	},
	{
		program: "caddy", example: "Caddyfile", arguments: "run --adapter caddyfile --config DIR/main",
		main: `{
				admin off
				auto_https off
				ocsp_stapling off
				skip_install_trust
				default_bind 127.0.0.1
				servers {
					protocols h1 h2
				}
			}
			import DIR/example`,
		site: func(example, host, port string) (string, string) { return example + " {", host + ":" + port + " {" },
	},
}

// route is a host and port that the proxy serves, and the address that it passes requests to.
type route struct{ front, back string }

// start runs the proxy until the test ends, and lets scripts of the origin caller use the app.
// It returns a client that trusts it and follows no redirect.
func (p proxy) start(t *testing.T, latch, app route, caller string) *http.Client {
	t.Helper()
	dir := t.TempDir()
	roots := writeCertificate(t, dir)
	changes := []string{"/etc/ssl/", dir + "/", "127.0.0.1:8080", latch.back, "127.0.0.1:3000", app.back,
		"https://caller.example.com", caller}
	for example, r := range map[string]route{"login.example.com": latch, "app.example.com": app} {
		host, port, _ := strings.Cut(r.front, ":")
		from, to := p.site(example, host, port)
		changes = append(changes, from, to)
	}
	example, err := os.ReadFile(filepath.Join("../../../docs/examples/proxy", p.example))
	check.NoError(t, err)
	for i := 0; i < len(changes); i += 2 {
		if !strings.Contains(string(example), changes[i]) {
			t.Fatalf("%s no longer has %q", p.example, changes[i])
		}
	}
	p.run(t, dir, strings.NewReplacer(changes...).Replace(string(example)), latch.front, app.front)
	return &http.Client{
		Timeout:       patience,
		Transport:     &http.Transport{DialContext: dialLoopback, TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// run serves these sites from a folder until the test ends, and waits for each front to listen.
func (p proxy) run(t *testing.T, dir, sites string, fronts ...string) {
	t.Helper()
	check.NoError(t, os.WriteFile(dir+"/example", []byte(sites), 0o600))
	check.NoError(t, os.WriteFile(dir+"/main", []byte(strings.ReplaceAll(p.main, "DIR", dir)), 0o600))

	log := &servertest.Log{}
	command := exec.Command(pgtest.Need(t, p.program), strings.Fields(strings.ReplaceAll(p.arguments, "DIR", dir))...)
	command.Env = []string{"HOME=" + dir}
	command.Stdout, command.Stderr = log, log
	check.NoError(t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	t.Cleanup(func() {
		_ = command.Process.Kill() // It may have ended already.
		if err := <-ended; t.Failed() {
			t.Logf("%s ended with %v, and logged:\n%s", p.program, err, log)
		}
	})

	for _, front := range fronts {
		servertest.Eventually(t, p.program+" to listen", func() bool {
			if len(ended) > 0 {
				t.Fatalf("%s ended", p.program)
			}
			connection, err := dialLoopback(t.Context(), "tcp", front)
			return err == nil && connection.Close() == nil
		})
	}
}

func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	_, port, _ := strings.Cut(address, ":")
	return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
}

// reservePort returns host with a port that is kept for a proxy.
func reservePort(t *testing.T, host string) string {
	return strings.Replace(porttest.Reserve(t), "127.0.0.1", host, 1)
}

// proxyKey is the key of every proxy's certificate.
var proxyKey = sync.OnceValues(func() (*ecdsa.PrivateKey, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) })

// proxyKeyHash names that key to Chromium. Unless it trusts a certificate it caches nothing, and a test of Back could not fail.
func proxyKeyHash(t *testing.T) string {
	key, err := proxyKey()
	check.NoError(t, err)
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	check.NoError(t, err)
	hash := sha256.Sum256(public)
	return base64.StdEncoding.EncodeToString(hash[:])
}

// writeCertificate makes a certificate for the hosts of example.test, under the file names that the examples use.
func writeCertificate(t *testing.T, dir string) *x509.CertPool {
	key, err := proxyKey()
	check.NoError(t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), DNSNames: []string{"*.example.test"},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check.NoError(t, err)
	public := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	check.NoError(t, os.WriteFile(dir+"/example.com.crt", public, 0o600))
	check.NoError(t, os.WriteFile(dir+"/example.com.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(public)
	return roots
}
