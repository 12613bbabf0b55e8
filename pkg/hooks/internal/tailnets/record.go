package tailnets

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// The keys of the record, besides keyLoginURL.
const (
	keySuffixes    = "suffixes"
	keyFingerprint = "fingerprint"
	keyRefusal     = "refusal"
)

// record says which tailnet the syncer's own credentials must reach. Those are files, which can change under a running
// syncer or between two, so every request that may call the API brings the record along:
//  1. The binder lists the suffixes that the cluster's proxies and names have.
//  2. The anchor stores them with the fingerprint of the credentials in use, for as long as the tailnet is in use.
//  3. A hook whose credentials have another fingerprint first lists their devices, and goes on only if the suffix is there.
//  4. The anchor does the same, and stores the new fingerprint, or else the refusal for the binder to report.
type record struct {
	// suffixes are separated by spaces.
	suffixes, fingerprint, loginServer, refusal string
}

// RecordRule selects the record of the default tailnet.
func RecordRule(settings settings.Settings) webhook.Rule {
	return webhook.Named(secrets, names.DefaultTailnetRecord).In(settings.Namespace)
}

func readRecord(namespace string, related webhook.Set[corev1.Secret]) (record, bool) {
	secret := related.Get(namespace, names.DefaultTailnetRecord)
	if secret == nil {
		return record{}, false
	}
	value := func(key string) string { return string(secret.Data[key]) }
	return record{value(keySuffixes), value(keyFingerprint), value(keyLoginURL), value(keyRefusal)}, true
}

func (r record) secretIn(namespace string) *corev1.Secret {
	// A backup selects Secrets by this label.
	labels, data := map[string]string{names.LabelManaged: "true"}, map[string][]byte{}
	for key, value := range map[string]string{
		keySuffixes: r.suffixes, keyFingerprint: r.fingerprint, keyLoginURL: r.loginServer, keyRefusal: r.refusal,
	} {
		if value != "" {
			data[key] = []byte(value)
		}
	}
	return &corev1.Secret{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: names.DefaultTailnetRecord, Labels: labels},
		Data:       data,
	}
}

func (d *Directory) homeOf(r record) tailnet.Home {
	sameServer := r.loginServer == d.options.Settings.LoginServer
	return tailnet.Home{Suffixes: strings.Fields(r.suffixes), Fingerprint: r.fingerprint, SameServer: sameServer}
}

// findDefault keeps the proxies on their login server until the anchor has accepted another.
func (d *Directory) findDefault(related webhook.Set[corev1.Secret]) Tailnet {
	found := Tailnet{API: d.standard, LoginServer: d.options.Settings.LoginServer}
	if recorded, _ := readRecord(d.options.Settings.Namespace, related); recorded.suffixes != "" {
		if found.API = d.standard.Confined(d.homeOf(recorded)); recorded.fingerprint != d.standard.Fingerprint() {
			found.LoginServer = recorded.loginServer
		}
	}
	return found
}

// Record returns the record of the default tailnet as it should be, or nil if there should be none. The Binder may be nil.
// It calls the API only if the credentials have changed.
func (d *Directory) Record(ctx context.Context, binder *v1alpha1.Binder, related webhook.Set[corev1.Secret]) *corev1.Secret {
	namespace := d.options.Settings.Namespace
	next, exists := readRecord(namespace, related)
	if !hasReported(binder) {
		if !exists {
			return nil
		}
		return next.secretIn(namespace)
	}
	inUse, found := binder.Status.Tailnet("")
	if len(inUse.Suffixes) > 0 {
		next.suffixes = strings.Join(inUse.Suffixes, " ")
	}
	if next.suffixes == "" {
		return nil
	}

	fingerprint, err := d.standard.Fingerprint(), error(nil)
	if exists && !accepts(binder, fingerprint) {
		fingerprint, err = d.standard.Verify(ctx, d.homeOf(next))
	}
	// Nothing uses the tailnet. Returning nil deletes only a record that the anchor owns: one that came from a backup
	// has no owner, and stays for the proxies that are yet to be restored.
	if err == nil && !found && fingerprint == next.fingerprint {
		return nil
	}
	if err == nil {
		next.fingerprint, next.loginServer, next.refusal = fingerprint, d.options.Settings.LoginServer, ""
	} else if other, ok := errors.AsType[*tailnet.OtherTailnetError](err); ok {
		next.refusal = otherTailnet(other, strings.Fields(next.suffixes), "binder "+binder.Name).Message
	}
	return next.secretIn(namespace)
}

// Refusal returns why the syncer's credentials are not used, as the record among a request's Secrets says, or nil.
func Refusal(namespace string, related webhook.Set[corev1.Secret]) *v1alpha1.Problem {
	if recorded, _ := readRecord(namespace, related); recorded.refusal != "" {
		return &v1alpha1.Problem{Reason: reasons.OtherTailnet, Message: recorded.refusal}
	}
	return nil
}

// hasReported is false for a Binder that is missing or new, whose status says nothing of the tailnets in use.
func hasReported(binder *v1alpha1.Binder) bool {
	return binder != nil && binder.Status.ObservedGeneration > 0
}

// accepts reports whether an administrator has annotated the object to accept the credentials with this fingerprint.
func accepts(object metav1.Object, fingerprint string) bool {
	return fingerprint != "" && strings.TrimSpace(object.GetAnnotations()[names.AnnotationAcceptCredentials]) == fingerprint
}

// otherTailnet says what was found, and how to move on purpose. The object is as kubectl takes it.
func otherTailnet(found *tailnet.OtherTailnetError, inUse []string, object string) *v1alpha1.Problem {
	reached := "the tailnet " + strings.Join(found.Suffixes, ", ")
	if found.Devices == 0 {
		reached = "a tailnet that has no devices"
	} else if len(found.Suffixes) == 0 {
		reached = "another login server"
	}
	command := fmt.Sprintf("kubectl annotate --overwrite %s %s=%s", object, names.AnnotationAcceptCredentials, found.Fingerprint)
	return v1alpha1.Problemf(reasons.OtherTailnet,
		"the new credentials lead to %s, and the proxies and names are on %s, so they are not used; put credentials of that tailnet back. "+
			"To move on purpose, first delete what is on it; or, to leave its devices and addresses behind, run: %s",
		reached, strings.Join(inUse, ", "), command)
}

// HomeOf returns what the record among a request's Secrets says, for the hooks that do not watch Secrets.
func HomeOf(namespace string, related webhook.Set[corev1.Secret], cluster types.UID) *v1alpha1.Home {
	recorded, _ := readRecord(namespace, related)
	return &v1alpha1.Home{
		ClusterID: cluster, Suffixes: recorded.suffixes, Fingerprint: recorded.fingerprint, LoginServer: recorded.loginServer,
	}
}

// DefaultAPI returns the API of the default tailnet, given what [HomeOf] returned.
func (d *Directory) DefaultAPI(home *v1alpha1.Home) tailnet.API {
	if home.Suffixes == "" {
		return d.standard
	}
	return d.standard.Confined(d.homeOf(record{suffixes: home.Suffixes, fingerprint: home.Fingerprint, loginServer: home.LoginServer}))
}
