.PHONY: e2e-headscale
e2e-headscale: traffic-programs ## Send real traffic with Headscale, from PATH, for a control server (needs root)
	go test -tags headscale -count 1 -parallel 8 -timeout 20m -v $(HEADSCALE_FLAGS) ./test/headscale
