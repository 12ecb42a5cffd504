const LOOK_EVERY_MS = 400;

async function follow(search) {
  try {
    const { running, percent, message } = await (await fetch(search.dataset.progress)).json();
    if (!running) return location.reload();
    search.querySelector("progress").value = percent;
    search.querySelector("p").textContent = message;
  } catch {
    search.querySelector("p").textContent = "Waiting for Outfall to answer.";
  }
  setTimeout(follow, LOOK_EVERY_MS, search);
}

document.querySelectorAll("[data-progress]").forEach(follow);
