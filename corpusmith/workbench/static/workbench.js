// Every page works without this. It adds the keys, and loads the parts that are slow or live.
"use strict";

const pause = () => new Promise((resolve) => setTimeout(resolve, 2000));

async function fetchPage(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function load(part) {
  const link = part.firstElementChild;
  part.setAttribute("aria-busy", "true");
  const page = await fetchPage(part.dataset.load).catch(() => null);
  part.replaceChildren(...(page ? page.querySelector("main").children : [link ?? ""]));
  part.removeAttribute("aria-busy");
}

async function noticeTheEnd() {
  const icon = document.querySelector("link[rel=icon]").href;
  let status;
  // A later run on the same port refuses this address.
  do {
    await pause();
    status = await fetch(icon, { method: "HEAD" }).then((answer) => answer.status, () => 0);
  } while (status && status !== 403);
  const notice = document.createElement("p");
  notice.className = "error";
  notice.setAttribute("role", "alert");
  notice.textContent = "The workbench has ended, and so has any crawl that it started. " +
    "Run corpusmith serve again, and open the new address.";
  document.getElementById("state")?.remove();
  document.querySelector("main").prepend(notice);
  document.querySelectorAll("button").forEach((button) => (button.disabled = true));
}

async function followTheCrawl() {
  const address = document.querySelector("[data-live]")?.dataset.live + location.search;
  while (document.querySelector("[data-live]")) {
    await pause();
    const page = await fetchPage(address).catch((error) => error);
    if (page instanceof Error) continue;
    document.querySelectorAll("#seed-list [data-load]").forEach(load);
    for (const part of page.querySelectorAll("[data-part]")) {
      const shown = document.getElementById(part.id);
      if (!shown.isEqualNode(part)) shown.replaceWith(part);
    }
    if (document.querySelector("[data-live]")) continue;
    const isTyping = document.querySelector("textarea").value;
    if (isTyping) document.querySelectorAll("[data-load]").forEach(load);
    else location.replace(address);
  }
}

// What was typed for new seeds outlasts a press on another of the overview's buttons.
const seedFields = [...document.querySelectorAll("#seeds :is(textarea, input)")];
function keepTheSeeds() {
  const typed = seedFields.filter((field) => field.value !== field.defaultValue);
  for (const field of typed) sessionStorage.setItem(`typed ${field.name}`, field.value);
}
for (const field of seedFields) {
  field.value = sessionStorage.getItem(`typed ${field.name}`) ?? field.value;
  sessionStorage.removeItem(`typed ${field.name}`);
}

// A verdict that comes sooner after a sentence appears is a second press for the one before.
const MILLISECONDS_TO_SEE = 400;
const keyed = [...document.querySelectorAll("[data-key]")];
const verdicts = keyed.filter((button) => button.dataset.key !== "u");
const enable = (isEnabled) => verdicts.forEach((button) => (button.disabled = !isEnabled));
const press = (key) => keyed.find((button) => button.dataset.key === key)?.click();
let isLeaving = false;
enable(false);
addEventListener("pageshow", () => {
  isLeaving = false;
  enable(false);
  setTimeout(enable, MILLISECONDS_TO_SEE, true);
  if (sessionStorage.getItem("undo")) {
    sessionStorage.removeItem("undo");
    setTimeout(press, 0, "u");
  }
  // After Back, the fields must again be those of the results below them.
  document.querySelectorAll("form[role=search]").forEach((form) => form.reset());
});
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (isLeaving) event.preventDefault(); // The second click of a double click.
  isLeaving = true;
  if (event.target.id !== "seeds") keepTheSeeds();
});
addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
  if (!isPlain || event.target.matches("input, textarea, select")) return;
  const key = event.key.toLowerCase();
  // The verdict that is to be undone may still be on its way. The next page then undoes it.
  if (key === "u" && isLeaving && verdicts.length) sessionStorage.setItem("undo", "1");
  else press(key);
});

document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (history.length > 1) {
    event.preventDefault();
    history.back();
  }
});
document.querySelectorAll("[data-load]").forEach(load);
followTheCrawl();
noticeTheEnd();
