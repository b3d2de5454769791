// Shows the engine's marks or table, asks the server for figures that are still to come, and reports what is picked.

// A visitor who goes on moving a slider needs no count for the values on the way.
const PAUSE_MS = 200;
const ROUGH_PAUSE_MS = 1500;

export default function ({ parentElement: root, data, setTriggerValue }) {
  const { html, chosen, askAgain } = JSON.parse(new TextDecoder().decode(data));
  const box = root.querySelector(".counted");
  const pickOf = (element) => element?.dataset.seed ?? element?.dataset.watch;

  // Until new figures come the old ones keep their place, so that nothing blinks.
  box.ariaBusy = html === null;
  if (html !== null && html !== box.html) {
    const focused = [...box.querySelectorAll("button")].indexOf(root.activeElement);
    box.innerHTML = box.html = html; // Our own template, which escapes every value.
    box.querySelectorAll("button")[focused]?.focus();
  }
  for (const each of box.querySelectorAll("i[data-seed], [data-watch]")) each.classList.toggle("chosen", pickOf(each) === String(chosen));

  box.onclick = ({ target }) => {
    const picked = pickOf(target.closest("[data-seed], [data-watch]"));
    if (picked && html !== null) setTriggerValue("picked", picked);
  };

  // Streamlit calls this again on a rerun, and does not run the clean-up first.
  clearTimeout(box.timer);
  if (askAgain) box.timer = setTimeout(() => setTriggerValue("asked", true), html === null ? PAUSE_MS : ROUGH_PAUSE_MS);
  return () => clearTimeout(box.timer);
}
