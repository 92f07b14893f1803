apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "prloop.metadata" . | nindent 2 }}
automountServiceAccountToken: false
{{- $role := printf "%s.%s" (include "prloop.name" .) .Release.Namespace }}
{{- range .Values.coderun.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $role }}
  namespace: {{ . | quote }}
  labels:
    {{- include "prloop.labels" $ | nindent 4 }}
rules:
  - apiGroups: [agents.platform]
    resources: [coderuns]
    verbs: [create, list, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $role }}
  namespace: {{ . | quote }}
  labels:
    {{- include "prloop.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $role }}
subjects:
  - kind: ServiceAccount
    name: {{ include "prloop.name" $ }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
