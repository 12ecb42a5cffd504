// Sends each change as it is made, one request at a time, and shows the answer. The server holds every rule.

import { morph } from "./morph.js";

const PAUSE_MS = 300;
const RETRY_MS = 5000;
const TROUBLES = {
  403: "You have been signed out. Sign in from another window, and it will be saved.",
  404: "This design has been deleted.",
  413: "That is too much to send at once.",
  429: "The office is limiting how fast changes are made. It will be saved in a while.",
};

const form = document.getElementById("editor");
const unsent = new Set(); // names of fields
const presses = [];
let timer = null;
let sending = null;
let naming = null; // the field in which a name is being typed

const byId = (id) => document.getElementById(id);
const isField = (control) => /^[fu]\./.test(control.name ?? "");
// A name is sent only when it is finished, since all that refers to it follows it.
const isName = (control) => control.name.endsWith(".id");
const busy = () => Boolean(sending || unsent.size || presses.length);

function showState(trouble = "") {
  byId("saved").textContent = trouble ? "Not saved" : busy() ? "Saving" : "Saved";
  byId("bench").setAttribute("aria-busy", busy());
  byId("trouble").textContent = trouble && `Not saved. ${trouble} What you typed is still here.`;
  byId("trouble").hidden = !trouble;
}

function bodyOf(names, press) {
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    const place = isField({ name }) && name.slice(2);
    if (!place || names.has(`f.${place}`) || names.has(`u.${place}`)) body.append(name, value);
  }
  for (const [name, value] of Object.entries(press ?? {})) body.set(name, value);
  return body;
}

function focusOn(place) {
  const target = byId(`at.${place}`);
  const controls = target?.matches(".one") ? [...target.querySelectorAll("input:not([type=hidden]), select")] : [];
  (controls.find((control) => !control.value) ?? controls[0] ?? target)?.focus();
}

function show(answer, press) {
  const fresh = new DOMParser().parseFromString(answer.html, "text/html").getElementById("bench");
  // While a field is half typed, the last findings and plots stay in place, marked as out of date.
  for (const pane of fresh.querySelector("#problems") ? fresh.querySelectorAll("[data-computed]") : []) {
    const last = byId(pane.id).cloneNode(true);
    last.classList.add("outdated");
    last.inert = true;
    pane.replaceWith(last);
  }
  const moved = press && !press.do.startsWith("add ");
  morph(byId("bench"), fresh, (control) => {
    if (control.type === "hidden") return false;
    if (!isField(control)) return !press || !press.do.startsWith("paste ");
    if (unsent.has(control.name) || control === naming) return true;
    const typing = control === document.activeElement && control.matches("input:not([type=checkbox]), textarea");
    return !moved && (typing || control.hasAttribute("data-unsaved"));
  });
  form.inert = false;
  if (answer.refused) form.querySelector(".paste[data-wrong] textarea")?.focus();
  else if (answer.focus) focusOn(answer.focus);
  else if (press) (form.querySelector(`button[value="${CSS.escape(press.do)}"]:enabled`) ?? byId("main")).focus();
}

// Signing in again changes the token that a form must carry.
async function renewToken() {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const token = page.querySelector("#editor [name=csrfmiddlewaretoken]");
  for (const own of token ? document.getElementsByName(token.name) : []) own.value = token.value;
}

async function exchange(names, press) {
  const response = await fetch(form.dataset.live, { method: "POST", body: bodyOf(names, press), redirect: "manual" });
  const status = response.type === "opaqueredirect" ? 403 : response.status;
  if (status === 403) await renewToken();
  if (status === 200) return response.json();
  if (status === 400) return response.json().catch(() => ({ error: "It could not be read." }));
  return { error: TROUBLES[status] ?? "Something went wrong in Outfall." };
}

async function sendAll() {
  while (unsent.size || presses.length) {
    const names = new Set(unsent);
    const press = presses.shift();
    unsent.clear();
    // Rows are about to move, so that anything typed meanwhile would land in the wrong one.
    form.inert = Boolean(press) && !press.do.startsWith("add ");
    const answer = await exchange(names, press).catch(() => ({ error: "Outfall cannot be reached." }));
    if (answer.error) {
      form.inert = false;
      presses.length = 0;
      for (const name of names) unsent.add(name);
      if (unsent.size) timer = setTimeout(send, RETRY_MS);
      return { trouble: answer.error };
    }
    if (answer.go) return answer;
    show(answer, press);
  }
  return {};
}

// Resolves to whether everything is saved and this page is still the one to be on.
function send() {
  clearTimeout(timer);
  sending ??= sendAll().then(({ trouble, go }) => {
    sending = null;
    if (go) {
      unsent.clear();
      presses.length = 0;
      location.assign(go);
    } else showState(trouble);
    return !trouble && !go;
  });
  return sending;
}

function changed(event) {
  const control = event.target;
  if (!isField(control)) return;
  if (event.type === "input" && isName(control)) {
    naming = control;
    return;
  }
  // The change that follows typing says nothing new, and may come after its row has moved.
  const typed = control.matches("input[type=text], textarea");
  if (event.type === "change" && typed && !isName(control)) return;
  if (control === naming) naming = null;
  unsent.add(control.name);
  clearTimeout(timer);
  timer = setTimeout(send, typed && !isName(control) ? PAUSE_MS : 0);
  showState();
}

function press(values) {
  presses.push(values);
  showState();
  send();
}

// Cells that are pasted into a list fill it from there, as in a spreadsheet.
function pasted(event) {
  const control = document.activeElement;
  const place = control.closest("[data-paste]")?.dataset.paste;
  const text = event.clipboardData.getData("text");
  const cell = place && control.name?.startsWith(`f.${place}.`) && control.name.slice(place.length + 3);
  if (!cell || !/[\t\n]/.test(text.trim()) || control.closest("details.group")?.closest("[data-paste]")) return;
  event.preventDefault();
  const unit = control.closest(".one").querySelector(".area-unit")?.value ?? "";
  press({ do: `paste ${place} ${cell}`, [`paste.${place}`]: text, [`paste-unit.${place}`]: unit });
}

// Enter presses a field's own button, or goes down a column.
function entered(event) {
  if (event.key === "Enter" && event.target.dataset.button) {
    event.preventDefault();
    byId(event.target.dataset.button).click();
  }
  if (event.key !== "Enter" || !event.target.matches(".as-grid input[type=text]")) return;
  byId(event.target.id.replace(/\d+(?=\.\w+$)/, (row) => Number(row) + 1))?.select();
}

// Whatever leaves the page waits until the last change is saved.
function afterSaving(event, proceed) {
  if (!busy() || event.defaultPrevented) return;
  event.preventDefault();
  send().then((saved) => saved && proceed());
}

form.addEventListener("input", changed);
form.addEventListener("change", changed);
form.addEventListener("keydown", entered);
document.addEventListener("paste", pasted);
document.addEventListener("submit", (event) => {
  const { target, submitter } = event;
  if (target !== form) return afterSaving(event, () => target.requestSubmit(submitter?.isConnected ? submitter : null));
  event.preventDefault();
  if (submitter?.name === "do") press({ do: submitter.value });
  else send();
});
document.addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (address?.startsWith("#at.")) setTimeout(() => byId(address.slice(1))?.querySelector("input, select")?.focus());
  if (address && !address.startsWith("#") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    afterSaving(event, () => location.assign(address));
  }
});
addEventListener("beforeunload", (event) => {
  if (busy() || naming?.value !== naming?.defaultValue) event.preventDefault();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

document.documentElement.classList.add("scripted");
byId("outline").scrollLeft = byId("outline").querySelector("[aria-current]").offsetLeft - 40;
showState();
