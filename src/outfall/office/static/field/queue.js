// An inspection is saved on the phone first, and leaves it only when the office says that it has kept it.
// Its key is made here, so sending it again does no harm.
import { dropDraft, fillIn, startDraft, typedFields } from "./draft.js";
import { button, element } from "./element.js";
import { addPhotos } from "./photos.js";
import { asBytes, asFile, drafts, isAtRisk, reports } from "./storage.js";

const panel = document.getElementById("queue");
const form = document.getElementById("visit");
const { user, who, day, worker, signIn } = panel.dataset;
const CACHE = "outfall-field";
const RETRY_MS = 30_000;
const PATIENCE_MS = 8_000;
const AT_RISK =
  "This browser may clear what is waiting here, as Safari does after seven days. Send it soon. " +
  "Then add this site to the home screen, and work from there.";

const { all: waiting, put: hold } = reports;
const forget = (report) => reports.remove(report.key);
let signedOut = false;

const sent = []; // since this page was opened
const photosOf = (report) => report.fields.map(([, value]) => value).filter((value) => typeof value !== "string");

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
  const begun = form ? [] : (await drafts.all()).filter((draft) => draft.user === user);
  for (const { title, url } of begun) {
    const link = element("a", { href: url }, "Go on with it");
    notes.push(element("p", { className: "alert open" }, `${title}: begun, and not yet saved. `, link));
  }
  if (own.length + begun.length && (await isAtRisk())) notes.push(element("p", { className: "alert bad" }, AT_RISK));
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
    for (const [name, value] of [...report.fields, ["by", report.user]]) {
      body.append(name, typeof value === "string" ? value : await asFile(value));
    }
    const headers = { Accept: "application/json", "X-CSRFToken": now.token };
    const answer = await fetch(report.url, { method: "POST", body, headers, redirect: "manual" });
    if (answer.status === 413) await hold({ ...report, errors: ["Its photos are too large. Remove some."], wrong: {} });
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
  // A refusal that marks no field was not of the report itself, so that one is tried again.
  const own = (await waiting()).filter((report) => report.user === user && !report.wrong && !report.apart);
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
    const wholeList = new URL(location.href);
    wholeList.searchParams.delete("q"); // a search must not take the other sites off the phone
    for (const address of [wholeList.href, ...parts, ...forms]) {
      const page = await fetch(address, { cache: "no-store", redirect: "error" });
      if (!page.ok) throw new Error(address);
      await cache.put(address.split("?")[0], page);
    }
    navigator.storage?.persist?.().then(show);
    const install = (await isAtRisk()) ? " Add this site to the home screen, or the browser may clear them." : "";
    ready.textContent = `These sites' forms are on this phone, and work with no signal.${install}`;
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

async function refill(report) {
  fillIn(report.fields);
  addPhotos(await Promise.all(photosOf(report).map(asFile)));
  markWrong(report);
}

const correcting = () => new URLSearchParams(location.search).get("correcting");

async function save(event) {
  event.preventDefault();
  const saving = form.querySelector(":scope > button");
  const { value: key } = form.elements.key;
  const title = form.elements.site?.value || form.dataset.title;
  const report = { key, user, fields: typedFields(), url: location.pathname, title, at: Date.now() };
  saving.disabled = true;
  try {
    for (const photo of form.elements.photos.files) report.fields.push(["photos", await asBytes(photo)]);
    await hold(report);
    if (!correcting()) await dropDraft();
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
  const earlier = correcting() && (await waiting()).find((report) => report.key === correcting() && report.errors);
  if (earlier) await refill(earlier);
  else if (!((await startDraft()) && form.elements.latitude.value)) locate(); // a draft keeps where it was begun
  askIfLongAgo();
  if (earlier) await show();
}

if (form) startForm();
else keepPages();
addEventListener("online", sendAll);
setInterval(sendAll, RETRY_MS);
show().then(sendAll);
