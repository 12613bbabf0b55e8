package routerconfig

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// sourcesFile says which of the table's certificates came from which Secret. The routers do not read it.
	sourcesFile = "sources.json"
	// idDigits is the length of a certificate's key in the table, which is a digest of the chain.
	idDigits = 32
	// maxPairBytes is room for a key of 4,096 bits and a chain of five.
	maxPairBytes = 16 << 10
	// renewalBytes is how far the certificates that are served already may pass a budget, since a renewal can be longer.
	renewalBytes = 24 << 10
)

var (
	noRoom     = reasons.GroupFull
	notAllowed = v1alpha1.Problemf(reasons.OwnCertificatesNotAllowed,
		"TLS Secrets are not copied to the proxies; ask an administrator to set --allow-own-certificates")
)

// certificate is what has become of one Secret. It may have both an id and a problem.
type certificate struct {
	source v1alpha1.SecretReference
	// id is its key in the table. It is empty if the table has nothing from the Secret.
	id      string
	pair    routing.KeyPair
	leaf    *x509.Certificate
	problem *v1alpha1.Problem
}

// keyring is the certificates of one table.
type keyring struct {
	byReference map[v1alpha1.SecretReference]*certificate
	// pairs are by id, and sources has the id for each Secret.
	pairs   map[string]routing.KeyPair
	sources map[string]string
	// bytes is how much of the pairs each hostname was the first to need.
	bytes map[string]int
}

// gather reads the plan's Secrets, and keeps the certificates that fit. Those that are
// served already come first, so that a new one never takes the place of another tenant's.
func (p *Plan) gather(secrets webhook.Set[corev1.Secret], present map[string][]byte) *keyring {
	keys := &keyring{map[v1alpha1.SecretReference]*certificate{}, map[string]routing.KeyPair{}, map[string]string{}, map[string]int{}}
	sources, _ := v1alpha1.Unpack[map[string]string](string(present[sourcesFile]))
	table, _ := v1alpha1.Unpack[struct {
		Certificates map[string]routing.KeyPair `json:"certificates"`
	}](string(present[routing.TableFile]))

	total, byNamespace, sent := 0, map[string]int{}, p.Secrets()
	for i := range p.Names {
		total += p.Names[i].Cost()
	}
	admit := func(name *Name, reference v1alpha1.SecretReference, slack int) {
		if !sent[reference.Namespace].Has(reference.Name) {
			keys.byReference[reference] = leftOut(name, reference)
			return
		}
		found := read(reference, secrets.Get(reference.Namespace, reference.Name), table.Certificates[sources[reference.String()]])
		keys.byReference[reference] = found
		if _, stored := keys.pairs[found.id]; found.id != "" && !stored {
			size := len(v1alpha1.Pack(found.pair))
			if total+size > p.Budget+slack || byNamespace[name.Namespace]+size > p.NamespaceBudget+slack {
				keys.byReference[reference] = leftOut(name, reference)
				return
			}
			keys.pairs[found.id], total = found.pair, total+size
			keys.bytes[name.Hostname] += size
			byNamespace[name.Namespace] += size
		}
		if found.id != "" {
			keys.sources[reference.String()] = found.id
		}
	}
	p.eachReference(func(name *Name, reference v1alpha1.SecretReference, _ bool) {
		if keys.byReference[reference] == nil && sources[reference.String()] != "" {
			admit(name, reference, renewalBytes)
		}
	})
	p.eachReference(func(name *Name, reference v1alpha1.SecretReference, _ bool) {
		if keys.byReference[reference] == nil {
			admit(name, reference, 0)
		}
	})
	return keys
}

func leftOut(name *Name, reference v1alpha1.SecretReference) *certificate {
	return &certificate{problem: v1alpha1.Problemf(noRoom, "the group has no more room for namespace %s, so the certificate "+
		"of Secret %s is not served; share a wildcard certificate, or use another group", name.Namespace, reference)}
}

// read returns the certificate of a Secret, which may be nil. The last one that was read from it outlasts a bad edit, but not a deletion.
func read(source v1alpha1.SecretReference, secret *corev1.Secret, last routing.KeyPair) *certificate {
	if secret == nil {
		return &certificate{problem: v1alpha1.Problemf(reasons.CertificateNotFound,
			"Secret %s does not exist; create it, or see why cert-manager has not", source)}
	}
	chain, key := secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey]
	found, err := parse(chain, key)
	if err != nil {
		found, _ = parse([]byte(last.Certificate), []byte(last.Key))
		found.problem = v1alpha1.Problemf(reasons.CertificateInvalid,
			"Secret %s cannot be used: %v; put a PEM certificate chain in tls.crt, and its key in tls.key", source, err)
	}
	if len(chain) == 0 || len(key) == 0 {
		found.problem = v1alpha1.Problemf(reasons.CertificateNotFound,
			"there is no tls.crt or no tls.key in Secret %s; add them, or see why cert-manager has not", source)
	}
	found.source = source
	return &found
}

// parse encodes a chain and its key afresh, so that nothing else in the two files is copied.
// Its errors quote nothing of them: the holder of a claim may have no right to read the Secret.
func parse(chain, key []byte) (certificate, error) {
	if len(chain)+len(key) > maxPairBytes {
		return certificate{}, fmt.Errorf("tls.crt and tls.key have more than %d KiB", maxPairBytes>>10)
	}
	parsed, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return certificate{}, errors.New("tls.crt and tls.key are not a certificate and the key that belongs to it")
	}
	private, err := x509.MarshalPKCS8PrivateKey(parsed.PrivateKey)
	if err != nil {
		return certificate{}, errors.New("tls.key is of a type that is not supported")
	}
	pair := routing.KeyPair{Key: string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))}
	for _, link := range parsed.Certificate {
		pair.Certificate += string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: link}))
	}
	return certificate{id: names.Digest(idDigits, pair.Certificate), pair: pair, leaf: parsed.Leaf}, nil
}

// refusedByClients says why clients would take none of a listener's certificates. They are served all
// the same, because a client's own error then says more than a failed handshake would.
func refusedByClients(stored []*certificate, hostname string, now time.Time) *v1alpha1.Problem {
	fitting := slices.DeleteFunc(slices.Clone(stored), func(c *certificate) bool { return !covers(c.leaf, hostname) })
	switch {
	case len(stored) == 0 || slices.ContainsFunc(fitting, func(c *certificate) bool { return now.Before(c.leaf.NotAfter) }):
		return nil
	case len(fitting) == 0:
		return v1alpha1.Problemf(reasons.CertificateMismatch,
			"the certificate in Secret %s is not for %s, so clients refuse it; name a Secret whose certificate is", stored[0].source, hostname)
	default:
		return v1alpha1.Problemf(reasons.OwnCertificateExpired, "the certificate in Secret %s expired at %s, so clients refuse it; renew it",
			fitting[0].source, fitting[0].leaf.NotAfter.UTC().Format(time.RFC3339))
	}
}

// covers reports whether a certificate is for some name that a listener takes.
func covers(leaf *x509.Certificate, hostname string) bool {
	if domain, wild := strings.CutPrefix(hostname, "*"); wild {
		return slices.ContainsFunc(leaf.DNSNames, func(name string) bool { return strings.HasSuffix(strings.ToLower(name), domain) })
	}
	return hostname == "" || leaf.VerifyHostname(hostname) == nil
}
