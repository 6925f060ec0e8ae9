// Loaded before a measured program. As that exits, it writes what was used to file descriptor 3.
const { subscribe } = process.getBuiltinModule("node:diagnostics_channel");
const { existsSync, readFileSync, writeFileSync } = process.getBuiltinModule("node:fs");

const requests = [];
const counted = new WeakSet();
subscribe("http.client.request.start", ({ request }) => {
  // Node announces a request twice if it is ended just as it gets its socket.
  if (counted.has(request)) return;
  counted.add(request);
  requests.push({ at: performance.now(), method: request.method, url: request.path });
});

// Node 20 has no channel for HTTP/2.
const http2 = process.getBuiltinModule("node:http2");
const { connect } = http2;
http2.connect = (...args) => {
  const session = connect(...args);
  const { request } = session;
  session.request = (headers, options) => {
    const stream = request.call(session, headers, options);
    requests.push({ at: performance.now(), method: headers[":method"] ?? "GET", url: headers[":path"] });
    return stream;
  };
  return session;
};

/** On Linux maxRSS starts from the parent's size. */
function peakKiB() {
  if (!existsSync("/proc/self/status")) return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
}

process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  const used = { peakMiB: peakKiB() / 1024, cpuSeconds: (user + system) / 1e6, requests };
  writeFileSync(3, JSON.stringify(used));
});
