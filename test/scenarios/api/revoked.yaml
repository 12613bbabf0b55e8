# Revoked credentials leave names up, and are named as the cause.
- group ingress
- service db
- expect ready service/db
- tailnet fail revoked
- service new
- expect problem service/new TailscaleAPIRefused "credentials are missing, wrong or revoked"
- expect binder/tailsyncer:
    status: {conditions: {TailscaleAPIReady: {status: False, reason: TailscaleCredentialsRejected}}}
- wait drift
- stays ready service/db
- tailnet recover
- expect ready service/new
- expect binder/tailsyncer:
    status: {conditions: {TailscaleAPIReady: {status: True}}}
