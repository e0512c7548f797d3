# Three replicas on a PostgreSQL of your own, whose URL is in the secret `rps`. See docs/hosting.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rps
spec:
  replicas: 3
  selector:
    matchLabels: { app: rps }
  template:
    metadata:
      labels: { app: rps }
    spec:
      automountServiceAccountToken: false
      # Kubernetes would otherwise add variables that begin with RPS_, as the server's settings do.
      enableServiceLinks: false
      containers:
        - name: rps
          # CHANGE this to the image that you built from server/Dockerfile and pushed.
          image: YOUR_REGISTRY/rps:TAG
          env:
            # CHANGE the name, or remove this if the service is only for the cluster.
            - name: RPS_PUBLIC_ADDRESS
              value: https://rps.example.com
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: rps, key: DATABASE_URL }
            # A pod that is told to stop serves until it has been taken out of the Service.
            - name: RPS_SHUTDOWN_DELAY
              value: 10s
          ports:
            - { name: rps, containerPort: 50051 }
          # The first replica of a new version may migrate the database before it answers.
          startupProbe:
            httpGet: { path: /health, port: rps }
            periodSeconds: 2
            failureThreshold: 150
          # A replica that cannot reach the database gets no calls, but recovers with no restart.
          readinessProbe:
            httpGet: { path: /health/storage, port: rps }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /health, port: rps }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 250m, memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
---
apiVersion: v1
kind: Service
metadata:
  name: rps
spec:
  selector: { app: rps }
  ports:
    # h2c asks a gateway to speak HTTP/2 to the pods, which gRPC needs.
    - { name: rps, port: 50051, appProtocol: kubernetes.io/h2c }
