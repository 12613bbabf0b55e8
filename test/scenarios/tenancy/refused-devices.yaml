# Refused claims of devices count against the cap, so their records are bounded.
- flags --max-claims-per-namespace=2 --max-dedicated-per-namespace=1
- service a --group=none
- service b --group=none
- service c --group=none
- service d --group=none
- service e --group=none
- expect problem service/e TooManyClaims
- expect dedicatedproxy: !len 2
- stays gone dedicatedproxy/ts-e-2789d385fd
