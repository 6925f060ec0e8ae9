version: 1
rules:
  - id: kubernetes.api-services
    description: APIServices whose Service is gone, which breaks discovery.
    finds: missing-targets
    dependents:
      kinds: [APIService.apiregistration.k8s.io]
    owner:
      kind: Service
      name: { field: spec.service.name }
      namespace: { field: spec.service.namespace }
    keepIf:
      - because: the API server calls it Available, however it reaches it
        cel: object.?status.?conditions.orValue([]).exists(each, each.type == 'Available' && each.status == 'True')

  - id: kubernetes.webhooks
    description: Webhooks whose Services are all gone.
    nextStep: "Bring the Service back, or delete the configuration, which lifts its policy. Under failurePolicy: Fail, matching writes fail now."
    action: advisory
    finds: missing-targets
    dependents:
      kinds:
        - ValidatingWebhookConfiguration.admissionregistration.k8s.io
        - MutatingWebhookConfiguration.admissionregistration.k8s.io
      where: object.?webhooks.orValue([]).all(hook, has(hook.clientConfig.service))
    owner:
      each: { field: "webhooks[*].clientConfig.service" }
      kind: Service
      name: { cel: item.name }
      namespace: { cel: item.namespace }

  - id: kubernetes.autoscalers
    description: Autoscalers whose target is gone.
    nextStep: Delete the autoscaler, unless its target is yet to come.
    action: advisory
    finds: missing-targets
    dependents:
      kinds:
        - HorizontalPodAutoscaler.autoscaling
        - VerticalPodAutoscaler.autoscaling.k8s.io
        - ScaledObject.keda.sh
      where: has(object.spec)
    owner:
      each:
        cel: >-
          has(object.spec.scaleTargetRef) ? [object.spec.scaleTargetRef]
          : has(object.spec.targetRef) ? [object.spec.targetRef] : []
      # KEDA's defaults are Deployment and apps/v1. An old autoscaler may name no group, or a retired one.
      kind:
        cel: >-
          cel.bind(kind, item.?kind.orValue('') == '' ? 'Deployment' : item.kind,
          cel.bind(group, item.?apiVersion.orValue('').split('/')[0],
          !(group in ['', 'v1', 'extensions']) ? kind + '.' + group
          : kind in ['Deployment', 'StatefulSet', 'ReplicaSet', 'DaemonSet'] ? kind + '.apps' : kind))
      name: { cel: item.name }
      ifKindRemoved: absent

  - id: kubernetes.ingresses
    description: Ingresses whose Services are all gone.
    nextStep: Delete the Ingress, or point it at a Service that exists.
    action: advisory
    finds: missing-targets
    dependents:
      kinds: [Ingress.networking.k8s.io]
      # A resource backend may still serve. So may the port use-annotation, which to AWS names an action.
      where: >-
        object.spec.?rules.orValue([]).all(rule, rule.?http.?paths.orValue([]).all(path,
        has(path.backend.service) && path.backend.service.?port.?name.orValue('') != 'use-annotation'))
        && !object.spec.?defaultBackend.?resource.hasValue()
        && object.spec.?defaultBackend.?service.?port.?name.orValue('') != 'use-annotation'
    owner:
      # A field path would make an unknown owner of a rule with no `http`.
      - each:
          cel: >-
            object.spec.?rules.orValue([])
            .map(rule, rule.?http.?paths.orValue([]).map(path, path.backend.service.name).join(' '))
            .join(' ').split(' ').filter(name, name != '')
        kind: Service
        name: { cel: item }
      - kind: Service
        name: { field: spec.defaultBackend.service.name }

  - id: kubernetes.selectors
    description: Load balancers and disruption budgets that select nothing.
    nextStep: Delete it, or correct its selector. A load balancer is billed while it exists.
    action: advisory
    finds: missing-targets
    dependents:
      kinds: [Service, PodDisruptionBudget.policy]
      where: >-
        resource.kind == 'Service'
        ? object.spec.?type.orValue('') == 'LoadBalancer' && size(object.spec.?selector.orValue({})) > 0
        : size(object.spec.?selector.?matchLabels.orValue({})) + size(object.spec.?selector.?matchExpressions.orValue([])) > 0
    # A paused workload has no Pods, so its template counts.
    owner:
      - &pod { kind: Pod, labels: { field: spec.selector } }
      - &workload { <<: *pod, kind: Deployment.apps, labelsAt: spec.template.metadata.labels }
      - { <<: *workload, kind: StatefulSet.apps }
      - { <<: *workload, kind: DaemonSet.apps }
      - { <<: *workload, kind: ReplicaSet.apps }
      - { <<: *workload, kind: ReplicationController }
      - { <<: *workload, kind: Job.batch }
      - { <<: *pod, kind: CronJob.batch, labelsAt: spec.jobTemplate.spec.template.metadata.labels }
      # No template has the label by which a Service picks one Pod of a StatefulSet.
      - kind: StatefulSet.apps
        name:
          cel: >-
            cel.bind(pod, object.spec.selector[?'statefulset.kubernetes.io/pod-name'].orValue(''),
            pod.contains('-') ? dyn(pod.substring(0, pod.lastIndexOf('-'))) : null)
