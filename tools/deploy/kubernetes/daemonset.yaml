# Labels each node with its verdicts, through Node Feature Discovery.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: pmucheck
  namespace: node-feature-discovery
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: pmucheck}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pmucheck}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      nodeSelector: {kubernetes.io/os: linux}
      containers:
        - name: pmucheck
          # Build the image from Containerfile, push it to your registry, and name it here. This name
          # can never resolve, so an unedited manifest pulls nobody else's image.
          image: registry.invalid/pmucheck
          command:
            - sh
            - -ec
            - while true; do pmucheck --require none -o nfd:/features.d/pmucheck; sleep 3600; done
          # The verdicts hold for pods with this security context. Give it that of the pods that will
          # count events: usually capabilities.add: [PERFMON].
          securityContext:
            runAsUser: 0  # The host's features.d belongs to root.
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          # No CPU limit: throttling would disturb the measurements.
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          volumeMounts:
            - {name: features, mountPath: /features.d}
      volumes:
        - name: features
          hostPath: {path: /etc/kubernetes/node-feature-discovery/features.d, type: DirectoryOrCreate}
