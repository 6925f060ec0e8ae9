import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { printable } from "../../src/model/text.ts";
import { renderReport } from "../../src/report/formats.ts";
import { launchChromium } from "../support/chromium.ts";
import { tempFile } from "../support/temp.ts";
import {
  CLAIM,
  HELD,
  HOSTILE,
  IN_USE,
  many,
  MOUNT,
  notSeen,
  object,
  PLAIN,
  report,
  saturated,
  SET_CLAIMS,
  TYPICAL,
  user,
  WEBHOOK,
  withOutcome,
} from "../unit/report/fixtures.ts";

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

async function open(data, options = {}) {
  const file = tempFile("report.html", await renderReport("html", data, PLAIN));
  const page = await browser.newPage({ offline: true, ...options });
  onTestFinished(() => page.close());
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(pathToFileURL(file).href);
  return { page, requests, errors };
}
const listed = (page) =>
  page
    .locator("section:not([hidden]) .batch:not([hidden]) .finding:not([hidden]) summary .name")
    .allTextContents();

it("loads nothing but itself, and breaks none of its own policy", async () => {
  const { page, requests, errors } = await open(TYPICAL);
  expect(await page.locator("#summary").innerText()).toMatch(/would delete 4 objects[^]*Incomplete/);
  expect(requests).toEqual([page.url()]);
  expect(errors).toEqual([]);
});

it("refuses a script that is not its own", async () => {
  const { page } = await open(TYPICAL);
  const ran = await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
    return window.ran === true;
  });
  expect(ran).toBe(false);
});

it.each([true, false])(
  "opens a finding to its evidence and its picture (scripts: %s)",
  async (javaScriptEnabled) => {
    const { page } = await open(TYPICAL, { javaScriptEnabled });
    const finding = page.locator(".finding").first();
    expect(await finding.locator("figure").isVisible()).toBe(false);
    await finding.locator("summary").click();
    expect(await finding.innerText()).toContain("deployments/web: 404 NotFound");
    const nodes = finding.locator(".node .name");
    expect(await nodes.allInnerTexts()).toEqual([
      "Deployment/web in shop",
      "ReplicaSet/web-5d4f8c7b9 in shop",
      "3 Pods",
    ]);
    const lefts = await Promise.all((await nodes.all()).map(async (node) => (await node.boundingBox()).x));
    expect(lefts[0] < lefts[1] && lefts[1] < lefts[2]).toBe(true);
    expect(await page.locator("#filter").isVisible()).toBe(javaScriptEnabled);
  },
);

it("draws each user beneath what it uses, and finds an object by its user", async () => {
  const usedBy = [
    user("Pod", "web-1"),
    user("Pod", "api-1", MOUNT, { uses: object("Secret", "shop", "child") }),
  ];
  const cascade = { count: 1, kinds: { Secret: 1 } };
  const { page } = await open(report({ findings: [...many(3), { ...IN_USE, usedBy, cascade }] }));
  await page.fill("#words", "api-1");
  expect(await listed(page)).toEqual(["Secret/web-tls"]);
  const finding = page.locator(".finding").last();
  expect(await finding.locator("summary").innerText()).toContain("2 users");
  await finding.locator("summary").click();
  const box = (text) => finding.locator(".node", { hasText: text }).boundingBox();
  for (const [used, by] of [
    ["Secret/web-tls", "Pod/web-1"],
    ["1 Secret", "Pod/api-1"],
  ]) {
    const [above, below] = [await box(used), await box(by)];
    expect(below.x).toBe(above.x);
    expect(below.y).toBeGreaterThan(above.y + above.height);
  }
  expect(await finding.locator(".node.user").last().innerText()).toBe(
    `uses Secret/child\nPod/api-1 in shop\nthrough ${MOUNT}`,
  );
});

it("shows lost data, and what the backup lacks, with nothing unfolded", async () => {
  const findings = withOutcome("deleted", undefined, [CLAIM]);
  const { page } = await open(
    report({ dryRun: false, findings, restoreCommand: "kgc restore b", warnings: [notSeen("secrets")] }),
  );
  expect(await page.locator(".finding summary").innerText()).toContain("data can't come back");
  expect(await page.locator("#undo").innerText()).toMatch(
    /kgc restore b\s+Not saved: .*pv-cart.*\s+Not saved: .*secrets/,
  );
});

it("filters 5,000 findings by words and by status", async () => {
  const { page, errors } = await open(report({ findings: [...many(4000), ...many(1000, HELD, "held")] }));
  expect(await page.locator("#shown").innerText()).toBe("5,000 of 5,000 shown");
  await page.fill("#words", "job/RUN-999 team-39");
  expect(await listed(page)).toEqual(["Secret/job-999-data", "Secret/held-999-data"]);
  expect(await page.locator("section h2").first().innerText()).toBe(
    "Would delete: 4,000 objects (planned) (1 shown)",
  );
  await page.selectOption("#status", "protected");
  expect(await listed(page)).toEqual(["Secret/held-999-data"]);
  expect(await page.locator(".finding").first().isVisible()).toBe(false);
  await page.locator(".finding summary").last().click();
  expect(await page.locator(".finding").last().innerText()).toContain(HELD.remedy);
  await page.fill("#words", "no-such-thing");
  expect(await page.locator("#shown").innerText()).toBe("0 of 5,000 shown");
  expect(errors).toEqual([]);
});

it("finds a leak by its heading, and hides the headings of the others", async () => {
  const { page } = await open(report({ findings: [...SET_CLAIMS, WEBHOOK] }));
  await page.fill("#words", "deleted statefulset");
  expect(await listed(page)).toHaveLength(2);
  expect(await page.locator("h3:visible").allInnerTexts()).toEqual([
    "Claims of a deleted StatefulSet: 2, 200 GiB rule kubernetes.statefulset-claims",
  ]);
});

it("shows in a closed row the owner, and why a deletion did not happen", async () => {
  const { page } = await open(
    report({ dryRun: false, findings: withOutcome("blocked", "a webhook said no") }),
  );
  expect(await page.locator(".finding summary").first().innerText()).toMatch(
    /Deployment web was not found\s+A webhook said no/,
  );
});

it("follows the light or dark preference", async () => {
  const { page } = await open(TYPICAL);
  const brightness = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    return page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]));
  };
  expect(await brightness("light")).toBeGreaterThan(200);
  expect(await brightness("dark")).toBeLessThan(50);
});

it("needs no sideways scrolling on a phone, however long the names", async () => {
  const { page } = await open(saturated("x".repeat(253)).report, { viewport: { width: 375, height: 700 } });
  await page.locator(".finding summary").first().click();
  const overflow = (element) => element.scrollWidth - element.clientWidth;
  for (const selector of ["html", ".finding"])
    expect(await page.locator(selector).first().evaluate(overflow)).toBe(0);
});

it("shows hostile text as text, adding no element or attribute", async () => {
  const shape = (page) =>
    page
      .locator("*")
      .evaluateAll((all) => all.map((each) => [each.tagName, ...each.getAttributeNames()].join()));
  const text = HOSTILE.join(" ").replace("\ufffe\uffff", "");
  const hostile = await open(saturated(text).report);
  const harmless = await open(saturated("harmless").report);
  expect(await shape(hostile.page)).toEqual(await shape(harmless.page));
  expect((await listed(hostile.page))[0]).toBe(printable(`${text}/${text}`));
  expect(hostile.errors).toEqual([]);
});
