// A player's place on the page. player_code.js fills it, and may arrive before or after this.

export default function ({ parentElement: root, data }) {
  const show = () => globalThis.showPlayer?.(root, new TextDecoder().decode(data));
  // Streamlit calls this again on a rerun, and does not run the clean-up first.
  removeEventListener("player-code", root.show);
  addEventListener("player-code", (root.show = show));
  show();
  return () => {
    removeEventListener("player-code", root.show);
    root.player?.stop();
    root.player = null;
  };
}
