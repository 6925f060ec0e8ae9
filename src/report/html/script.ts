/** The filter. The page is whole without it, since some CI systems serve artifacts with scripts turned off. */
export const SCRIPT = `
const [words, status, shown] = ["words", "status", "shown"].map((id) => document.getElementById(id));
const textOf = (element) => {
  const parts = [];
  for (const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    parts.push(walker.currentNode.data);
  }
  return parts.join(" ").toLowerCase();
};
const texts = new Map();
function matches(finding, wanted) {
  if (wanted.length > 0 && !texts.has(finding)) {
    texts.set(finding, textOf(finding) + " " + textOf(finding.closest(".leak").firstChild));
  }
  return wanted.every((word) => texts.get(finding).includes(word));
}
function filter() {
  const wanted = words.value.toLowerCase().split(/\\s+/).filter(Boolean);
  let total = 0;
  let count = 0;
  for (const section of document.querySelectorAll("section")) {
    const [before, totalBefore] = [count, total];
    for (const batch of section.querySelectorAll(".batch")) {
      const start = count;
      for (const finding of batch.children) {
        const chosen = status.value === "" || status.value === finding.dataset.status;
        finding.hidden = !(chosen && matches(finding, wanted));
        total += 1;
        if (!finding.hidden) count += 1;
      }
      batch.hidden = count === start;
    }
    for (const leak of section.querySelectorAll(".leak")) leak.hidden = !leak.querySelector(".batch:not([hidden])");
    section.hidden = count === before;
    const narrowed = count - before < total - totalBefore;
    section.querySelector(".matching").textContent = narrowed ? "(" + (count - before).toLocaleString("en") + " shown)" : "";
  }
  shown.textContent = count.toLocaleString("en") + " of " + total.toLocaleString("en") + " shown";
}
if (words) {
  document.getElementById("filter").hidden = false;
  words.addEventListener("input", filter);
  status.addEventListener("change", filter);
  addEventListener("pageshow", filter);
}
`;
