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

async function show() {
  const all = await waiting();
  const own = all.filter((report) => report.user === user);
  const notes = own.map((report) => {
    const open = element("a", { href: `${report.url}#${report.key}` }, "Open it to correct it");
    return report.errors
      ? element("p", { className: "alert bad" }, `${report.title}: not accepted. ${report.errors.join(" ")} `, open)
      : element("p", { className: "alert open" }, `${report.title}: saved on this phone, and waiting to be sent.`);
  });
  if (own.length && signedOut) {
    const link = element("a", { href: `${signIn}?next=${day}` }, "Sign in again");
    notes.push(element("p", { className: "alert open" }, link, " to send what is waiting."));
  }
  if (all.length > own.length) {
    notes.push(element("p", { className: "alert info" }, "Someone else's reports wait here until they sign in."));
  }
  panel.replaceChildren(...notes);
}

// Gives the address of the kept report, or nothing if it must go on waiting.
async function send(report) {
  try {
    const asked = await fetch(who, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
    const now = asked.ok ? await asked.json() : {};
    signedOut = asked.status < 500 && now.user !== report.user;
    if (now.user !== report.user) return null;
    const body = new FormData();
    for (const [name, value] of [...report.fields, ["by", report.user]]) body.append(name, value);
    const headers = { Accept: "application/json", "X-CSRFToken": now.token };
    const answer = await fetch(report.url, { method: "POST", body, headers, redirect: "manual" });
    if (answer.status === 413) await hold({ ...report, errors: ["Its photos are too large."] });
    const { kept, errors } = await answer.json();
    if (kept) await forget(report);
    else if (errors) await hold({ ...report, errors });
    return kept;
  } catch {
    return null;
  }
}

async function sendEach() {
  const own = (await waiting()).filter((report) => report.user === user && !report.errors);
  for (const report of own.sort((one, other) => one.at - other.at)) await send(report);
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

function refill(report) {
  for (const [name, value] of report.fields.filter(([, value]) => typeof value === "string")) {
    const field = form.elements[name];
    if (field?.type === "checkbox") field.checked = true;
    else if (field) field.value = value;
  }
  const photos = new DataTransfer();
  for (const [, value] of report.fields) if (value instanceof File) photos.items.add(value);
  form.elements.photos.files = photos.files;
}

async function save(event) {
  event.preventDefault();
  for (const result of form.querySelectorAll("[name^=result_]")) result.required = !form.elements.rest_ok.checked;
  if (!form.reportValidity()) return;
  const button = form.querySelector(":scope > button");
  const fields = [...new FormData(form)].filter(([name, value]) => name !== "csrfmiddlewaretoken" && value.name !== "");
  const { value: key } = form.elements.key;
  const report = { key, user, fields, url: location.pathname, title: form.dataset.title, at: Date.now() };
  button.disabled = true;
  try {
    await hold(report);
  } catch {
    return form.submit(); // this browser stores nothing, so it must go now
  }
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const kept = await Promise.race([send(report), late]);
  const refused = (await waiting()).some((other) => other.key === key && other.errors);
  if (!refused) return location.assign(kept || day);
  button.disabled = false;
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
  const earlier = location.hash && (await waiting()).find((report) => `#${report.key}` === location.hash);
  if (earlier) refill(earlier);
  else locate();
}

if (form) startForm();
else keepPages();
addEventListener("online", sendAll);
setInterval(sendAll, RETRY_MS);
show().then(sendAll);
