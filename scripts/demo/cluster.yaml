# The demo's cluster, created in this order. An ownerReference gets the UID of the object above that
# has its kind and name. Where there is none, its owner is gone.
# What has the label demo/uninstalled is deleted again, once the controllers have acted on it.
# After a change, run: npm run script -- scripts/demo/save-dump.ts

- { apiVersion: v1, kind: Namespace, metadata: { name: shop } }
- { apiVersion: v1, kind: Namespace, metadata: { name: staging } }

# Healthy.

- apiVersion: apps/v1
  kind: Deployment
  metadata: { namespace: shop, name: web }
  spec:
    replicas: 2
    selector: { matchLabels: { app: web } }
    template:
      metadata: { labels: { app: web } }
      spec: { containers: [{ name: web, image: example.com/web:4.2 }] }

- apiVersion: apps/v1
  kind: StatefulSet
  metadata: { namespace: shop, name: cache }
  spec:
    replicas: 1
    selector: { matchLabels: { app: cache } }
    template:
      metadata: { labels: { app: cache } }
      spec: { containers: [{ name: cache, image: example.com/cache:7 }] }

- { apiVersion: example.com/v1, kind: Preview, metadata: { namespace: staging, name: pr-42 } }

- apiVersion: v1
  kind: Secret
  metadata: { namespace: staging, name: pr-42-db, labels: { example.com/preview: pr-42 } }

# A database that was uninstalled. Its controller makes the claims, and they outlive it.

- apiVersion: v1
  kind: PersistentVolume
  metadata: { name: pv-0 }
  spec:
    accessModes: [ReadWriteOnce]
    capacity: { storage: 100Gi }
    claimRef: { namespace: shop, name: data-db-0 }
    csi: { driver: disk.example.com, volumeHandle: vol-0a41 }

- apiVersion: v1
  kind: PersistentVolume
  metadata: { name: pv-1 }
  spec:
    accessModes: [ReadWriteOnce]
    capacity: { storage: 100Gi }
    claimRef: { namespace: shop, name: data-db-1 }
    csi: { driver: disk.example.com, volumeHandle: vol-07c2 }

- apiVersion: apps/v1
  kind: StatefulSet
  metadata: { namespace: shop, name: db, labels: { demo/uninstalled: "true" } }
  spec:
    replicas: 2
    podManagementPolicy: Parallel
    selector: { matchLabels: { app: db } }
    template:
      metadata: { labels: { app: db } }
      spec: { containers: [{ name: db, image: example.com/db:17 }] }
    volumeClaimTemplates:
      - metadata: { name: data }
        spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 100Gi } } }

# A webhook that outlived its Service, so that no Ingress can be created.

- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata: { name: ingress }
  webhooks:
    - name: validate.ingress.example.com
      admissionReviewVersions: [v1]
      sideEffects: None
      failurePolicy: Fail
      clientConfig: { service: { namespace: shop, name: ingress-hook } }
      rules:
        [{ apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [ingresses], operations: [CREATE] }]

# A Namespace that can't go, since the operator that would remove this finalizer went first.

- { apiVersion: v1, kind: Namespace, metadata: { name: legacy, labels: { demo/uninstalled: "true" } } }

- apiVersion: v1
  kind: ConfigMap
  metadata: { namespace: legacy, name: backups, finalizers: [backup.example.com/cleanup] }

# A leak that Kubernetes leaves, because it no longer serves the kind that it names.

- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    namespace: shop
    name: cart-5d8f7c
    ownerReferences: [{ apiVersion: rollouts.example.com/v1, kind: Rollout, name: cart, controller: true }]
  spec:
    replicas: 2
    selector: { matchLabels: { app: cart } }
    template:
      metadata: { labels: { app: cart } }
      spec: { containers: [{ name: cart, image: example.com/cart:1.9 }] }

# A leak that the rule in kgc.yaml finds.

- apiVersion: v1
  kind: Secret
  metadata: { namespace: staging, name: pr-41-db, labels: { example.com/preview: pr-41 } }

# Leaks that the presets find.

- apiVersion: v1
  kind: Secret
  metadata:
    namespace: staging
    name: old-tls
    annotations:
      reflector.v1.k8s.emberstack.com/reflects: shop/old-tls
      reflector.v1.k8s.emberstack.com/auto-reflects: "True"

- apiVersion: v1
  kind: ConfigMap
  metadata:
    namespace: shop
    name: search-config
    labels: { app.kubernetes.io/managed-by: Helm }
    annotations: { meta.helm.sh/release-name: search, meta.helm.sh/release-namespace: shop }

# Near misses, which must stay.

# Its reference names a version that is no longer served, but its owner lives.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    namespace: shop
    name: web-config
    ownerReferences: [{ apiVersion: apps/v1beta1, kind: Deployment, name: web }]

# A copy of it. There is no web in this namespace, but the UID is alive in shop.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    namespace: staging
    name: web-config
    ownerReferences: [{ apiVersion: apps/v1beta1, kind: Deployment, name: web }]

# An orphan that somebody wants.
- apiVersion: v1
  kind: Secret
  metadata: { namespace: staging, name: pr-37-db, labels: { example.com/preview: pr-37, kgc/keep: "true" } }
