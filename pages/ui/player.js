// Mounts the engine's player as a Streamlit component.

export default function ({ parentElement: root, data }) {
  const source = new TextDecoder().decode(data);
  // Streamlit calls this again on a rerun, and does not run the clean-up first.
  if (root.player?.source !== source) {
    root.player?.stop();
    const page = {
      scroller: root.host.closest('[data-testid="stMain"]'),
      container: root.host.closest('[class*="st-key-player-"]'),
    };
    root.player = Object.assign(new Player(root, JSON.parse(source), page), { source });
    tellWhereTheStageEnds(root);
  }
  return () => {
    root.player?.stop();
    root.player = null;
  };
}

// The Playground puts its how-often table there, beside the answer.
function tellWhereTheStageEnds(root) {
  const page = root.host.closest(".st-key-stage");
  if (!page) return;
  const parts = [...root.querySelectorAll(".stage, .timeline-box")];
  const observer = new ResizeObserver(() => {
    const bottom = Math.max(...parts.map((part) => part.getBoundingClientRect().bottom));
    page.style.setProperty("--stage-bottom", `${bottom - page.getBoundingClientRect().top}px`);
  });
  for (const part of parts) observer.observe(part);
  root.player.observers.push(observer);
}
