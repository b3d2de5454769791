// Says so while this screen cannot hear its class, and asks for the class's place again when it can.

const CHECK_EVERY_MS = 15_000;
const PATIENCE_MS = 10_000;

export default function ({ parentElement, data: text, setTriggerValue }) {
  const app = document.querySelector("[data-test-connection-state]");
  const notice = parentElement.querySelector("p") ?? parentElement.appendChild(document.createElement("p"));
  notice.role = "alert";
  let reachable = true;

  function show() {
    const lost = !reachable || app.dataset.testConnectionState !== "CONNECTED";
    notice.className = lost ? "notice error offline" : "";
    notice.textContent = lost ? text : "";
  }

  // A socket whose network has gone stays open until something is sent on it, so its state is not enough.
  async function check(event) {
    if (document.hidden) return;
    const wasReachable = reachable;
    const options = { cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) };
    reachable = await fetch("_stcore/health", options).then((reply) => reply.ok, () => false);
    show();
    if (reachable && (!wasReachable || event?.type === "visibilitychange")) setTriggerValue("back", true);
  }

  // Streamlit calls this function again on a rerun, without cleaning up first.
  notice.stop?.();
  const listening = new AbortController();
  for (const type of ["online", "offline", "visibilitychange"]) addEventListener(type, check, { signal: listening.signal });
  const timer = setInterval(check, CHECK_EVERY_MS);
  const observer = new MutationObserver(show);
  observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
  notice.stop = () => (listening.abort(), clearInterval(timer), observer.disconnect());
  show();
  return notice.stop;
}
