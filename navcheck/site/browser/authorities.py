"""Has Chromium trust the certificate authorities in SSL_CERT_FILE. It still checks every certificate."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from navcheck.model.errors import NavcheckError
from navcheck.network.environment import named_authorities

_STORE = Path(".pki", "nssdb")
# NSS's trust for TLS, mail and code: a valid and trusted authority, for TLS alone.
_TRUST = (ctypes.c_uint * 3)(0x18, 0, 0)


class _Bytes(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("data", ctypes.c_char_p), ("length", ctypes.c_uint))


@contextmanager
def trusting_environment() -> Iterator[dict[str, str] | None]:
    """Yield the environment variables that make Chromium trust SSL_CERT_FILE, or None if none are needed.

    On Linux, Chromium reads certificate authorities only from an NSS store in the home folder, so it is given a
    temporary home.
    """
    context = named_authorities()
    if context is None or sys.platform != "linux":
        yield None
        return
    with TemporaryDirectory(prefix="navcheck-", ignore_cleanup_errors=True) as home:
        store = Path(home, _STORE)
        store.mkdir(parents=True)
        # What the user's own browser trusts is still trusted. That file holds no keys.
        with suppress(OSError):
            shutil.copyfile(Path.home() / _STORE / "cert9.db", store / "cert9.db")
        _add_to_store(store, context.get_ca_certs(binary_form=True))
        yield {"XAUTHORITY": str(Path.home() / ".Xauthority"), **os.environ, "HOME": home}


def _add_to_store(store: Path, certificates: Sequence[bytes]) -> None:
    """Add certificates to an NSS store as trusted authorities.

    It calls the NSS library, which Chromium needs anyway, because the `certutil` program is seldom installed.
    """
    try:
        nss = ctypes.CDLL("libnss3.so")
    except OSError:
        raise NavcheckError("SSL_CERT_FILE cannot be given to the browser: libnss3 is not installed.") from None

    def pointer(function: Any, *arguments: Any) -> ctypes.c_void_p:
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    if nss.NSS_InitReadWrite(b"sql:" + bytes(store)):
        raise NavcheckError("SSL_CERT_FILE cannot be given to the browser: its certificate store could not be made.")
    slot, database = pointer(nss.PK11_GetInternalKeySlot), pointer(nss.CERT_GetDefaultCertDB)
    nss.PK11_InitPin(slot, None, b"")
    for number, der in enumerate(certificates):
        certificate = pointer(nss.CERT_NewTempCertificate, database, ctypes.byref(_Bytes(0, der, len(der))), None, 0, 1)
        if certificate:
            nss.PK11_ImportCert(slot, certificate, ctypes.c_ulong(0), f"SSL_CERT_FILE {number}".encode(), 0)
            nss.CERT_ChangeCertTrust(database, certificate, _TRUST)
            nss.CERT_DestroyCertificate(certificate)
    nss.PK11_FreeSlot(slot)
    nss.NSS_Shutdown()
