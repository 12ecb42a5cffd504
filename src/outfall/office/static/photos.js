// Looks after an inspection's photos. One from the form's camera may be nowhere else, and a file field
// forgets what it held when more is chosen, or when its form comes back with a problem.
const form = document.getElementById("visit");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const photos = [];
const photoList = element("ul", { className: "bare chosen" });

function attachPhotos() {
  const attached = new DataTransfer();
  for (const { file, leftOut } of photos) if (!leftOut) attached.items.add(file);
  form.elements.photos.files = attached.files;
}

function addPhotos(files) {
  const mark = (file) => `${file.name} ${file.size} ${file.lastModified}`;
  for (const file of files) {
    const known = photos.find((photo) => mark(photo.file) === mark(file));
    if (known?.leftOut) known.toggle.click();
    if (known) continue;
    const address = URL.createObjectURL(file);
    const about = element("div", {}, element("a", { href: address, download: file.name }, file.name));
    const onerror = () => about.append(element("p", { className: "error" }, "This cannot be read as a photo."));
    const row = element("li", {}, element("img", { src: address, alt: "", onerror }), about);
    const photo = { file, leftOut: false };
    const label = (words) => [words, element("span", { className: "hidden" }, ` ${file.name}`)];
    photo.toggle = element("button", { type: "button", className: "link" }, ...label("Remove"));
    photo.toggle.addEventListener("click", () => {
      photo.leftOut = row.classList.toggle("left-out");
      photo.toggle.replaceChildren(...label(photo.leftOut ? "Put back" : "Remove"));
      attachPhotos();
    });
    row.append(photo.toggle);
    photoList.append(row);
    photos.push(photo);
  }
  attachPhotos();
}

function stopIfUnfinished(event) {
  for (const result of form.querySelectorAll("[name^=result_]")) {
    result.required = !form.elements.rest_ok.checked;
  }
  if (form.reportValidity()) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

if (form) {
  form.addEventListener("submit", stopIfUnfinished, { capture: true });
  form.elements.photos.after(photoList);
  form.elements.photos.addEventListener("change", () => addPhotos([...form.elements.photos.files]));
  addPhotos([...form.elements.photos.files]);
}
