// What an app's chart or folder holds, before a tool has marked it.
import type { Json } from "../../cluster/connection.ts";
import type { KubeObject } from "../../cluster/objects.ts";
import { filler } from "../objects.ts";
import type { App } from "./apps.ts";

const RBAC = "rbac.authorization.k8s.io";

type Make = (apiVersion: string, kind: string, fields?: object) => KubeObject;

const selectorOf = (app: App, component: string): Json => ({
  "app.kubernetes.io/name": component,
  "app.kubernetes.io/instance": app.name,
});

function labelsOf(app: App, component: string): Json {
  const ofChart = { "helm.sh/chart": `${app.name}-1.4.2`, "app.kubernetes.io/managed-by": "Helm" };
  return {
    ...selectorOf(app, component),
    "app.kubernetes.io/version": "2.7.1",
    // Argo CD renders a chart too, and makes no release.
    ...(app.owner !== "Kustomization" && ofChart),
  };
}

function maker(app: App, component: string): Make {
  return (apiVersion, kind, fields) => ({
    apiVersion,
    kind,
    metadata: {
      name: `${app.name}-${component}`,
      ...(!kind.startsWith("Cluster") && { namespace: app.name }),
      labels: labelsOf(app, component),
    },
    ...fields,
  });
}

function podTemplate(app: App, component: string): Json {
  const name = `${app.name}-${component}`;
  const probe = { httpGet: { path: "/healthz", port: "http" } };
  const container = {
    name: component,
    image: `registry.example.com/${app.name}/${component}:2.7.1`,
    ports: [{ name: "http", containerPort: 8080 }],
    env: [{ name: "POD_NAME", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } }],
    envFrom: [{ secretRef: { name } }],
    volumeMounts: [{ name: "config", mountPath: "/etc/app" }],
    resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "256Mi" } },
    livenessProbe: probe,
    readinessProbe: probe,
  };
  return {
    metadata: { labels: labelsOf(app, component), annotations: { "checksum/config": filler(44) } },
    spec: {
      serviceAccountName: name,
      containers: [container],
      volumes: [{ name: "config", configMap: { name } }],
    },
  };
}

function workload(app: App, component: string): KubeObject[] {
  const make = maker(app, component);
  const selector = { matchLabels: selectorOf(app, component) };
  return [
    make("v1", "ServiceAccount"),
    make("v1", "ConfigMap", { data: { "app.yaml": `logLevel: info\nseed: ${filler(400)}\n` } }),
    make("v1", "Secret", { data: { DATABASE_URL: filler(96), API_TOKEN: filler(64) } }),
    make("apps/v1", "Deployment", { spec: { replicas: 2, selector, template: podTemplate(app, component) } }),
  ];
}

function service(app: App, component: string): KubeObject {
  const ports = [{ name: "http", port: 80, targetPort: "http" }];
  return maker(app, component)("v1", "Service", { spec: { selector: selectorOf(app, component), ports } });
}

export function manifestsOf(app: App): KubeObject[] {
  const [web, api] = [maker(app, "web"), maker(app, "api")];
  const [webName, apiName] = [`${app.name}-web`, `${app.name}-api`];
  const binding = (kind: string, name: string): object => ({
    roleRef: { apiGroup: RBAC, kind, name },
    subjects: [{ kind: "ServiceAccount", name: apiName, namespace: app.name }],
  });
  const backend = { service: { name: webName, port: { name: "http" } } };
  const http = { paths: [{ path: "/", pathType: "Prefix", backend }] };
  const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: webName };
  const selector = { matchLabels: selectorOf(app, "api") };
  const extras = [
    web("autoscaling/v2", "HorizontalPodAutoscaler", { spec: { scaleTargetRef, maxReplicas: 6 } }),
    api("policy/v1", "PodDisruptionBudget", { spec: { selector, maxUnavailable: 1 } }),
    api("monitoring.coreos.com/v1", "ServiceMonitor", { spec: { selector, endpoints: [{ port: "http" }] } }),
    api(`${RBAC}/v1`, "ClusterRoleBinding", binding("ClusterRole", "system:auth-delegator")),
  ];
  return [
    ...["web", "api", "worker"].flatMap((component) => workload(app, component)),
    service(app, "web"),
    service(app, "api"),
    web("networking.k8s.io/v1", "Ingress", { spec: { rules: [{ host: `${app.name}.example.com`, http }] } }),
    api(`${RBAC}/v1`, "Role", { rules: [{ apiGroups: [""], resources: ["configmaps"], verbs: ["get"] }] }),
    api(`${RBAC}/v1`, "RoleBinding", binding("Role", apiName)),
    extras[Math.floor(app.index / 2) % extras.length] as KubeObject,
  ];
}
