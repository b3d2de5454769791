// Shows the engine's marks or table, asks the server for figures that are still to come, and reports what is picked.

// A visitor who goes on moving a slider needs no count for the values on the way.
const PAUSE_MS = 200;
// In a rush the count waits for the others' clicks anyway, and asking would only slow those.
const RUSH_PAUSE_MS = 600;
const ROUGH_PAUSE_MS = 1500;

export default function ({ parentElement: root, data, setTriggerValue }) {
  const { html, chosen, edits, askAgain } = JSON.parse(new TextDecoder().decode(data));
  const box = root.querySelector(".counted");
  const pickOf = (element) => element?.dataset.seed ?? element?.dataset.watch;

  // Until new figures come the old ones keep their place, so that nothing blinks.
  if (html !== null && html !== box.html) {
    const focused = [...box.querySelectorAll("button")].indexOf(root.activeElement);
    box.innerHTML = box.html = html; // Our own template, which escapes every value.
    box.querySelectorAll("button")[focused]?.focus();
  }
  for (const each of box.querySelectorAll("i[data-seed], [data-watch]")) each.classList.toggle("chosen", pickOf(each) === String(chosen));

  box.onclick = ({ target }) => {
    const picked = pickOf(target.closest("[data-seed], [data-watch]"));
    if (picked && box.ariaBusy === "false") setTriggerValue("picked", picked);
  };

  // A slider redraws the line about the run and not this, so the line says how many edits there have been.
  const status = document.querySelector(".st-key-status");
  function askIfNeeded() {
    const isOutOfDate = Number(status?.querySelector("[data-edits]")?.dataset.edits) > edits;
    const isWaiting = html === null || isOutOfDate;
    box.ariaBusy = isWaiting;
    clearTimeout(box.timer);
    const pause = !isWaiting ? ROUGH_PAUSE_MS : status?.querySelector("[data-rush]") ? RUSH_PAUSE_MS : PAUSE_MS;
    if (isWaiting || askAgain) box.timer = setTimeout(() => setTriggerValue("asked", true), pause);
  }

  // Streamlit calls this function again on a rerun, and does not run the clean-up first.
  box.observer?.disconnect();
  box.observer = new MutationObserver(askIfNeeded);
  if (status) box.observer.observe(status, { subtree: true, childList: true });
  askIfNeeded();
  return () => {
    clearTimeout(box.timer);
    box.observer.disconnect();
  };
}
