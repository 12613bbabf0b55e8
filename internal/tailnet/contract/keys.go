package contract

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const keyLifetime = 10 * time.Minute

var errNoKey = untriedError("no auth key was made")

func (r *run) keyChecks() []check {
	return []check{
		{assumption: "an auth key can be made with the proxies' tags", try: r.makeKey, needed: true},
		{assumption: "a new key is valid, single-use and preauthorized, has its tags and lifetime, and shows no secret", try: r.readKey},
		{assumption: "a new key is listed", try: r.listKeys},
	}
}

// lastChecks delete what the others have used.
func (r *run) lastChecks() []check {
	return []check{
		{assumption: "a deleted device is not found, nor listed", try: r.deleteDevice},
		{assumption: "a call without its scope gets a 403 or a 404", try: r.lackScope},
		{assumption: "a deleted key is invalid or not found", try: r.deleteKey},
	}
}

func (r *run) makeKey(ctx context.Context) (err error) {
	r.askedForKey = true
	r.key, err = r.api.CreateAuthKey(ctx, tailnet.KeyRequest{Tags: r.Tags, Description: r.Name, Lifetime: keyLifetime})
	r.askedForKey = !tailnet.IsRefused(err)
	return require(err, r.key.ID != "", "it has no ID")
}

func (r *run) readKey(ctx context.Context) error {
	key, err := r.api.Key(ctx, r.key.ID)
	if err != nil {
		return err
	}
	can, lifetime := key.Capabilities.Devices.Create, key.Expires.Sub(key.Created)
	return errors.Join(
		require(nil, !key.Invalid && key.Revoked.IsZero(), "it is invalid or revoked"),
		require(nil, !can.Reusable && !can.Ephemeral && can.Preauthorized && sameSet(can.Tags, r.Tags), "its capabilities are %+v", can),
		require(nil, (lifetime-keyLifetime).Abs() < time.Minute, "its lifetime is %v", lifetime),
		require(nil, key.Key == "", "its secret is shown again"),
	)
}

func (r *run) listKeys(ctx context.Context) error {
	keys, err := r.api.Keys(ctx)
	return require(err, slices.ContainsFunc(keys, func(key tailnet.Key) bool { return key.ID == r.key.ID }), "it is not in the list")
}

func (r *run) lackScope(ctx context.Context) error {
	switch {
	case r.ReadOnly == nil:
		return untriedError("it takes a second OAuth client")
	case r.key.ID == "":
		return errNoKey
	}
	return fails(r.ReadOnly.DeleteKey(ctx, r.key.ID), func(err error) bool {
		answer, ok := errors.AsType[*tailnet.Error](err)
		return ok && (answer.Status == http.StatusForbidden || answer.Status == http.StatusNotFound)
	})
}

func (r *run) deleteKey(ctx context.Context) error {
	if r.key.ID == "" {
		return errNoKey
	}
	if err := r.api.DeleteKey(ctx, r.key.ID); err != nil {
		return err
	}
	key, err := r.api.Key(ctx, r.key.ID)
	if tailnet.IsNotFound(err) || err == nil && key.Invalid {
		r.askedForKey = false
		return nil
	}
	return require(err, false, "it is still valid")
}

// removeKey goes by the description if the answer that had the key's ID was lost.
func (r *run) removeKey(ctx context.Context) (err error) {
	if !r.askedForKey {
		return nil
	}
	id := r.key.ID
	if id == "" {
		var keys []tailnet.Key
		keys, err = r.api.Keys(ctx)
		if at := slices.IndexFunc(keys, func(key tailnet.Key) bool { return key.Description == r.Name }); at >= 0 {
			id = keys[at].ID
		}
	}
	if id != "" {
		err = r.api.DeleteKey(ctx, id)
	}
	if err != nil {
		return fmt.Errorf("the auth key %q may be left until it expires: %w", r.Name, err)
	}
	return nil
}
