apiVersion: v1
kind: Service
metadata:
  {{- include "tailsyncer.metadata" . | nindent 2 }}
spec:
  # A replica that holds an answer back during a burst has to see the calls that end the wait.
  sessionAffinity: ClientIP
  selector:
    {{- include "tailsyncer.syncerLabels" . | nindent 4 }}
  ports:
    - {name: hooks, port: 8443, targetPort: hooks}
    - {name: metrics, port: 9090, targetPort: metrics}
    {{- if include "tailsyncer.admissionPort" . }}
    - {name: admission, port: 443, targetPort: admission}
    {{- end }}
