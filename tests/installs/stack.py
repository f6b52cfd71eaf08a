"""docker-compose.yml, run as plain processes on loopback: its own commands, settings and checks.

`python -m tests.installs.stack COMMAND...` runs a command against its PostgreSQL, Redis and S3.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from glob import glob
from pathlib import Path

from tests.browser.server import ROOT, Install, free_port, plain_environment, until

POSTGRES = sorted(glob("/usr/lib/postgresql/*/bin"))[::-1]  # noqa: PTH207
PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), *POSTGRES, os.environ["PATH"], str(ROOT / ".tools/bin")]
)
PROGRAMS = ("docker-compose", "initdb", "redis-server", "weed", "caddy")
SERVICES = ("postgres", "redis", "s3")
PROCESSES = ("web", "web-2", "worker", "worker-2", "job-worker", "sweeper", "proxy")
AS_POSTGRES = {"user": "postgres"} if os.geteuid() == 0 else {}  # It refuses to run as root.


def missing_programs():
    return [name for name in PROGRAMS if not shutil.which(name, path=PATH)]


def compose_services(folder):
    subprocess.run(
        [ROOT / "deploy/make-env", "localhost"], cwd=folder, check=True, capture_output=True
    )
    command = [
        "docker-compose",
        "--env-file",
        folder / ".env",
        "--profile=gpu",
        "--profile=dicom",
        "config",
        "--format=json",
    ]
    text = subprocess.check_output(command, cwd=ROOT, env=plain_environment() | {"PATH": PATH})
    return json.loads(text)["services"]


class Stack(Install):
    def __init__(self, **settings):
        self.folder = Path(tempfile.mkdtemp(prefix="lusweb-stack-"))
        self.folder.chmod(0o711)
        self.services, self.running, self._settings = compose_services(self.folder), {}, settings
        self.services["worker-2"] = self.services["worker"]
        self.ports = {name: free_port() for name in (*SERVICES, "web", "web-2", "proxy")}
        self.url, self.log = f"https://localhost:{self.ports['proxy']}", self.folder / "log"
        self.verify = str(self.folder / "proxy/caddy/pki/authorities/local/root.crt")
        self.environment = self._environment("migrate")
        servers = ("master.port", "volume.port", "filer.port")
        weed = [
            f"-{name}={free_port()}"
            for name in (*servers, *(f"{s}.grpc" for s in (*servers, "s3.port")))
        ]
        # What the stock images do for themselves, and the ports that containers need not share.
        self._added = {
            "postgres": ["-h", "127.0.0.1", "-p", str(self.ports["postgres"]), "-k", ""],
            "redis": ["--bind", "127.0.0.1"],
            "s3": weed,
            "proxy": ["caddy", "run", "--config", str(ROOT / "deploy/Caddyfile")],
        }

    def _local(self, text, name):
        """Put this machine's addresses and folders in place of the containers'."""
        hosts = {"5432": "postgres", "6379": "redis", "8333": "s3", "8000": name}
        text = re.sub(r"\b(postgres|redis|s3):(?=\d)", "127.0.0.1:", text).replace("$$", "$")
        text = re.sub(
            rf"\b({'|'.join(hosts)})\b", lambda port: str(self.ports[hosts[port[0]]]), text
        )
        text = text.replace("0.0.0.0", "127.0.0.1").replace("https://localhost", self.url)
        return re.sub(r"(^|=)/store", rf"\g<1>{self.folder / name}", text)

    def _environment(self, name):
        (own := self.folder / name).mkdir(exist_ok=True)
        given = {
            k: self._local(v, name) for k, v in self.services[name]["environment"].items() if v
        }
        places = dict.fromkeys(
            ("LUSWEB_DATA", "PGDATA", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(own)
        )
        proxy = {
            "BIND": "127.0.0.1",
            "HTTP_PORT": str(free_port()),
            "HTTPS_PORT": str(self.ports["proxy"]),
        }
        proxy["UPSTREAMS"] = " ".join(f"127.0.0.1:{self.ports[web]}" for web in ("web", "web-2"))
        return plain_environment() | {"PATH": PATH} | given | places | proxy | self._settings

    def launch(self, name):
        command = [self._local(word, name) for word in self.services[name]["command"] or ()]
        with self.log.open("a") as log:
            self.running[name] = subprocess.Popen(
                command + self._added.get(name, []),
                env=self._environment(name),
                cwd=self.folder / name,
                stdout=log,
                stderr=log,
                process_group=0,
                **(AS_POSTGRES if name == "postgres" else {}),
            )

    def is_healthy(self, name):
        assert self.running[name].poll() is None, self.log.read_text()[-4000:]
        if name == "proxy":
            return Path(
                self.folder / "proxy/caddy/certificates/local/localhost/localhost.json"
            ).exists()
        kind, *words = (
            self._local(word, name) for word in self.services[name]["healthcheck"]["test"]
        )
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return not subprocess.run(
            command, env=self._environment(name), capture_output=True
        ).returncode

    def start(self, *names):
        for name in names:
            self.launch(name)
        for name in names:
            until(lambda name=name: self.is_healthy(name), 90, pause_s=0.5)

    def start_services(self):
        environment = self._environment("postgres")
        (secret := self.folder / "password").write_text(environment["POSTGRES_PASSWORD"])
        secret.chmod(0o644)
        if AS_POSTGRES:
            shutil.chown(self.folder / "postgres", "postgres")
        options = {"env": environment, "cwd": self.folder, "check": True, "capture_output": True}
        initdb = [
            "initdb",
            "-Ulusweb",
            "-Ascram-sha-256",
            f"--pwfile={secret}",
            "-EUTF8",
            "--no-sync",
        ]
        subprocess.run([*initdb, environment["POSTGRES_INITDB_ARGS"]], **options, **AS_POSTGRES)
        subprocess.run(
            ["postgres", "--single", "postgres"],
            input=b"CREATE DATABASE lusweb",
            **options,
            **AS_POSTGRES,
        )
        # As in SeaweedFS's image, its index is set to go where our user cannot write.
        (self.folder / "s3").mkdir(exist_ok=True)
        (self.folder / "s3/filer.toml").write_text(
            f'[leveldb2]\nenabled = true\ndir = "{secret}/filerldb2"\n'
        )
        self.start(*SERVICES)
        return self

    def start_lusweb(self):
        self.launch("migrate")
        assert self.running.pop("migrate").wait() == 0, self.log.read_text()[-4000:]
        self.start(*PROCESSES)
        return self

    def kill(self, name):
        """With no chance to tidy up. PostgreSQL's is its own way to crash, which ends its children."""
        process = self.running.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGQUIT if name == "postgres" else signal.SIGKILL)
        process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for name in list(self.running)[::-1]:
            self.kill(name)
        shutil.rmtree(self.folder, ignore_errors=True)


if __name__ == "__main__":
    with Stack() as stack:
        wanted = ("LUSWEB_DATABASE_", "LUSWEB_REDIS_", "LUSWEB_S3_")
        settings = {
            k: v for k, v in stack.start_services().environment.items() if k.startswith(wanted)
        }
        raise SystemExit(subprocess.call(sys.argv[1:], env=os.environ | settings))
