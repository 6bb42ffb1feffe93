"""boto3's client, and what its errors mean. The endpoint and credentials come from the environment or the pod."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import boto3
import botocore.session
from boto3.exceptions import Boto3Error
from botocore.client import BaseClient
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError, IncompleteReadError
from botocore.exceptions import ConnectionError as NoConnectionError

from scanloom.errors import InputError, OutageError, ServerError

CONNECTIONS = 32
CHECKSUM_OPTIONS = ("request_checksum_calculation", "response_checksum_validation")
RIGHTS = {
    "GetObject": "s3:GetObject, and s3:ListBucket, without which S3 also refuses a key that is only missing",
    "ListObjectsV2": "s3:ListBucket",
    "DeleteObject": "s3:DeleteObject",
}


def open_client(*, resends: bool = True) -> BaseClient:
    """A cached client. With `resends`, it sends a failed request once more.

    Further retries are left to `retry_on_outage`, so that training can skip them.
    """
    variables = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL") or None
    return _client(endpoint, variables, resends)


@cache
def _client(endpoint: str | None, variables: frozenset, resends: bool) -> BaseClient:
    """`variables` is only a cache key: a client keeps its credentials, so changed variables need a new client."""
    retries = {"mode": "standard", "total_max_attempts": 2 if resends else 1}
    try:
        session = botocore.session.get_session()
        profile = session.get_scoped_config()
        # GCS and other stores refuse the checksums that boto3 adds by default. The signature still covers the content.
        checksums = {
            option: os.environ.get(f"AWS_{option.upper()}") or profile.get(option) or "when_required"
            for option in CHECKSUM_OPTIONS
        }
        config = Config(retries=retries, connect_timeout=10, max_pool_connections=CONNECTIONS, **checksums)
        verify = True if os.environ.get("AWS_CA_BUNDLE") == "" else None  # an empty value must not disable TLS checks
        return boto3.Session(botocore_session=session).client("s3", endpoint_url=endpoint, config=config, verify=verify)
    except (ValueError, BotoCoreError) as error:
        raise InputError(
            f"S3 cannot be set up ({error}). Check the AWS_ variables: AWS_ENDPOINT_URL starts with http."
        ) from None


def is_outage(error: BaseException | None) -> bool:
    if isinstance(error, ClientError):
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        return bool(status in (408, 429, 500, 502, 503, 504))
    is_broken = isinstance(error, NoConnectionError | HTTPClientError | IncompleteReadError)
    return is_broken and "CERTIFICATE_VERIFY_FAILED" not in str(error)


@contextmanager
def translating_errors(uri: str) -> Iterator[None]:
    """Turn boto3's errors into scanloom's, with the fix."""
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        cause = error.__context__ if isinstance(error, Boto3Error) else error  # a failed upload wraps its cause
        if is_outage(cause):
            raise OutageError("S3", str(error)) from None
        raise ServerError(f"{uri}: {error}. {_fix(cause)}") from None


def _fix(error: BaseException | None) -> str:
    if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("AccessDenied", "403"):
        return f"Give these credentials the right {RIGHTS.get(error.operation_name, 's3:PutObject')}."
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "Set AWS_CA_BUNDLE to a file with the certificate of the store's authority."
    return "Check the bucket, the endpoint and the credentials."
