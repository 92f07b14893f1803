# The templates here are for Argo Events to fill in, not Helm.
- dest: event
  src:
    dependencyName: github
    dataKey: headers.X-Github-Event.0
- dest: delivery
  src:
    dependencyName: github
    dataKey: headers.X-Github-Delivery.0
- dest: repo
  src:
    dependencyName: github
    dataKey: body.repository.full_name
# 0 for a plain issue and for CI. Without `int`, a large number would print as 1e+06.
- dest: number
  src:
    dependencyName: github
    dataTemplate: >-
      {{- with .Input.body -}}
      {{- if .pull_request -}} {{- int .pull_request.number -}}
      {{- else if and .issue .issue.pull_request -}} {{- int .issue.number -}}
      {{- else -}} 0 {{- end -}}
      {{- end -}}
- dest: sha
  src:
    dependencyName: github
    dataTemplate: >-
      {{- with .Input.body -}}
      {{- if .check_run -}} {{- .check_run.head_sha -}}
      {{- else if .check_suite -}} {{- .check_suite.head_sha -}}
      {{- else if .pull_request -}} {{- .pull_request.head.sha -}}
      {{- else if .sha -}} {{- .sha -}} {{- end -}}
      {{- end -}}
    value: ""  # where the template gives nothing
