{{- $claim := include "kgc.backupClaim" . -}}
{{- $kubeconfigs := include "kgc.kubeconfigs" . -}}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "kgc.metadata" . | nindent 2 }}
spec:
  schedule: {{ quote .Values.schedule }}
  suspend: {{ .Values.suspend | default false }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: {{ int .Values.startingDeadlineSeconds }}
  successfulJobsHistoryLimit: {{ int .Values.successfulJobsHistoryLimit }}
  failedJobsHistoryLimit: {{ int .Values.failedJobsHistoryLimit }}
  jobTemplate:
    metadata:
      labels:
        {{- include "kgc.labels" . | nindent 8 }}
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: {{ int .Values.activeDeadlineSeconds }}
      template:
        metadata:
          labels:
            {{- include "kgc.podLabels" . | nindent 12 }}
          {{- with .Values.podAnnotations }}
          annotations:
            {{- toYaml . | nindent 12 }}
          {{- end }}
        spec:
          restartPolicy: Never
          serviceAccountName: {{ include "kgc.serviceAccountName" . | quote }}
          automountServiceAccountToken: true
          enableServiceLinks: false
          terminationGracePeriodSeconds: {{ int .Values.terminationGracePeriodSeconds }}
          securityContext:
            {{- $restricted := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") }}
            {{- mergeOverwrite $restricted (.Values.podSecurityContext | default dict) | toYaml | nindent 12 }}
          {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
          {{- with get $.Values $key }}
          {{- dict $key . | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
          containers:
            - name: kgc
              {{- with .Values.image }}
              image: {{ empty .digest | ternary (print .repository ":" (.tag | default $.Chart.AppVersion)) (print .repository "@" .digest) | quote }}
              imagePullPolicy: {{ .pullPolicy }}
              {{- end }}
              command: [kgc]
              args:
                - sweep
                - {{ .Values.armed | ternary "--yes" "--dry-run" }}
                - --config=/etc/kgc/kgc.yaml
                - --output={{ .Values.output }}
                - --log-format={{ .Values.logFormat }}
                {{- if $claim }}
                - --backup-dir=/backups
                {{- with .Values.backup.retention }}
                - --backup-retention={{ . }}
                {{- end }}
                {{- end }}
                {{- if .Values.events }}
                - --events
                {{- end }}
                {{- with .Values.pushgateway }}
                - {{ print "--pushgateway=" . | quote }}
                {{- end }}
                {{- range .Values.extraArgs }}
                - {{ quote . }}
                {{- end }}
              env:
                - name: NODE_OPTIONS
                  value: --max-old-space-size={{ include "kgc.heapMiB" . }}
                - name: HOME
                  value: /tmp
                {{- with include "kgc.notifyEnv" . }}
                {{- . | nindent 16 }}
                {{- end }}
                {{- with .Values.env }}
                {{- toYaml . | nindent 16 }}
                {{- end }}
              {{- with .Values.envFrom }}
              envFrom:
                {{- toYaml . | nindent 16 }}
              {{- end }}
              resources:
                {{- toYaml .Values.resources | nindent 16 }}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - name: config
                  mountPath: /etc/kgc
                  readOnly: true
                - name: tmp
                  mountPath: /tmp
                {{- if $claim }}
                - name: backups
                  mountPath: /backups
                {{- end }}
                {{- if $kubeconfigs }}
                - name: kgc-kubeconfigs
                  mountPath: {{ include "kgc.kubeconfigDir" . }}
                  readOnly: true
                {{- end }}
                {{- with .Values.volumeMounts }}
                {{- toYaml . | nindent 16 }}
                {{- end }}
          volumes:
            - name: config
              configMap:
                name: {{ include "kgc.fullname" . | quote }}
            # In memory, since an adapter's kubeconfig is written here.
            - name: tmp
              emptyDir:
                medium: Memory
                sizeLimit: 16Mi
            {{- if $claim }}
            - name: backups
              persistentVolumeClaim:
                claimName: {{ quote $claim }}
            {{- end }}
            {{- with $kubeconfigs }}
            - name: kgc-kubeconfigs
              projected:
                # 0444: root owns the files, and there may be no fsGroup.
                defaultMode: 292
                sources:
                  {{- . | nindent 18 }}
            {{- end }}
            {{- with .Values.volumes }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
