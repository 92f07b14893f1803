apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "prloop.metadata" . | nindent 2 }}
data:
  config.toml: {{ required "Pass prloop's settings: --set-file config=config.toml" .Values.config | toJson }}
