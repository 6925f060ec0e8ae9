version: 1
rules:
  - id: kubernetes.node-leases
    description: Leases of a deleted Node.
    dependents:
      kinds: [Lease.coordination.k8s.io]
      # A kubelet holds its Lease under its Node's name, and never sets acquireTime. Any other is someone's lock.
      # Those that a Node owns are never deleted, but show no-owner-present that the cluster has Nodes.
      where: >-
        object.metadata.namespace == 'kube-node-lease'
        && object.metadata.?ownerReferences.orValue([]).all(ref, ref.kind == 'Node' && ref.name == object.metadata.name)
        && object.?spec.?holderIdentity.orValue(object.metadata.name) == object.metadata.name
        && !object.?spec.?acquireTime.hasValue()
    owner:
      kind: Node
      name: { field: metadata.name }
    keepIf:
      - because: it has an ownerReference, so Kubernetes collects it
        cel: size(object.metadata.?ownerReferences.orValue([])) > 0
      - because: it was renewed lately, so its kubelet may be about to register the Node
        cel: >-
          object.?spec.?renewTime.hasValue() && cel.bind(age, now - timestamp(object.spec.renewTime),
          age < duration('1h') || age.getSeconds() < object.spec.?leaseDurationSeconds.orValue(0))
    allowNamespaces: [kube-node-lease]

  - id: kubernetes.node-storage
    description: CSINodes and VolumeAttachments of a deleted Node.
    nextStep: Delete it. An attachment then waits for its CSI driver to detach the disk.
    action: advisory
    finds: missing-targets
    dependents:
      kinds: [CSINode.storage.k8s.io, VolumeAttachment.storage.k8s.io]
    owner:
      kind: Node
      name: { cel: "resource.kind == 'CSINode' ? object.metadata.name : object.spec.nodeName" }

  - id: kubernetes.abandoned
    description: Pods of a deleted Job, and ReplicaSets of a deleted Deployment.
    nextStep: Delete it, unless it still does its work, or a new owner will adopt it.
    action: advisory
    dependents:
      kinds: [Pod, ReplicaSet.apps]
      hasOwnerReferences: false
      # Kubeflow has set job-name too, but no controller-uid. A Deployment may adopt a ReplicaSet of any name.
      where: >-
        resource.kind == 'Pod'
        ? object.metadata.?labels[?'controller-uid'].hasValue() || object.metadata.?labels[?'batch.kubernetes.io/job-name'].hasValue()
        : object.metadata.?annotations[?'deployment.kubernetes.io/revision'].hasValue()
        && object.metadata.name.endsWith('-' + object.metadata.?labels[?'pod-template-hash'].orValue(''))
    owner:
      - kind: Job.batch
        name:
          cel: >-
            resource.kind != 'Pod' ? null
            : object.metadata.labels[?'batch.kubernetes.io/job-name'].orValue(object.metadata.labels[?'job-name'].orValue(null))
      - kind: Deployment.apps
        name:
          cel: "resource.kind == 'Pod' ? null : dyn(object.metadata.name.substring(0, object.metadata.name.lastIndexOf('-')))"

  - id: kubernetes.lost-namespace
    description: Objects whose Namespace is gone.
    nextStep: Create the Namespace again. To remove all that is in it, then delete it and let its finalizer finish.
    action: advisory
    finds: missing-targets
    # A dump may hold none.
    requires: [Namespace]
    dependents:
      kinds: "*"
      where: resource.kind != 'Event'
    owner:
      kind: Namespace
      name: { field: metadata.namespace }
