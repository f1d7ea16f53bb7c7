"""The real settings, on a data folder that lasts for one run."""

import atexit
import os
import shutil
import tempfile

# Tests run side by side, where idle BLAS threads only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
for _name in [name for name in os.environ if name.startswith("LABELWRIGHT_")]:
    del os.environ[_name]
os.environ["LABELWRIGHT_HOME"] = tempfile.mkdtemp(prefix="labelwright-tests-")
atexit.register(shutil.rmtree, os.environ["LABELWRIGHT_HOME"], ignore_errors=True)
# Not DATABASE_URL itself, which a developer may have pointing at real data.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from labelwright.settings import *  # noqa: E402, F403
from labelwright.settings import DATA_FOLDER, DATABASES  # noqa: E402

del os.environ["DATABASE_URL"]
BROKER_URL = "memory://"
# Otherwise each new test client scans every static file.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because threads that share SQLite's in-memory database fail instead of waiting for a lock.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_FOLDER / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    DATABASES["default"]["TEST"] = {"NAME": f"labelwright_test_{os.getpid()}"}
