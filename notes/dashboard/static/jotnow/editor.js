// The editor: preview, saving by keyboard, and not losing what was typed.

const form = document.querySelector(".editor");
const { body } = form.elements;
const [save, showText, showPreview, preview] = ["save", "show-text", "show-preview", "preview"].map((id) => document.getElementById(id));
let unsaved = "unsaved" in form.dataset;

function setPreviewing(previewing) {
  body.hidden = previewing;
  preview.hidden = !previewing;
  showText.ariaPressed = !previewing;
  showPreview.ariaPressed = previewing;
}

function checkSize() {
  const [size, limit] = [new Blob([body.value]).size, Number(body.dataset.maxBytes)];
  body.setCustomValidity(size > limit ? `This is ${Math.ceil(size / 1024)} KB, and a jot holds ${limit / 1024} KB. Split it.` : "");
}

// A login in another tab changes the token.
function renewToken() {
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/);
  if (token) form.elements.csrfmiddlewaretoken.value = token[1];
}

preview.addEventListener("htmx:afterSwap", () => setPreviewing(true));
showText.addEventListener("click", () => (setPreviewing(false), body.focus()));
body.addEventListener("invalid", () => setPreviewing(false));
body.addEventListener("input", checkSize);
form.addEventListener("input", () => (unsaved = true));
form.addEventListener("click", renewToken, true);
form.addEventListener("submit", () => (unsaved = false));
window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

document.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if ((event.metaKey || event.ctrlKey) && ["Enter", "s"].includes(event.key)) {
    event.preventDefault();
    save.click();
  } else if (event.key === "Enter" && event.target.matches(".editor input")) {
    event.preventDefault();
    showText.click();
  }
});
