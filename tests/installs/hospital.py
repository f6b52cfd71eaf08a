"""A hospital of real programs: Orthanc as its PACS, and dcmtk as its scanners, all over TLS.

Orthanc listens on every address, so whatever uses this runs in a network of its own.
"""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import pydicom
import requests
import trustme

from tests.browser.server import CAST, Client, Server, free_port, until
from tests.hospital import program
from tests.installs.stack import Stack

PROGRAMS = ("Orthanc", "storescu", "findscu", "echoscu", "dciodvfy", "unshare", "ip")


def in_own_network(module, *arguments):
    """The command that runs a module where there is nothing but loopback."""
    start = f'{program("ip")} link set lo up && exec "$@"'
    as_root = ["--map-root-user"] if os.geteuid() else []
    isolated = [program("unshare"), *as_root, "--net", "sh", "-c", start, "sh"]
    return [*isolated, sys.executable, "-m", module, *map(str, arguments)]


class Hospital:
    def __init__(self, folder):
        assert [name for _, name in socket.if_nameindex() if _is_up(name)] == ["lo"]
        self.folder, self._orthanc = folder, None
        self.ports = {name: free_port() for name in ("listener", "pacs", "pacs-web")}
        (authority := trustme.CA()).cert_pem.write_to_path(folder / "authority.pem")
        for name in ("lusweb", "pacs", "scanner", "stranger"):
            issued = authority.issue_cert("127.0.0.1", common_name=name)
            issued.cert_chain_pems[0].write_to_path(folder / f"{name}.pem")
            issued.private_key_pem.write_to_path(folder / f"{name}.key")
        self.settings = {
            "LUSWEB_OUTBOUND_HOSTS": f"127.0.0.1:{self.ports['pacs']}",
            "LUSWEB_DICOM_PORT": str(self.ports["listener"]),
            "LUSWEB_DICOM_CERTIFICATE": str(folder / "lusweb.pem"),
            "LUSWEB_DICOM_KEY": str(folder / "lusweb.key"),
        }

    def text(self, name):
        return (self.folder / name).read_text()

    def join(self, install):
        """As an admin would, on the Hospital page."""
        self.install = install
        self.nurse, self.physician, self.admin = (
            Client(install, f"{name}-0") for name in ("nurse", "physician", "admin")
        )
        (service,) = self.admin.call("get", "me/")["roles"]
        self.service = f"services/{service}/"
        nurse = self.admin.call("get", f"{self.service}devices/")["nurses"][0]["id"]
        scanner = {"name": "Ward", "ae_title": "WARD", "certificate": self.text("scanner.pem")}
        self.admin.call("post", f"{self.service}devices/", scanner | {"nurse": nurse})
        pacs = {"host": "127.0.0.1", "port": self.ports["pacs"], "ae_title": "ORTHANC"}
        pems = {"authority": "authority.pem", "certificate": "lusweb.pem", "key": "lusweb.key"}
        pacs |= {name: self.text(file) for name, file in pems.items()}
        self.admin.call("put", f"{self.service}links/dicom/", {"is_on": True, "settings": pacs})
        until(lambda: self.admin.call("post", f"{self.service}devices/test/")["ok"], pause_s=0.5)

    def start_pacs(self):
        settings = {
            "StorageDirectory": str(self.folder / "pacs"),
            "HttpPort": self.ports["pacs-web"],
            "DicomPort": self.ports["pacs"],
            "DicomTlsEnabled": True,
            "DicomTlsCertificate": str(self.folder / "pacs.pem"),
            "DicomTlsPrivateKey": str(self.folder / "pacs.key"),
            "DicomTlsTrustedCertificates": str(self.folder / "authority.pem"),
        }
        (self.folder / "orthanc.json").write_text(json.dumps(settings))
        command = [program("Orthanc"), f"--logfile={self.folder}/pacs.log", "orthanc.json"]
        self._orthanc = subprocess.Popen(command, cwd=self.folder)
        until(self._pacs_is_up)

    def _pacs_is_up(self):
        assert self._orthanc.poll() is None, self.text("pacs.log")
        with suppress(requests.ConnectionError):
            return self.pacs("system").ok

    def stop_pacs(self):
        if self._orthanc:
            self._orthanc.kill()
            self._orthanc.wait()

    def pacs(self, path):
        return requests.get(f"http://127.0.0.1:{self.ports['pacs-web']}/{path}", timeout=60)

    def scanner(self, name, *options, files=(), title="WARD", key="scanner"):
        """One of dcmtk's programs, calling our listener. With no key it does not use TLS."""
        tls = ["+tls", f"{key}.key", f"{key}.pem", "+cf", "authority.pem"] if key else []
        where = ["-aet", title, "-aec", "LUSWEB", "127.0.0.1", str(self.ports["listener"])]
        command = [program(name), *tls, *options, *where, *files]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def worklist(self):
        """The tags of each item that a scanner copies into its files."""
        keys = ("PatientName", "PatientID", "PatientBirthDate", "StudyInstanceUID")
        asked = [f"{key}=" for key in keys] + ["ScheduledProcedureStepSequence[0].Modality=US"]
        found = self.scanner("findscu", "-W", "-X", *(word for k in asked for word in ("-k", k)))
        assert found.returncode == 0, found.stderr
        items = map(pydicom.dcmread, sorted(self.folder.glob("rsp*.dcm")))
        return [{key: item.get(key) for key in keys} for item in items]

    def sign(self, exam, **more):
        found = self.physician.call("get", f"exams/{exam}/reading/")
        for clip in found["clips"]:
            self.physician.call("post", f"clips/{clip['id']}/answers/", {"grade": 1})
        text = {"impression": "Wet.", "plan": "Diuretic.", "revision": found["exam"]["revision"]}
        return self.physician.call("post", f"exams/{exam}/sign/", text | more)["id"]

    def delivery(self, report):
        return self.physician.call("get", f"reports/{report}/deliveries/")["deliveries"][0]


def _is_up(interface):
    shown = subprocess.check_output([program("ip"), "link", "show", "up"], text=True)
    return f" {interface}:" in shown or f" {interface}@" in shown


@contextmanager
def joined_hospital(folder, clinic=False):
    hospital = Hospital(folder)
    with ExitStack() as ending:
        ending.callback(hospital.stop_pacs)
        if clinic:
            install = ending.enter_context(Stack(**hospital.settings))
            install.start_services().start_lusweb().start("listener")
        else:
            (install := Server(folder)).environment |= hospital.settings
            ending.callback(install.start().kill)
        install.django(CAST)
        hospital.join(install)
        yield hospital
