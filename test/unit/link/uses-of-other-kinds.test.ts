import { describe, expect, test } from "vitest";
import { kindKey } from "../../../src/model/kind.ts";
import { builtInUses } from "../../../src/rules/uses/built-in.ts";
import { CATALOG, namedBy, USES, type Manifest } from "./use-fixtures.ts";

const RBAC = "rbac.authorization.k8s.io";
const GATEWAY = "Gateway.gateway.networking.k8s.io";
const HELM_RELEASE = "HelmRelease.helm.toolkit.fluxcd.io";
const KUSTOMIZATION = "Kustomization.kustomize.toolkit.fluxcd.io";
const CRD = "CustomResourceDefinition.apiextensions.k8s.io";
const API_SERVICE = "APIService.apiregistration.k8s.io";

type Row = [kind: string, manifest: Manifest, used: string[]];

const backend = (name: string) => ({ service: { name, port: { number: 80 } } });
const binding = (kind: string) => ({
  roleRef: { apiGroup: RBAC, kind, name: "reader" },
  subjects: [{ kind: "ServiceAccount", name: "runner", namespace: "shop" }],
});
const service = { name: "hook", namespace: "system", port: 443 };
const sources = [
  { kind: "Secret", name: "keys", optional: true },
  { kind: "ConfigMap", name: "values" },
];

test.each<Row>([
  [
    "ServiceAccount",
    { imagePullSecrets: [{ name: "pull" }], secrets: [{ name: "token" }] },
    ["Secret shop/pull by imagePullSecrets[*].name", "Secret shop/token by secrets[*].name"],
  ],
  [
    "Ingress.networking.k8s.io",
    {
      spec: {
        ingressClassName: "nginx",
        tls: [{ hosts: ["a.example.com"] }, { hosts: ["b.example.com"], secretName: "tls" }],
        defaultBackend: backend("fallback"),
        rules: [
          { host: "a.example.com" },
          { http: { paths: [{ backend: { resource: { kind: "Bucket", name: "assets" } } }] } },
          { http: { paths: [{ backend: backend("api") }, { backend: backend("ui") }] } },
        ],
      },
    },
    [
      "IngressClass.networking.k8s.io nginx by spec.ingressClassName",
      "Secret shop/tls by spec.tls[*].secretName",
      "Service shop/api by spec.rules[*].http.paths[*].backend.service.name",
      "Service shop/fallback by spec.defaultBackend.service.name",
      "Service shop/ui by spec.rules[*].http.paths[*].backend.service.name",
    ],
  ],
  [`RoleBinding.${RBAC}`, binding("Role"), [`Role.${RBAC} shop/reader by roleRef.name`]],
  [`RoleBinding.${RBAC}`, binding("ClusterRole"), [`ClusterRole.${RBAC} reader by roleRef.name`]],
  [`ClusterRoleBinding.${RBAC}`, binding("ClusterRole"), [`ClusterRole.${RBAC} reader by roleRef.name`]],
  ...["Mutating", "Validating"].map((type): Row => [
    `${type}WebhookConfiguration.admissionregistration.k8s.io`,
    {
      webhooks: [
        { clientConfig: { url: "https://hook.example.com" } },
        { clientConfig: { service } },
        { clientConfig: { service: { name: "policy", namespace: "audit" } } },
      ],
    },
    [
      "Service audit/policy by webhooks[*].clientConfig.service.name",
      "Service system/hook by webhooks[*].clientConfig.service.name",
    ],
  ]),
  [API_SERVICE, { spec: { service } }, ["Service system/hook by spec.service.name"]],
  [
    CRD,
    { spec: { conversion: { strategy: "Webhook", webhook: { clientConfig: { service } } } } },
    ["Service system/hook by spec.conversion.webhook.clientConfig.service.name"],
  ],
  [
    GATEWAY,
    {
      spec: {
        listeners: [
          { protocol: "HTTP" },
          { protocol: "TLS", tls: { mode: "Passthrough" } },
          { protocol: "HTTPS", tls: { certificateRefs: [{ name: "near" }] } },
          {
            protocol: "HTTPS",
            tls: {
              certificateRefs: [
                { group: "", kind: "Secret", name: "far", namespace: "certs" },
                { group: "example.com", kind: "Vault", name: "other" },
              ],
            },
          },
        ],
      },
    },
    [
      "Secret certs/far by spec.listeners[*].tls.certificateRefs[*].name",
      "Secret shop/near by spec.listeners[*].tls.certificateRefs[*].name",
    ],
  ],
  ...["HTTP", "GRPC", "TCP", "TLS", "UDP"].map((protocol): Row => [
    `${protocol}Route.gateway.networking.k8s.io`,
    {
      spec: {
        parentRefs: [
          { name: "near" },
          { kind: "Gateway", name: "far", namespace: "edge" },
          { group: "example.com", kind: "Mesh", name: "other" },
        ],
        rules: [
          {},
          { backendRefs: [{ name: "near", port: 80 }] },
          {
            backendRefs: [
              { group: "", kind: "Service", name: "far", namespace: "api", port: 80 },
              { group: "multicluster.x-k8s.io", kind: "ServiceImport", name: "other" },
            ],
          },
        ],
      },
    },
    [
      `${GATEWAY} edge/far by spec.parentRefs[*].name`,
      `${GATEWAY} shop/near by spec.parentRefs[*].name`,
      "Service api/far by spec.rules[*].backendRefs[*].name",
      "Service shop/near by spec.rules[*].backendRefs[*].name",
    ],
  ]),
  ["Certificate.cert-manager.io", { spec: { secretName: "tls" } }, ["Secret shop/tls by spec.secretName"]],
  // A ClusterIssuer's Secrets are in a namespace that only cert-manager's flags name.
  ...Object.entries({ Issuer: "shop", ClusterIssuer: "*" }).flatMap(([kind, place]): Row[] => [
    [
      `${kind}.cert-manager.io`,
      { spec: { ca: { secretName: "ca" } } },
      [`Secret ${place}/ca by spec.ca.secretName`],
    ],
    [
      `${kind}.cert-manager.io`,
      { spec: { acme: { privateKeySecretRef: { name: "account" } } } },
      [`Secret ${place}/account by spec.acme.privateKeySecretRef.name`],
    ],
  ]),
  [
    HELM_RELEASE,
    { spec: { targetNamespace: "elsewhere", valuesFrom: sources } },
    ["ConfigMap shop/values by spec.valuesFrom[*].name", "Secret shop/keys by spec.valuesFrom[*].name"],
  ],
  [
    KUSTOMIZATION,
    {
      spec: {
        decryption: { provider: "sops", secretRef: { name: "age" } },
        postBuild: { substituteFrom: sources },
      },
    },
    [
      "ConfigMap shop/values by spec.postBuild.substituteFrom[*].name",
      "Secret shop/age by spec.decryption.secretRef.name",
      "Secret shop/keys by spec.postBuild.substituteFrom[*].name",
    ],
  ],
  [
    "Prometheus.monitoring.coreos.com",
    { spec: { secrets: ["etcd", "kafka"], configMaps: ["targets"] } },
    [
      "ConfigMap shop/targets by spec.configMaps[*]",
      "Secret shop/etcd by spec.secrets[*]",
      "Secret shop/kafka by spec.secrets[*]",
    ],
  ],
  [
    "Alertmanager.monitoring.coreos.com",
    { spec: { configSecret: "routes", secrets: ["pager"], configMaps: ["templates"] } },
    [
      "ConfigMap shop/templates by spec.configMaps[*]",
      "Secret shop/pager by spec.secrets[*]",
      "Secret shop/routes by spec.configSecret",
    ],
  ],
])("a %s uses what it names (%#)", (kind, manifest, used) => {
  expect(namedBy(kind, manifest)).toEqual(used);
});

// A doubt here would hold every orphan of the used kind.
describe("a user without its optional fields uses nothing, and leaves no doubt", () => {
  test.each(CATALOG.kinds.map(kindKey))("%s", (kind) => {
    expect(namedBy(kind, {})).toEqual([]);
    if (kind !== "Pod") expect(namedBy(kind, { spec: {}, status: {} })).toEqual([]);
  });

  test.each<[string, Manifest]>([
    ["ServiceAccount", { imagePullSecrets: [{}], secrets: null }],
    ["StorageClass.storage.k8s.io", { parameters: {} }],
    ["Rollout.argoproj.io", { spec: { template: null } }],
    [API_SERVICE, { spec: { group: "apps", service: null } }],
    [CRD, { spec: { conversion: { strategy: "None" } } }],
    [CRD, { spec: { conversion: { webhook: { clientConfig: { url: "https://hook.example.com" } } } } }],
    ["Issuer.cert-manager.io", { spec: { selfSigned: {} } }],
    [HELM_RELEASE, { spec: { valuesFrom: [] } }],
    [KUSTOMIZATION, { spec: { decryption: { provider: "sops" }, postBuild: { substitute: { a: "b" } } } }],
  ])("%s with %j", (kind, manifest) => {
    expect(namedBy(kind, manifest)).toEqual([]);
  });

  test("and these tests serve the kinds of every built-in use", () => {
    const bound = new Set(USES.all.flatMap(({ use, template }) => [use, template]));
    expect(builtInUses().filter((use) => !bound.has(use))).toEqual([]);
  });
});

test.each<[string, string, Manifest]>([
  ["a binding's subject", `ClusterRoleBinding.${RBAC}`, { subjects: binding("ClusterRole").subjects }],
  [
    "an autoscaler's target",
    "HorizontalPodAutoscaler.autoscaling",
    { spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" } } },
  ],
  [
    "a volume's claim",
    "PersistentVolume",
    { spec: { claimRef: { kind: "PersistentVolumeClaim", namespace: "shop", name: "db" } } },
  ],
  [
    "a token's account",
    "Secret",
    { metadata: { annotations: { "kubernetes.io/service-account.name": "web" } } },
  ],
  ["an attachment's Node", "VolumeAttachment.storage.k8s.io", { spec: { nodeName: "worker" } }],
  ["an Event's object", "Event", { involvedObject: { kind: "Secret", namespace: "shop", name: "db" } }],
  ["what a selector matches", "Service", { spec: { selector: { app: "web" } } }],
])("%s is not in use", (_, kind, manifest) => {
  expect(namedBy(kind, manifest)).toEqual([]);
});
