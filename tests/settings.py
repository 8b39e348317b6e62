"""The product's settings, on a throw-away data folder and its private Postgres."""

import atexit
import os
import shutil
import tempfile

for name in [
    name for name in os.environ if name.startswith("JOTNOW_") or name in ("DATABASE_URL", "REDIS_URL")
]:
    del os.environ[name]

_folder = tempfile.mkdtemp(prefix="jotnow-test-")
os.chmod(_folder, 0o711)  # under root, Postgres runs as another user
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ |= {"JOTNOW_DATA_DIR": f"{_folder}/data", "JOTNOW_SEMANTIC": "off"}

from jotnow.settings import *  # noqa: E402, F403
