apiVersion: v1
kind: Service
metadata:
  {{- include "prloop.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "prloop.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
