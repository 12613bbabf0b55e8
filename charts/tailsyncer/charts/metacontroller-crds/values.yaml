# Off, unless the parent chart has metacontroller.install.
enabled: false
