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
  }
  return () => {
    root.player?.stop();
    root.player = null;
  };
}
