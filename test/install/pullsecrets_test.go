package install

import "testing"

func TestThePullSecretsReachTheProxies(t *testing.T) {
	for _, test := range []struct{ values, flag, references string }{
		{"--values=" + registryRecipe + "values.yaml", "registry", `[{"name":"registry"}]`},
		{valuesFile(t, `{global: {imagePullSecrets: [b, a]}, imagePullSecrets: [{name: a}]}`), "a,b", `[{"name":"a"},{"name":"b"}]`},
		{valuesFile(t, `{imagePullSecrets: [a], settings: {proxy-image-pull-secrets: "c, D"}}`), "c, D", `[{"name":"c"},{"name":"d"}]`},
	} {
		installed := helmTemplate(t, test.values, "--set=authProxy.enabled=true")
		wantIn(t, "the syncer", syncerPod(t, installed), `"--proxy-image-pull-secrets=`+test.flag+`"`)
		wantIn(t, "the auth proxy's ServiceAccount", installed["ServiceAccount kube-apiserver-auth-proxy"], `"imagePullSecrets":`+test.references)
	}
}
