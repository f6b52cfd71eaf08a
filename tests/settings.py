import atexit
import os
import shutil
import tempfile

os.environ["LUSWEB_DATA"] = tempfile.mkdtemp(prefix="lusweb-test-")
atexit.register(shutil.rmtree, os.environ["LUSWEB_DATA"], ignore_errors=True)

from lusweb.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
