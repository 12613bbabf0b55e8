# A deletion waits for the API, and says so.
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- tailnet fail error-page
- delete ingress/web
- expect problem ingress/web TailscaleAPIUnavailable "cannot be released yet"
- tailnet recover
- wait drift
- expect gone ingress/web
- expect tailnet:
    services: !only {db: {}}
