package claim

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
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

// WantsGroup reports whether the object names a group of ours or is given the
// default one, given whether it asks for what no group can do.
func (s *Source) WantsGroup(needsDevice bool) bool {
	return s.NamesOurGroup() || (s.Group() == "" && s.Settings.Ungrouped == settings.UngroupedGroup && !needsDevice)
}

// WantsDevice is the other case. An object that still has a proxy of the stock
// operator's must adopt that before it moves, or the device would stay for good.
func (s *Source) WantsDevice(needsDevice bool) bool {
	return s.Ungrouped && (!s.WantsGroup(needsDevice) || s.AwaitsTakeover())
}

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
