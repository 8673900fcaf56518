// Commands for the folder that this page is in.
const byId = (id) => document.getElementById(id);
const onDisk = location.protocol === "file:" ? decodeURIComponent(location.pathname) : "";
const isWindows = /^\/[A-Za-z]:/.test(onDisk);
const folder = onDisk.endsWith("/report.html") ? onDisk.slice(isWindows ? 1 : 0, -"/report.html".length) : plots.folder;

function command(words) {
  const quote = (word) => (isWindows ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", `'"'"'`)}'`);
  return ["featurefront", ...words].map((word) => (/^[\w%+=:./-]+$/.test(word) ? word : quote(word))).join(" ");
}

function showSteps() {
  const file = byId("next-file").value.trim();
  document.querySelectorAll("#next code[data-words]").forEach((code) => {
    const words = JSON.parse(code.dataset.words);
    const filled = words.map((word) => (word === "FILE" ? file : word.replace(/^DIR/, () => folder)));
    code.textContent = command(words.includes("FILE") && !file ? [words[0], "--help"] : filled);
  });
}

document.querySelectorAll("button.copy").forEach((button) =>
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(button.previousElementSibling);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C"; // it needs no permission
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }),
);
byId("next-file").addEventListener("input", showSteps);
showSteps();
