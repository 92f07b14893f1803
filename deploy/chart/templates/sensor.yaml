{{- with .Values.sensor }}
{{- if .enabled }}
# Forwards where to look, and nothing that anyone wrote. prloop reads the pull request itself.
apiVersion: argoproj.io/v1alpha1
kind: Sensor
metadata:
  name: {{ include "prloop.name" $ }}
  namespace: {{ .namespace | default $.Release.Namespace | quote }}
  labels:
    {{- include "prloop.labels" $ | nindent 4 }}
spec:
  replicas: {{ .replicas }}
  eventBusName: {{ .eventBus | quote }}
  dependencies:
    - name: github
      eventSourceName: {{ .eventSource | quote }}
      eventName: {{ .eventName | quote }}
      filters:
        data:
          - path: headers.X-Github-Event.0
            type: string
            value:  # regular expressions
              - ^issue_comment$
              - ^pull_request(_review(_comment|_thread)?)?$
              - ^(check_run|check_suite|status)$
  triggers:
    - template:
        name: prloop
        http:
          url: http://{{ include "prloop.name" $ }}.{{ $.Release.Namespace }}.svc:{{ $.Values.service.port }}/events
          method: POST
          timeout: 10
          headers:
            Content-Type: application/json
          secureHeaders:
            - name: Authorization
              valueFrom:
                secretKeyRef:
                  name: {{ .secret | quote }}
                  key: {{ .key | quote }}
          payload:
            {{- $.Files.Get "sensor-payload.yaml" | trim | nindent 12 }}
      # The event is acknowledged only once it was sent. prloop takes a repeat as one delivery.
      atLeastOnce: true
      policy:
        status:
          allow: [202]
      retryStrategy:
        steps: 5
        duration: 1s
        factor: 2
{{- end }}
{{- end }}
