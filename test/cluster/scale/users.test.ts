import { expect, test } from "vitest";
import { fault, named, useCluster } from "../../support/index.ts";
import { DRY_RUN, SWEEP } from "../sweep/fixtures.ts";
import { leaked, stage } from "../uses/stage.ts";

const cluster = useCluster();

const GROUP = "converted.example.com";
const DEFINITIONS = "/customresourcedefinitions";

type Proxy = Awaited<ReturnType<typeof cluster.proxy>>;

const wholeListings = ({ requests }: Proxy, part: string): string[] =>
  requests
    .filter(({ url, headers }) => url.includes(part) && !headers.accept?.includes("PartialObjectMetadata"))
    .map(({ url }) => url);

test("an advisory Service shows the APIService that uses it, for no listing of whole CRDs or local APIs", async () => {
  await cluster.crd(`${GROUP}/v1`, "Idle");
  const { namespace, service } = await stage(cluster);
  const orphan = await service("api", { labels: { parent: "gone" } });
  const api = await cluster.create({
    ...named("apiregistration.k8s.io/v1", "APIService", "v1.served.example.com"),
    spec: {
      group: "served.example.com",
      version: "v1",
      groupPriorityMinimum: 1,
      versionPriority: 1,
      insecureSkipTLSVerify: true,
      service: { namespace, name: "api" },
    },
  });
  const dependents = { kinds: ["Service"], selector: "parent" };
  const owner = { kind: "ConfigMap", name: { label: "parent" } };
  const config = { rules: [{ id: "parents", action: "advisory", dependents, owner }] };
  const proxy = await cluster.proxy();

  const result = await proxy.kgc(`${DRY_RUN} -n ${namespace} --only parents`, { config });
  await cluster.delete(api);

  expect(result.finding(orphan)).toMatchObject({ reason: "advisory", usedBy: [{ name: api.metadata.name }] });
  expect(wholeListings(proxy, DEFINITIONS)).toEqual([]);
  expect(wholeListings(proxy, "/apiservices?labelSelector")).toHaveLength(1);
});

test("CRDs are read whole again before a Service's DELETE only if one has changed", async () => {
  await cluster.crd(`${GROUP}/v1`, "Gadget");
  const definition = named("apiextensions.k8s.io/v1", "CustomResourceDefinition", `gadgets.${GROUP}`);
  const { namespace, service } = await stage(cluster);
  const unused = await service("unused", leaked());
  const quiet = await cluster.proxy();
  expect((await quiet.kgc(`${SWEEP} -n ${namespace}`)).finding(unused)?.outcome).toBe("deleted");
  expect(wholeListings(quiet, DEFINITIONS)).toHaveLength(1);

  const used = await service("converter", leaked());
  const webhook = {
    conversionReviewVersions: ["v1"],
    clientConfig: { service: { namespace, name: "converter" } },
  };
  const proxy = await cluster.proxy();
  // The scan and the plan come first.
  proxy.on(
    DEFINITIONS,
    fault.before(() => cluster.patch(definition, { spec: { conversion: { strategy: "Webhook", webhook } } })),
    { skip: 2, times: 1 },
  );
  const result = await proxy.kgc(`${SWEEP} -n ${namespace}`);

  expect(result.finding(used)).toMatchObject({ outcome: "skipped", usedBy: [{ name: `gadgets.${GROUP}` }] });
  expect(proxy.writes()).toEqual([]);
});
