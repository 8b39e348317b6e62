// A form would send a folder's files without their paths, so the folder is packed into a zip here.

const MAX_BYTES = 100 * 1024 * 1024;
const MAX_FILES = 50000;
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

const computeCrc = (bytes) => ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 255] ^ (crc >>> 8), -1);
const packShorts = (...values) => Uint16Array.from(values);
const packLongs = (...values) => Uint32Array.from(values);

function packTime(time) {
  const day = ((Math.max(time.getFullYear(), 1980) - 1980) << 9) | ((time.getMonth() + 1) << 5) | time.getDate();
  return (day << 16) | (time.getHours() << 11) | (time.getMinutes() << 5) | (time.getSeconds() >> 1);
}

async function packZip(files) {
  const entries = [], directory = [];
  let offset = 0, size = 0;
  for (const file of files) {
    const name = new TextEncoder().encode(file.webkitRelativePath.replace(/^[^/]*/, "."));
    const data = new Uint8Array(await file.arrayBuffer());
    const facts = packLongs(packTime(new Date(file.lastModified)), computeCrc(data), data.length, data.length);
    const shared = [packShorts(20, 0x800, 0), facts, packShorts(name.length, 0)];
    entries.push("PK\x03\x04", ...shared, name, data);
    directory.push("PK\x01\x02", packShorts(20), ...shared, packShorts(0, 0, 0), packLongs(0, offset), name);
    offset += 30 + name.length + data.length;
    size += 46 + name.length;
  }
  const end = ["PK\x05\x06", packShorts(0, 0, files.length, files.length), packLongs(size, offset), packShorts(0)];
  return new File([...entries, ...directory, ...end], "folder.zip");
}

// Spares the upload what the server would skip: see notes/transfer/selection.py.
function isNote(file) {
  return /\.(md|markdown|mdown|mkd)$/i.test(file.name) && !/\/(\.|node_modules\/)/.test(file.webkitRelativePath);
}

async function prepareUpload(archive, folder) {
  const files = folder.files.length ? [...folder.files].filter(isNote) : [...archive.files];
  if (!files.length) throw new Error("Choose a zip, or a folder with Markdown files in it.");
  if (files.length > MAX_FILES || files.reduce((sum, file) => sum + file.size, 0) > MAX_BYTES) {
    throw new Error("That is over 100 MB or 50,000 files. Import it in parts.");
  }
  if (folder.files.length) {
    const packed = new DataTransfer();
    packed.items.add(await packZip(files));
    archive.files = packed.files;
  }
}

const form = document.getElementById("import");
if (form) {
  const { archive, folder } = form.elements;
  const problem = document.getElementById("import-problem");
  const showBusy = (busy) => {
    form.querySelector("button").disabled = busy;
    form.querySelector("progress").hidden = !busy;
  };
  folder.parentElement.hidden = false;
  archive.addEventListener("change", () => (folder.value = ""));
  folder.addEventListener("change", () => (archive.value = ""));
  addEventListener("pageshow", () => showBusy(false));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    showBusy((problem.hidden = true));
    try {
      await prepareUpload(archive, folder);
      form.submit();
    } catch (error) {
      problem.textContent = error.message;
      showBusy((problem.hidden = false));
    }
  });
}
