package sim

import (
	"context"
	"maps"
	"path"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// files is the content of a volume or a folder, by relative path.
type files map[string][]byte

var variableReference = regexp.MustCompile(`\$\(\w+\)`)

// environment returns the first container's variables as the kubelet expands them.
func (p *pod) environment() map[string]string {
	fields := map[string]string{
		"metadata.name":      p.Name,
		"metadata.namespace": p.Namespace,
		"metadata.uid":       string(p.UID),
		"status.podIP":       p.ipv4.String(),
		"status.podIPs":      p.ipv4.String() + "," + p.ipv6.String(),
	}
	for key, value := range p.Labels {
		fields["metadata.labels['"+key+"']"] = value
	}
	env := map[string]string{}
	for _, variable := range p.Spec.Containers[0].Env {
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil {
			env[variable.Name] = fields[from.FieldRef.FieldPath]
			continue
		}
		env[variable.Name] = variableReference.ReplaceAllStringFunc(variable.Value, func(reference string) string {
			if value, defined := env[strings.Trim(reference, "$()")]; defined {
				return value
			}
			return reference
		})
	}
	return env
}

// mountVolumes refreshes every volume. One whose source is missing keeps the Pod
// from starting, but keeps its content in a Pod that runs.
func (p *pod) mountVolumes(ctx context.Context) error {
	if p.volumes == nil {
		p.volumes = map[string]files{}
	}
	for _, volume := range p.Spec.Volumes {
		content, missing, err := p.project(ctx, sourcesOf(volume))
		switch {
		case err != nil:
			return err
		case missing == "":
			p.volumes[volume.Name] = content
		case !p.ipv4.IsValid():
			return waitf("volume %s needs %s", volume.Name, missing)
		}
	}
	return nil
}

// source is a Secret or a ConfigMap in a volume.
type source struct {
	secret, configMap string
	items             []corev1.KeyToPath
	optional          *bool
}

func sourcesOf(volume corev1.Volume) []source {
	var sources []source
	if s := volume.Secret; s != nil {
		sources = append(sources, source{secret: s.SecretName, items: s.Items, optional: s.Optional})
	}
	if c := volume.ConfigMap; c != nil {
		sources = append(sources, source{configMap: c.Name, items: c.Items, optional: c.Optional})
	}
	// The API server adds a volume for the ServiceAccount, which no simulated proxy reads.
	if volume.Projected == nil || strings.HasPrefix(volume.Name, "kube-api-access-") {
		return sources
	}
	for _, projection := range volume.Projected.Sources {
		if s := projection.Secret; s != nil {
			sources = append(sources, source{secret: s.Name, items: s.Items, optional: s.Optional})
		}
		if c := projection.ConfigMap; c != nil {
			sources = append(sources, source{configMap: c.Name, items: c.Items, optional: c.Optional})
		}
	}
	return sources
}

// project returns the files of sources, or names the first that is needed and missing.
func (p *pod) project(ctx context.Context, sources []source) (content files, missing string, err error) {
	content = files{}
	for _, source := range sources {
		data, err := p.read(ctx, source)
		if err != nil {
			return nil, "", err
		}
		name, needed := source.secret+source.configMap, source.optional == nil || !*source.optional
		if data == nil && needed {
			return nil, name, nil
		}
		if len(source.items) == 0 {
			maps.Copy(content, data)
		}
		for _, item := range source.items {
			if value, present := data[item.Key]; present {
				content[item.Path] = value
			} else if needed {
				return nil, item.Key + " in " + name, nil
			}
		}
	}
	return content, "", nil
}

// read returns nil if the source does not exist.
func (p *pod) read(ctx context.Context, source source) (files, error) {
	data := files{}
	if source.secret != "" {
		secret, err := get[corev1.Secret](ctx, p.sim.api, secrets, source.secret)
		if secret == nil {
			return nil, err
		}
		maps.Copy(data, secret.Data)
		return data, nil
	}
	configMap, err := get[corev1.ConfigMap](ctx, p.sim.api, configMaps, source.configMap)
	if configMap == nil {
		return nil, err
	}
	maps.Copy(data, configMap.BinaryData)
	for key, text := range configMap.Data {
		data[key] = []byte(text)
	}
	return data, nil
}

// folder returns the files that the container sees directly in dir. Mounts with
// a subPath are left out: they never refresh, so no proxy could work with one.
func (p *pod) folder(dir string) files {
	found := files{}
	for _, mount := range p.Spec.Containers[0].VolumeMounts {
		if mount.SubPath != "" || mount.SubPathExpr != "" {
			continue
		}
		for name, content := range p.volumes[mount.Name] {
			if full := path.Join(mount.MountPath, name); path.Dir(full) == path.Clean(dir) {
				found[path.Base(full)] = content
			}
		}
	}
	return found
}

// file returns nil if there is no such file.
func (p *pod) file(name string) []byte { return p.folder(path.Dir(name))[path.Base(name)] }
