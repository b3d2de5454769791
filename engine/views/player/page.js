// Mounts the players of a page that stands alone. Until then, or if the browser is too old, the paper copy shows.

async function unpacked(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

async function mount(run) {
  const data = await unpacked(run.dataset.packed);
  const root = run.attachShadow({ mode: "open" });
  root.append(document.getElementById("player").content.cloneNode(true));
  run.player = new Player(root, data);
}

await Promise.all([...document.querySelectorAll(".run")].map(mount));

// A notebook's frame takes the page's height, where the notebook lets the page reach it.
const frame = window.frameElement;
if (frame?.hasAttribute("data-fit")) {
  new ResizeObserver(() => (frame.height = document.documentElement.offsetHeight + 1)).observe(document.body);
}
