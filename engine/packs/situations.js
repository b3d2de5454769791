// One run is on the stage at a time, and the how-often table follows the number of questions.

const showings = [...document.querySelectorAll(".showing")];
const buttons = [...document.querySelectorAll("[data-watch]")];

function bringOnStage(name) {
  for (const button of buttons) button.ariaPressed = button.dataset.watch === name;
  for (const showing of showings) showing.classList.toggle("on-stage", showing.dataset.name === name);
  const chosen = showings.find((showing) => showing.dataset.name === name);
  chosen.querySelector(".run").player.restart();
  return chosen;
}

for (const button of buttons) {
  button.onclick = () => {
    const chosen = bringOnStage(button.dataset.watch);
    if (button.closest("nav")) return;
    chosen.querySelector("header").focus({ preventScroll: true });
    chosen.scrollIntoView();
  };
}

const questions = document.querySelector(".decide input");
let lastGoodNumber = questions.valueAsNumber;
questions.readOnly = false;
questions.oninput = () => {
  if (!questions.validity.valid) return;
  lastGoodNumber = questions.valueAsNumber;
  for (const cell of document.querySelectorAll("[data-each]")) {
    cell.textContent = Math.round(cell.dataset.each * lastGoodNumber).toLocaleString("en");
  }
};
// The box never stays on a number that the table is not for.
questions.onchange = () => {
  if (!questions.reportValidity()) questions.value = lastGoodNumber;
};

document.body.classList.add("scripted");
bringOnStage(showings[0].dataset.name);
