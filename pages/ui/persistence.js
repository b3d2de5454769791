// Writes the session's values into the address and the storage, and hands the storage to a session that lacks it.

const STORAGE_KEY = "resilience-playground";
const LONG_TEXTS_KEPT = 10;

// It outlives the component, which is mounted anew on every page.
const last = (globalThis.lastPersisted ??= { browser: {} });

// A browser may refuse storage, or be full. The address still holds the page's own settings then.
function read(storage) {
  try {
    return JSON.parse(globalThis[storage].getItem(STORAGE_KEY)) ?? {};
  } catch {
    return {};
  }
}

function write(storage, content) {
  try {
    globalThis[storage].setItem(STORAGE_KEY, JSON.stringify(content));
  } catch (error) {
    console.warn(error);
  }
}

function stored() {
  const { values, long = {} } = read("sessionStorage");
  return { values: { ...values, ...read("localStorage") }, long, query: location.search.slice(1) };
}

function store(data) {
  const before = read("sessionStorage");
  const older = Object.entries(before.long ?? {}).filter(([reference]) => !(reference in data.long));
  const long = Object.fromEntries([...older, ...Object.entries(data.long)].slice(-LONG_TEXTS_KEPT));
  write("sessionStorage", { values: { ...before.values, ...data.tab }, long });
  // Only what this tab changed, so that it does not undo another tab's change.
  const changed = Object.entries(data.browser).filter(([name, text]) => text !== (last.browser[name] ?? ""));
  if (changed.length) write("localStorage", { ...read("localStorage"), ...Object.fromEntries(changed) });
  Object.assign(last.browser, data.browser);
}

function showAddress(data) {
  const address = new URL(location.href);
  for (const [name, text] of Object.entries(data.address)) {
    if (text) address.searchParams.set(name, text);
    else address.searchParams.delete(name);
  }
  // Only the visitor's own change is a step for Back. Completing an address that they came to is not.
  const isChange = last.session === data.session && last.followed === data.followed && last.address === location.href;
  if (address.href !== location.href) history[isChange ? "pushState" : "replaceState"]({}, "", address);
  last.address = location.href;
}

// Streamlit does not run the script after a reconnection, although the server may have forgotten the session.
function whenReconnected(callback) {
  const app = document.querySelector("[data-test-connection-state]");
  last.observer?.disconnect();
  last.observer = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && callback());
  last.observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
}

export default function ({ data: source, setTriggerValue }) {
  const data = JSON.parse(source);
  if (data.listening) whenReconnected(() => setTriggerValue("stored", null));
  if (last.session === data.session) {
    if (data.serial <= last.serial) return;
  } else if (!data.heard && (data.asking || Object.keys(stored().values).length)) {
    if (data.listening) setTriggerValue("stored", stored());
    return;
  }
  store(data);
  showAddress(data);
  Object.assign(last, { session: data.session, serial: data.serial, followed: data.followed });
}
