// Gives the engine's player to every place that player.js has made for one.

const styles = new CSSStyleSheet();
styles.replaceSync(PLAYER_CSS);

export default function () {
  globalThis.showPlayer = showPlayer;
  dispatchEvent(new Event("player-code"));
}

function showPlayer(root, source) {
  if (root.player?.source === source) return;
  root.player?.stop();
  if (!root.querySelector(".player")) {
    root.adoptedStyleSheets = [styles];
    root.append(document.createRange().createContextualFragment(PLAYER_HTML));
  }
  const page = {
    scroller: root.host.closest('[data-testid="stMain"]'),
    container: root.host.closest('[data-testid="stVerticalBlock"]'),
  };
  root.player = Object.assign(new Player(root, JSON.parse(source), page), { source });
  tellWhereTheStageEnds(root);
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
