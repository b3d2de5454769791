// A new step starts at the top of the page.
document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);

// It may be drawn between the two halves of a double click, and the second half would then press whatever has come
// under the pointer. Browsers count a mouse's clicks in `detail`; not all of them count taps.
if (!globalThis.ignoresDoubleClicks) {
  globalThis.ignoresDoubleClicks = true;
  const DOUBLE_TAP_MS = 350;
  const FINGER_PX = 24;
  const STEP_BUTTONS = ["lesson", "predict", "class", "challenge"].map((key) => `[class*="st-key-${key}-"].stElementContainer > :is(.stButton, .stFormSubmitButton)`).join();
  let first = null;

  addEventListener("click", (click) => {
    if (click.detail === 0) return; // From the keyboard.
    const isNear = first && Math.hypot(click.clientX - first.clientX, click.clientY - first.clientY) < FINGER_PX;
    if (isNear && (click.detail > 1 || click.timeStamp - first.timeStamp < DOUBLE_TAP_MS)) {
      click.preventDefault();
      click.stopImmediatePropagation();
    } else {
      first = click.target.closest(STEP_BUTTONS) ? click : null;
    }
  }, { capture: true });
}
