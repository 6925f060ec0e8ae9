version: 1
rules:
  - id: kubernetes.node-leases
    description: Leases of a deleted Node.
    dependents:
      kinds: [Lease.coordination.k8s.io]
      hasOwnerReferences: false
      # A kubelet holds its Lease under its Node's name. Any other is someone's lock.
      where: >-
        object.metadata.namespace == 'kube-node-lease'
        && object.?spec.?holderIdentity.orValue(object.metadata.name) == object.metadata.name
    owner:
      kind: Node
      name: { field: metadata.name }
    # A kubelet renews its Lease before its Node is registered, and after that is deleted.
    keepIf: has(object.spec.renewTime) && now - timestamp(object.spec.renewTime) < duration('1h')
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
    nextStep: Delete it, unless its owner will be made again and adopt it.
    action: advisory
    dependents:
      kinds: [Pod, ReplicaSet.apps]
      hasOwnerReferences: false
    owner:
      - kind: Job.batch
        name:
          cel: "resource.kind == 'Pod' ? object.metadata.?labels[?'job-name'].orValue(null) : null"
      - kind: Deployment.apps
        name:
          cel: >-
            resource.kind == 'ReplicaSet' && object.metadata.?annotations[?'deployment.kubernetes.io/revision'].hasValue()
            ? dyn(object.metadata.name.substring(0, object.metadata.name.lastIndexOf('-'))) : null

  - id: kubernetes.lost-namespace
    description: Objects whose Namespace is gone.
    nextStep: Create the Namespace again and delete it, and let its finalizer finish this time.
    action: advisory
    finds: missing-targets
    dependents:
      kinds: "*"
      # What has an owner goes with that.
      hasOwnerReferences: false
      where: resource.kind != 'Event'
    owner:
      kind: Namespace
      name: { field: metadata.namespace }
