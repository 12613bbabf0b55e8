apiVersion: v2
name: metacontroller-crds
description: Lets the API server store the three kinds that Metacontroller watches
type: application
version: 1.0.0
