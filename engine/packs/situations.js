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

// A row's first three counts share out the questions, so they must add up: the largest remainders are rounded up.
function recount(row, total) {
  const cells = [...row.querySelectorAll("[data-each]")].map((cell) => ({ cell, exact: cell.dataset.each * total }));
  const outcomes = cells.slice(0, 3).sort((one, other) => (other.exact % 1) - (one.exact % 1));
  const leftOver = total - outcomes.reduce((sum, { exact }) => sum + Math.floor(exact), 0);
  for (const each of cells) {
    const place = outcomes.indexOf(each);
    const count = place < 0 ? Math.round(each.exact) : Math.floor(each.exact) + (place < leftOver);
    each.cell.textContent = each.exact && !count ? "<1" : count.toLocaleString("en");
  }
}

const questions = document.querySelector(".decide input");
let lastGoodNumber = questions.valueAsNumber;
questions.readOnly = false;
questions.oninput = () => {
  if (!questions.validity.valid) return;
  lastGoodNumber = questions.valueAsNumber;
  for (const row of document.querySelectorAll(".how-often tbody tr")) recount(row, lastGoodNumber);
};
// The box never stays on a number that the table is not for.
questions.onchange = () => {
  if (!questions.reportValidity()) questions.value = lastGoodNumber;
};

document.body.classList.add("scripted");
bringOnStage(showings[0].dataset.name);
