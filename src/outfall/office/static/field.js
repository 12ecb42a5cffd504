// An inspection is saved on the phone first, and leaves it only when the office says that it has kept it.
// Its key is made here, so sending it again does no harm.
const panel = document.getElementById("queue");
const form = document.getElementById("visit");
const { user, who, day, worker, signIn } = panel.dataset;
const CACHE = "outfall-field";
const RETRY_MS = 30_000;
const PATIENCE_MS = 8_000;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function stored(mode, use) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("outfall-field", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("reports", { keyPath: "key" });
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const change = opening.result.transaction("reports", mode, { durability: "strict" });
      const request = use(change.objectStore("reports"));
      change.oncomplete = () => (opening.result.close(), resolve(request.result));
      change.onabort = () => (opening.result.close(), reject(change.error));
    };
  });
}

const waiting = () => stored("readonly", (reports) => reports.getAll());
const hold = (report) => stored("readwrite", (reports) => reports.put(report));
const forget = (report) => stored("readwrite", (reports) => reports.delete(report.key));
let signedOut = false;

const sent = []; // since this page was opened
const photosOf = (report) => report.fields.map(([, value]) => value).filter((value) => value instanceof File);
const button = (words, onclick) => element("button", { type: "button", className: "link", onclick }, words);

async function discard(report) {
  const { length } = photosOf(report);
  const photos = length ? `, with its ${length} photo${length > 1 ? "s" : ""}` : "";
  if (!confirm(`Discard the report on ${report.title}${photos}? The office has no copy.`)) return;
  await forget(report);
  if (form?.elements.key.value === report.key) location.assign(day);
  else await show();
}

function noteOn(report) {
  const note = (tone, words, ...choices) =>
    element(
      "div",
      { className: `alert ${tone}` },
      `${report.title}: ${words} `,
      ...(choices.length ? [element("div", { className: "buttons" }, ...choices)] : []),
    );
  if (report.apart) {
    const open = element("a", { href: report.kept }, "Open the report");
    const words = `kept by the office, but not on its case's timeline. ${report.apart}`;
    return note("bad", words, open, button("Dismiss this", () => forget(report).then(show)));
  }
  if (report.kept) return note("good", "sent.", element("a", { href: report.kept }, "Open the report"));
  if (!report.errors) return note("open", "saved on this phone, and waiting to be sent.");
  const open =
    form?.elements.key.value === report.key
      ? "Correct it below, and save it again."
      : element("a", { href: `${report.url}?correcting=${report.key}` }, "Open it to correct it");
  return note("bad", `not accepted. ${report.errors.join(" ")}`, open, button("Discard it", () => discard(report)));
}

async function show() {
  const held = await waiting();
  const notes = [...held.filter((report) => report.user === user), ...sent].map(noteOn);
  const all = held.filter((report) => !report.apart);
  const own = all.filter((report) => report.user === user);
  if (own.length && signedOut) {
    const link = element("a", { href: `${signIn}?next=${day}` }, "Sign in again");
    notes.push(element("p", { className: "alert open" }, link, " to send what is waiting."));
  }
  if (all.length > own.length) {
    notes.push(element("p", { className: "alert info" }, "Someone else's reports wait here until they sign in."));
  }
  // It is read aloud when it changes, and may hold the focus.
  const fresh = element("div", {}, ...notes);
  if (fresh.innerHTML !== panel.innerHTML) panel.replaceChildren(...notes);
}

// Gives the address of the kept report, or nothing if it must go on waiting.
async function send(report, unwatched) {
  try {
    const asked = await fetch(who, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
    const now = asked.ok ? await asked.json() : {};
    signedOut = asked.status < 500 && now.user !== report.user;
    if (now.user !== report.user) return null;
    const body = new FormData();
    for (const [name, value] of [...report.fields, ["by", report.user]]) body.append(name, value);
    const headers = { Accept: "application/json", "X-CSRFToken": now.token };
    const answer = await fetch(report.url, { method: "POST", body, headers, redirect: "manual" });
    if (answer.status === 413) await hold({ ...report, errors: ["Its photos are too large. Remove some."] });
    const { kept, apart, errors, wrong } = await answer.json();
    // Word of one that is kept apart stays until it is dismissed.
    if (apart && unwatched) await hold({ ...report, fields: [], kept, apart });
    else if (kept) await forget(report);
    else if (errors) await hold({ ...report, errors, wrong });
    if (kept && !apart && unwatched) sent.push({ title: report.title, kept });
    return kept;
  } catch {
    return null;
  }
}

async function sendEach() {
  const own = (await waiting()).filter((report) => report.user === user && !report.errors && !report.apart);
  for (const report of own.sort((one, other) => one.at - other.at)) await send(report, true);
  await show();
}

// One round at a time, in the order asked for, so that a signal which returns during a round is not missed.
let rounds = Promise.resolve();
const sendAll = () => (rounds = rounds.then(sendEach, sendEach));

async function keepPages() {
  const ready = document.getElementById("ready");
  if (!navigator.serviceWorker) {
    ready.textContent = "Pages cannot be kept for use with no signal, since the office is not served over HTTPS.";
    return;
  }
  try {
    await navigator.serviceWorker.register(worker, { scope: "/" });
    await navigator.serviceWorker.ready;
    const cache = await caches.open(CACHE);
    const forms = [...document.querySelectorAll("[data-keep]")].map((link) => link.href);
    const parts = [...document.querySelectorAll("script[src], link[href]")].map((part) => part.src || part.href);
    for (const address of [location.href, ...parts, ...forms]) {
      const page = await fetch(address, { cache: "no-store", redirect: "error" });
      if (!page.ok) throw new Error(address);
      await cache.put(address.split("?")[0], page);
    }
    navigator.storage?.persist?.();
    ready.textContent = "These sites' forms are on this phone, and work with no signal.";
  } catch {
    ready.textContent = "The office cannot be reached. This list is as it was last seen.";
  }
}

function locate() {
  const place = document.getElementById("place");
  place.textContent = "No location yet.";
  navigator.geolocation?.watchPosition(
    ({ coords }) => {
      form.elements.latitude.value = coords.latitude.toFixed(6);
      form.elements.longitude.value = coords.longitude.toFixed(6);
      form.elements.accuracy_m.value = Math.round(coords.accuracy);
      place.textContent = `Your location will be recorded, to within ${Math.round(coords.accuracy)} m.`;
    },
    () => form.elements.latitude.value || (place.textContent = "Your location is not available, and is left out."),
    { enableHighAccuracy: true },
  );
}

function markWrong({ wrong = {} }) {
  for (const old of form.querySelectorAll(".field > .error")) old.remove();
  for (const field of form.querySelectorAll(".field")) {
    const words = wrong[field.id.replace("field-", "")];
    field.classList.toggle("wrong", Boolean(words));
    if (words) field.firstElementChild.after(element("p", { className: "error" }, words));
  }
}

function askIfLongAgo() {
  const question = document.getElementById("long-ago");
  if (!question) return; // a form that was kept long ago
  question.hidden = !((Date.now() - form.elements.on.valueAsNumber) / 86_400_000 > Number(question.dataset.days));
}

function refill(report) {
  for (const [name, value] of report.fields.filter(([, value]) => typeof value === "string")) {
    const field = form.elements[name];
    if (field?.type === "checkbox") field.checked = true;
    else if (field) field.value = value;
  }
  const photos = new DataTransfer();
  for (const photo of photosOf(report)) photos.items.add(photo);
  form.elements.photos.files = photos.files;
  form.elements.photos.dispatchEvent(new Event("change")); // for photos.js
  markWrong(report);
}

async function save(event) {
  event.preventDefault();
  const saving = form.querySelector(":scope > button");
  const fields = [...new FormData(form)].filter(([name, value]) => name !== "csrfmiddlewaretoken" && value.name !== "");
  const { value: key } = form.elements.key;
  const report = { key, user, fields, url: location.pathname, title: form.dataset.title, at: Date.now() };
  saving.disabled = true;
  try {
    await hold(report);
  } catch {
    return form.submit(); // this browser stores nothing, so it must go now
  }
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const kept = await Promise.race([send(report), late]);
  const refused = (await waiting()).find((other) => other.key === key && other.errors);
  if (!refused) return location.assign(kept || day);
  saving.disabled = false;
  history.replaceState(null, "", `?correcting=${key}`); // so that a reload brings it back
  markWrong(refused);
  await show();
  panel.scrollIntoView();
}

async function startForm() {
  form.addEventListener("submit", save);
  // A page that was kept has the key and the date of the day on which it was kept.
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  form.elements.key.value = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  if (!navigator.onLine || Date.now() - Number(form.dataset.made) * 1000 > 60_000) {
    form.elements.on.value = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  }
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  form.elements.on.addEventListener("change", askIfLongAgo);
  const key = new URLSearchParams(location.search).get("correcting");
  const earlier = key && (await waiting()).find((report) => report.key === key && report.errors);
  if (earlier) refill(earlier);
  else locate();
  askIfLongAgo();
  if (earlier) await show();
}

if (form) startForm();
else keepPages();
addEventListener("online", sendAll);
setInterval(sendAll, RETRY_MS);
show().then(sendAll);
