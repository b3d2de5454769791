// After a miss the verdict goes to the top, so that the run below it comes into sight and plays.
setTimeout(() => {
  const verdict = document.querySelector(".challenge-verdict");
  verdict?.scrollIntoView({ block: verdict.matches(".missed") ? "start" : "nearest" });
}, 300);
