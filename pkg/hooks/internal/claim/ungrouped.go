package claim

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Each kind of source has two decorators. One selects the objects that name a group,
// by that annotation, and the other those that name none, by names.LabelUngrouped.
// Each has Exposures and a finalizer of its own. While an object moves both are
// called for it, and only the one that is in charge writes its status.

// InCharge reports whether the calling decorator is the one to serve the object.
func (s *Source) InCharge() bool { return s.servedBy(s.Ungrouped) }

// HandedOver reports whether the other decorator is.
func (s *Source) HandedOver() bool { return s.servedBy(!s.Ungrouped) }

func (s *Source) servedBy(ungrouped bool) bool {
	switch {
	case !s.Asks || s.Object.DeletionTimestamp != nil:
		return false
	case ungrouped:
		return s.Group() == "" && s.Settings.ServesUngrouped()
	default:
		return s.NamesOurGroup()
	}
}

// WantsDevice reports whether the object is to have a proxy of its own. One that still has a
// proxy of the stock operator's must adopt that before it moves, or the device would stay for good.
func (s *Source) WantsDevice() bool {
	return s.Group() == "" && (s.NeedsDevice || s.AwaitsTakeover() || !s.followsDefaultGroup())
}

// followsDefaultGroup reports whether an object that names no group is under --ungrouped=group.
// A move costs the address, so an object stays under the mode in which it was first served.
func (s *Source) followsDefaultGroup() bool {
	if proxy := s.DedicatedProxies[s.proxyName()]; proxy != nil && proxy.Spec.Device != nil && proxy.DeletionTimestamp == nil {
		return proxy.Spec.Device.Terms.DefaultGroup
	}
	if s.Settings.Ungrouped == settings.UngroupedGroup {
		return true
	}
	for _, service := range s.VIPServices {
		if service.Spec.Holder.UID == s.Object.UID && service.Spec.Offer.Terms.DefaultGroup {
			return true
		}
	}
	return s.Ungrouped && slices.ContainsFunc(s.claims(), func(exposure *v1alpha1.Exposure) bool {
		return exposure.Spec.Device == nil || exposure.Spec.Device.Terms.DefaultGroup
	})
}

// IsOurs reports whether one of our decorators is to serve the object.
func (s *Source) IsOurs() bool { return s.servedBy(false) || s.servedBy(true) }

// Labels returns the changes to the object's labels. Any decorator puts the mark
// on, and only the one that selects by it takes it off.
func (s *Source) Labels() map[string]*string {
	switch {
	case s.servedBy(true):
		return map[string]*string{names.LabelUngrouped: new("true")}
	case s.Ungrouped:
		return map[string]*string{names.LabelUngrouped: nil}
	default:
		return nil
	}
}

// selected reports whether the calling decorator would be called without its finalizer.
func (s *Source) selected() bool {
	if s.Ungrouped {
		return metav1.HasLabel(*s.Object, names.LabelUngrouped)
	}
	return metav1.HasAnnotation(*s.Object, names.AnnotationProxyGroup)
}

func (s *Source) fenceKey() string {
	if s.Ungrouped {
		return names.AnnotationUngroupedFence
	}
	return names.AnnotationFence
}

// exposureName keeps the two decorators' Exposures apart.
func (s *Source) exposureName(hostname string) string {
	if s.Ungrouped {
		hostname = "ungrouped/" + hostname
	}
	return names.Exposure(s.Object.Name, s.Object.UID, hostname)
}
