import atexit
import os
import shutil
import tempfile

os.environ["LUSWEB_DATA"] = tempfile.mkdtemp(prefix="lusweb-test-")
atexit.register(shutil.rmtree, os.environ["LUSWEB_DATA"], ignore_errors=True)
os.environ["OMP_NUM_THREADS"] = "1"  # Torch's threads would spin while the other test process runs.
if "LUSWEB_S3_BUCKET" in os.environ:  # Tests empty their stores, so never an install's own.
    os.environ["LUSWEB_S3_BUCKET"] = f"test-{os.getpid()}"

from lusweb.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
