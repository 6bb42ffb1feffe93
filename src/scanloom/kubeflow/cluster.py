"""Reads a namespace through the user's kubeconfig."""

import base64
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus

from kubernetes import client, config
from urllib3.exceptions import HTTPError

from scanloom.errors import InputError

SECONDS_TO_ANSWER = 5


class ForbiddenError(InputError):
    """Kubernetes has answered 403."""


@dataclass(frozen=True)
class Cluster:
    namespace: str
    context: str | None = None  # a context of the kubeconfig. None means the current one

    def config_map(self, name: str) -> dict[str, str] | None:
        found = self._ask(client.CoreV1Api(self._api).read_namespaced_config_map, name, self.namespace)
        return None if found is None else found.get("data", {})

    def secret(self, name: str) -> dict[str, str] | None:
        found = self._ask(client.CoreV1Api(self._api).read_namespaced_secret, name, self.namespace)
        if found is None:
            return None
        return {key: base64.b64decode(value).decode(errors="replace") for key, value in found.get("data", {}).items()}

    def nodes(self, labels: dict[str, str]) -> list[dict] | None:
        """The nodes with these labels. None if the user may not list nodes."""
        selector = ",".join(f"{key}={value}" for key, value in labels.items())
        try:
            return (self._ask(client.CoreV1Api(self._api).list_node, label_selector=selector) or {})["items"]
        except ForbiddenError:
            return None

    def allows(self, account: str, verb: str, group: str, resource: str) -> bool | None:
        """Whether a service account may perform this action in the namespace. None if the user may not check that."""
        action = {"namespace": self.namespace, "verb": verb, "group": group, "resource": resource}
        groups = ["system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{self.namespace}"]
        question = {"user": f"system:serviceaccount:{self.namespace}:{account}", "groups": groups}
        review = {"metadata": {"namespace": self.namespace}, "spec": question | {"resourceAttributes": action}}
        try:
            ask = client.AuthorizationV1Api(self._api).create_namespaced_local_subject_access_review
            return (self._ask(ask, self.namespace, review) or {})["status"]["allowed"]
        except ForbiddenError:
            return None

    @cached_property
    def _api(self) -> client.ApiClient:
        settings = client.Configuration()
        settings.retries = 0
        try:
            config.load_kube_config(os.environ.get("KUBECONFIG"), self.context, settings, persist_config=False)
        except config.ConfigException as error:
            raise InputError(f"No cluster is known ({error}). Check KUBECONFIG and --context.") from None
        return client.ApiClient(settings)

    def _ask(self, call: Callable, *arguments: object, **options: object) -> dict | None:
        """Call the API, and return its JSON. None if there is no such object."""
        try:
            reply = call(*arguments, **options, _preload_content=False, _request_timeout=SECONDS_TO_ANSWER)
            return json.loads(reply.data)
        except client.ApiException as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return None
            kind = ForbiddenError if error.status == HTTPStatus.FORBIDDEN else InputError
            raise kind(f"Kubernetes answers {error.status}, {error.reason}. Check your sign-in and rights.") from None
        except HTTPError as error:
            raise InputError(f"Kubernetes cannot be reached ({type(error).__name__}). Check --context.") from None
