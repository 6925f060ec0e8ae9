import { apiVersionOf } from "../../../src/model/kind.ts";
import { OUTCOMES, type Finding, type Report } from "../../../src/model/report.ts";
import { EXTERNAL_KIND } from "../../../src/model/scanned.ts";

export const PLAIN = { width: undefined, color: false };

export function object(kind, namespace, name) {
  return { apiVersion: "v1", kind, ...(namespace && { namespace }), name, uid: `uid-${kind}-${name}` };
}

export function owner(kind, namespace, name, more = {}) {
  const path = `/apis/apps/v1/${namespace ? `namespaces/${namespace}/` : ""}${kind.toLowerCase()}s/${name}`;
  const evidence = `GET ${path}: 404 NotFound`;
  return {
    kind,
    ...(namespace && { namespace }),
    name,
    rule: "owner-refs",
    state: "absent",
    evidence,
    ...more,
  };
}

export function finding(more = {}): Finding {
  return {
    object: object("ReplicaSet", "shop", "web-5d4f8c7b9"),
    createdAt: "2026-02-26T08:00:00Z",
    rule: "owner-refs",
    owners: [owner("Deployment", "shop", "web")],
    decision: "delete",
    reason: "owner-absent",
    message: "its owner is gone",
    outcome: "planned",
    ...more,
  } as Finding;
}

/** A report whose summary follows from its findings. */
export function report(more = {}): Report {
  const { findings = [], gaps = [] } = more as Partial<Report>;
  const count = (key, value) => findings.filter((each) => each[key] === value).length;
  return {
    schemaVersion: 1,
    dryRun: true,
    complete: gaps.length === 0,
    source: "cluster",
    cluster: { server: "https://127.0.0.1:6443", context: "staging" },
    startedAt: "2026-03-01T12:00:00Z",
    durationSeconds: 2.4,
    scope: [],
    summary: {
      scanned: 5210,
      ...Object.fromEntries(
        ["delete", "report", "protected", "unknown"].map((d) => [d, count("decision", d)]),
      ),
      cascade: findings.reduce((sum, f) => sum + (f.decision === "delete" ? (f.cascade?.count ?? 0) : 0), 0),
      volumes: findings.flatMap((f) => (f.decision === "delete" && f.cascade?.volumes) || []).length,
      storageBytes: findings.reduce(
        (sum, f) => sum + (f.decision === "unknown" ? 0 : (f.storageBytes ?? 0)),
        0,
      ),
      outcomes: Object.fromEntries(OUTCOMES.map((outcome) => [outcome, count("outcome", outcome)])),
    },
    limitsExceeded: [],
    findings,
    stuck: [],
    rules: [],
    changes: [],
    gaps,
    warnings: [],
    ...more,
  } as Report;
}

export const DUE = [
  finding({ cascade: { count: 3, kinds: { Pod: 3 } } }),
  finding({
    object: object("ConfigMap", "billing", "invoicer-settings"),
    owners: [owner("StatefulSet", "billing", "invoicer")],
  }),
  ...["pr-41-db", "pr-41-tls"].map((name) =>
    finding({
      object: object("Secret", "shop", name),
      rule: "preview-secrets",
      owners: [owner("Environment", "previews", "pr-41", { rule: "preview-secrets" })],
    }),
  ),
];

export const UNENFORCED = finding({
  object: object("Service", "search", "elastic-http"),
  rule: "removed-kinds",
  owners: [
    owner("Elasticsearch", "search", "elastic", { evidence: "GET /apis: no group offers Elasticsearch" }),
  ],
  decision: "report",
  reason: "not-enforced",
  remedy: "--enforce removed-kinds",
  outcome: "none",
});

export const ADVISORY = finding({
  object: object("Secret", "shop", "old-cert"),
  rule: "cert-manager.secrets",
  advisory: true,
  owners: [owner("Certificate", "shop", "old-cert")],
  decision: "report",
  reason: "advisory",
  outcome: "none",
});

export const HELD = finding({
  object: object("PersistentVolumeClaim", "billing", "data-invoicer-0"),
  owners: [owner("StatefulSet", "billing", "invoicer")],
  decision: "protected",
  reason: "protected-kind",
  message: "PersistentVolumeClaim is a protected kind",
  remedy: "--allow-kinds PersistentVolumeClaim",
  outcome: "none",
});

export const UNKNOWN = finding({
  object: object("ConfigMap", "ml", "trainer-state"),
  owners: [
    owner("Trainer", "ml", "nightly", {
      state: "unknown",
      evidence: "GET /apis/ml.example.com/v1/namespaces/ml/trainers/nightly: 503 ServiceUnavailable",
    }),
  ],
  decision: "unknown",
  reason: "owner-unreadable",
  message: "Trainer nightly could not be read",
  outcome: "none",
});

export const GIB = 1024 ** 3;

/** One leak, which two guards hold. */
export const SET_CLAIMS = [
  HELD,
  { ...HELD, reason: "too-young", message: "it is younger than 5m", remedy: "wait, or lower --min-age" },
].map((each, n) => ({
  ...each,
  object: object("PersistentVolumeClaim", "shop", `data-shop-db-${n}`),
  rule: "kubernetes.statefulset-claims",
  ruleDescription: "Claims of a deleted StatefulSet.",
  storageBytes: 100 * GIB,
  owners: [
    ...["shop-db", "db"].map((name) => owner("StatefulSet", "shop", name)),
    ...["Secret", "ConfigMap"].map((kind) => owner(kind, "shop", "", { selector: "owner=helm,name=shop" })),
  ],
}));

export const RELEASED_VOLUME = {
  ...HELD,
  object: object("PersistentVolume", undefined, "pv-old"),
  rule: "kubernetes.released-volumes",
  ruleDescription: "Volumes whose claim is gone.",
  advisory: true,
  message: "PersistentVolume is a protected kind",
  remedy: "Delete the disk.",
  storageBytes: 50 * GIB,
  volumeHandle: "vol-0abc",
};

export const WEBHOOK = {
  ...ADVISORY,
  object: object("ValidatingWebhookConfiguration", undefined, "policy"),
  rule: "kubernetes.webhooks",
  owners: [owner("Service", "policy", "hook")],
};

export function stuck(kind, namespace, name, message) {
  return { object: object(kind, namespace, name), since: "2026-02-27T11:00:00Z", finalizers: [], message };
}

export const MOUNT = "spec.volumes[*].secret.secretName";

export function user(kind, name, field = MOUNT, more = {}) {
  return { ...object(kind, "shop", name), field, ...more };
}

export const IN_USE = finding({
  object: object("Secret", "shop", "web-tls"),
  decision: "protected",
  reason: "in-use",
  message: `Pod shop/web-1 uses it, through ${MOUNT}, and it has 1 more user`,
  remedy: "--allow-in-use",
  usedBy: [user("Pod", "web-1"), user("Ingress", "web", "spec.tls[*].secretName")],
  outcome: "none",
});

export const CLAIM = finding({
  object: object("PersistentVolumeClaim", "shop", "cart-data"),
  cascade: { count: 1, kinds: { PersistentVolume: 1 }, volumes: ["pv-cart"] },
});

export const ITEM = { ...object("External", "shop", "acme/"), apiVersion: apiVersionOf(EXTERNAL_KIND) };

export const IN_GRACE = finding({
  decision: "protected",
  reason: "grace",
  message: "its grace period of 1h starts when a sweep marks it",
  outcome: "none",
});

export const FORECAST = "After their grace period 120 orphans will be due, which is over --max-deletes 100.";

export function notSeen(kinds) {
  return `Not seen: ${kinds}. Any that go along with these deletions are not guarded, counted or backed up.`;
}

export const GAP = { what: "metrics.k8s.io/v1beta1", why: "503 ServiceUnavailable" };
export const LIMIT = {
  limit: "max-deletes",
  allowed: 2,
  needed: 4,
  remedy: "Review them with --dry-run, then sweep once with --max-deletes 4.",
};

export function forbidden(count) {
  const kinds = [
    "secrets",
    "deployments.apps",
    ...Array.from({ length: count - 2 }, (_, n) => `widget${n}s.example.com`),
  ];
  return kinds.map((what) => ({
    what,
    why: `403 Forbidden: ci-bot may not list ${what} cluster-wide`,
    remedy: "kgc rbac prints the roles that it needs",
  }));
}

export const TYPICAL = report({
  findings: [...DUE, UNENFORCED, ADVISORY, HELD, UNKNOWN],
  gaps: [GAP, ...forbidden(60)],
  changes: [
    {
      action: "mark",
      object: object("Secret", "shop", "pr-44-db"),
      rule: "preview-secrets",
      outcome: "planned",
    },
  ],
  warnings: ["The clock of this machine is 3m ahead of the API server's."],
});

export function many(count, like = finding(), prefix = "job") {
  return Array.from({ length: count }, (_, n) => ({
    ...like,
    object: object(n % 3 ? "ConfigMap" : "Secret", `team-${n % 40}`, `${prefix}-${n}-data`),
    owners: [owner("Job", `team-${n % 40}`, `run-${n}`, { state: like.owners[0].state })],
  }));
}

export function withOutcome(outcome, outcomeMessage = undefined, findings = DUE) {
  return findings.map((each) => ({ ...each, outcome, outcomeMessage }));
}

/** The same text in every field that a cluster, an adapter or a user can fill. */
export function saturated(text) {
  const id = { apiVersion: text, kind: text, namespace: text, name: text, uid: text };
  const owners = [
    {
      kind: text,
      group: text,
      namespace: text,
      name: text,
      selector: text,
      uid: text,
      rule: text,
      state: "absent",
      evidence: text,
    },
  ];
  const cascade = { count: 1, kinds: { [text]: 1 }, volumes: [text] };
  // Enough for the list to be cut.
  const usedBy = Array.from({ length: 6 }, (_, n) => ({
    ...id,
    uid: `${text}${n}`,
    field: text,
    ...(n === 0 && { uses: id }),
  }));
  const fields = {
    object: id,
    createdAt: text,
    ruleDescription: text,
    rule: text,
    owners,
    message: text,
    remedy: text,
    cascade,
    usedBy,
    finalizers: [text],
    storageBytes: 1024,
    volumeHandle: text,
  };
  const stuck = { object: id, since: text, finalizers: [text], message: text };
  const view = {
    schemaVersion: 1,
    complete: false,
    source: "cluster",
    cluster: { server: text, context: text, uid: text },
    gaps: [{ what: text, why: text, rule: text, remedy: text }],
    warnings: [text, notSeen(text)],
  };
  const findings = [
    finding({ outcome: "failed", outcomeMessage: text }),
    finding(),
    finding({ outcome: "deleted" }),
    UNENFORCED,
    ADVISORY,
    HELD,
    UNKNOWN,
    // Enough for a section to be summarised.
    ...many(13, HELD),
  ].map((each) => ({ ...each, ...fields }));
  const node = { kind: text, namespace: text, name: text, selector: text };
  return {
    report: report({
      ...view,
      findings,
      stuck: Array(6).fill(stuck),
      rules: [{ id: text, on: false, why: text, owned: 0, orphaned: 0, unknown: 0 }],
      scope: [text],
      limitsExceeded: [{ ...LIMIT, remedy: text }],
      backup: text,
      restoreCommand: text,
      changes: [{ action: "mark", object: id, rule: text, outcome: "failed", message: text }],
    }),
    explanation: {
      ...view,
      object: id,
      finding: findings[5],
      verdict: text,
      stuck,
      owners,
      guards: [{ guard: text, holds: true, message: text, remedy: text }],
      cascade: { ...cascade, objects: [id] },
      usedBy,
      wouldChange: [text],
    },
    graph: {
      ...view,
      focus: text,
      nodes: [
        { ...node, id: text, state: "absent" },
        { ...node, id: `${text}2`, state: "present", decision: "delete" },
      ],
      edges: [{ owner: text, dependent: `${text}2`, rule: text, state: "absent" }],
      uses: [{ user: text, used: `${text}2`, field: text }],
    },
  };
}

export const HOSTILE = [
  '</script></title><img src=x onerror="document.title=1"><!-- &amp; ]]> \'',
  "` | `` **bold** _it_ ~~del~~ [link](https://example.com) ![i](x) \\| \\",
  "@octocat #1 www.example.com https://example.com a@example.com :smile: $x$ /close",
  '"]; evil -> node [label="\\N\\l"] } %%{init: {}}%% #quot; --> <b>x</b> fa:fa-car $$x$$',
  "\x1b[2J\x1b]0;title\x07\x9b31m\x85\x7f\0\r\n::error::x\n# heading\t",
  "\u202egpj.exe\u2066\u200b\u2028\ufeff\ufffe\uffff\u{e0041}\ud800",
  "日本語の名前 🧹 é",
];

/** A graph from edges like `"a>b"`. Nodes are present unless `nodes` says otherwise. */
export function graph(links, nodes = {}, more = {}) {
  const pairs = links.map((link) => link.split(">"));
  return {
    schemaVersion: 1,
    complete: true,
    source: "cluster",
    cluster: report().cluster,
    gaps: [],
    warnings: [],
    nodes: [...new Set(pairs.flat())].map((id) => ({
      id,
      kind: "Job",
      name: id,
      state: "present",
      ...nodes[id],
    })),
    edges: pairs.map(([owner, dependent]) => ({
      owner,
      dependent,
      rule: "owner-refs",
      state: nodes[owner]?.state ?? "present",
    })),
    uses: [],
    ...more,
  };
}
