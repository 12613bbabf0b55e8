# The default name of an egress proxy is cut to fit, just as the stock operator cuts it, so an adopted device keeps its name.
- egress a-namespace-with-a-rather-long-name/a-service-with-a-rather-long-name --group=none --fqdn=db.example.ts.net
- expect tailnet:
    devices: !only {a-namespace-with-a-rather-long-name-a-service-with-a-r-e067d402: {}}
