"""A store in S3. Only lusweb talks to it, so it needs no public address."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage

from lusweb.storage.scratch import scratch_folder

FIRST_REGION = ("us-east-1", "aws-global")  # The second is boto3's name for it when none is set.


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code = error.response["Error"]["Code"]
        number = errno.ENOENT if code in ("404", "NoSuchKey", "NoSuchBucket") else errno.EIO
        raise OSError(number, f"The S3 store answered {code}") from None
    except (BotoCoreError, Boto3Error) as error:
        raise OSError(errno.EIO, f"The S3 store failed with {type(error).__name__}") from None


class Bucket(S3Storage):
    def __init__(self, **options: Any) -> None:
        patience = Config(connect_timeout=5, retries={"max_attempts": 2}, max_pool_connections=32)
        super().__init__(client_config=patience, **options)

    @cached_property
    def _client(self) -> Any:
        """One for all threads. The base class makes one for each, and each request has its own."""
        return self.connection.meta.client

    def _key(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": self._normalize_name(name)}

    @_as_os_errors()
    def prepare(self) -> None:
        with suppress(FileNotFoundError), _as_os_errors():
            self._client.head_bucket(Bucket=self.bucket_name)
            return
        region = self._client.meta.region_name
        # AWS wants to be told every region but its first, and refuses to be told that one.
        place = {"CreateBucketConfiguration": {"LocationConstraint": region}}
        self._client.create_bucket(
            Bucket=self.bucket_name, **({} if region in FIRST_REGION else place)
        )

    @_as_os_errors()
    def write(self, name: str, file: IO[bytes]) -> None:
        self._client.upload_fileobj(_LeftOpen(file), **self._key(name))

    @_as_os_errors()
    def take(self, name: str, path: Path) -> None:
        self._client.upload_file(str(path), **self._key(name))

    @_as_os_errors()
    def stream(self, name: str, span: range | None = None) -> IO[bytes]:
        """`open` would download the whole object before its first byte could be read."""
        part = {"Range": f"bytes={span.start}-{span[-1]}"} if span else {}
        return self._client.get_object(**self._key(name), **part)["Body"]

    @contextmanager
    def on_disk(self, name: str) -> Iterator[Path]:
        with scratch_folder() as folder:
            with _as_os_errors():
                self._client.download_file(Filename=str(folder / "copy"), **self._key(name))
            yield folder / "copy"

    def walk(self, folder: str = "") -> Iterator[tuple[str, datetime]]:
        prefix = self._normalize_name(folder).rstrip("/") + "/"
        pages = self._client.get_paginator("list_objects_v2")
        with _as_os_errors():
            for page in pages.paginate(Bucket=self.bucket_name, Prefix=prefix):
                for each in page.get("Contents", ()):
                    if not each["Key"].endswith("/"):  # Some stores list their empty folders.
                        yield each["Key"].removeprefix(f"{self.location}/"), each["LastModified"]

    @_as_os_errors()
    def remove(self, name: str) -> None:
        for each in [*(found for found, _ in self.walk(name)), name]:
            self._client.delete_object(**self._key(each))

    def exists(self, name: str) -> bool:
        with suppress(FileNotFoundError):
            return self.size(name) >= 0
        return False

    @_as_os_errors()
    def size(self, name: str) -> int:
        return self._client.head_object(**self._key(name))["ContentLength"]


class _LeftOpen:
    """boto3 closes a file that it can seek in."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read = file.read
