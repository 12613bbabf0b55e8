package sim

import (
	"cmp"
	"context"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
)

// access is what the namespace's Roles let a Pod do to Secrets.
type access map[grant]bool

// A grant with no name is for every Secret.
type grant struct{ verb, name string }

func (a access) allows(name string, verbs ...string) bool {
	return !slices.ContainsFunc(verbs, func(verb string) bool {
		return !a[grant{verb, name}] && !a[grant{verb, ""}] && !a[grant{"*", name}] && !a[grant{"*", ""}]
	})
}

// access works the Pod's rights out again only when one of its Roles has changed.
func (p *pod) access(ctx context.Context) (access, error) {
	bound, err := p.boundRoles(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(bound, p.roles) {
		p.roles, p.rights = bound, access{}
		for _, role := range bound {
			for _, rule := range role.Rules {
				p.rights.add(rule)
			}
		}
	}
	return p.rights, nil
}

func (p *pod) boundRoles(ctx context.Context) ([]*rbacv1.Role, error) {
	bindings, err := list[rbacv1.RoleBinding](ctx, p.sim.api, roleBindings)
	if err != nil {
		return nil, err
	}
	isPod := func(subject rbacv1.Subject) bool {
		return subject.Kind == rbacv1.ServiceAccountKind &&
			subject.Name == cmp.Or(p.Spec.ServiceAccountName, "default") &&
			cmp.Or(subject.Namespace, p.Namespace) == p.Namespace
	}
	var bound []*rbacv1.Role
	for _, binding := range bindings {
		if binding.RoleRef.Kind != "Role" || !slices.ContainsFunc(binding.Subjects, isPod) {
			continue
		}
		role, err := get[rbacv1.Role](ctx, p.sim.api, roles, binding.RoleRef.Name)
		if err != nil {
			return nil, err
		}
		if role != nil {
			bound = append(bound, role)
		}
	}
	return bound, nil
}

func (a access) add(rule rbacv1.PolicyRule) {
	covers := func(list []string, value string) bool {
		return slices.Contains(list, value) || slices.Contains(list, "*")
	}
	if !covers(rule.APIGroups, "") || !covers(rule.Resources, "secrets") {
		return
	}
	names := rule.ResourceNames
	if len(names) == 0 {
		names = []string{""}
	}
	for _, verb := range rule.Verbs {
		for _, name := range names {
			a[grant{verb, name}] = true
		}
	}
}

// needs returns a wait unless the Pod may do all of verbs to a Secret.
func (p *pod) needs(ctx context.Context, secret string, verbs ...string) error {
	rights, err := p.access(ctx)
	if err == nil && !rights.allows(secret, verbs...) {
		return waitf("no Role lets it %v Secret %s", verbs, secret)
	}
	return err
}
