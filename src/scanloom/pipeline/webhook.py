"""Telling another system of a failure, a promotion or a challenger held back, at `SCANLOOM_WEBHOOK_URL`."""

import json
import os
from http.client import HTTPException
from typing import TYPE_CHECKING
from urllib.request import Request, urlopen

from scanloom.progress import say

if TYPE_CHECKING:
    from scanloom.registry.versions import Version

TIMEOUT_SECONDS = 15


def notify_decision(version: "Version") -> None:
    assert version.gate
    event = "promoted" if version.gate.promote else "held_back"
    text = f"Version {version.version} of {version.name} was {event.replace('_', ' ')}."
    facts = {"version": version.version, "reasons": version.gate.reasons, "kfp_run": version.kfp_run}
    _post({"event": event, "model": version.name, "text": text, **facts})


def notify_failure(name: str, kfp_run: str = "") -> None:
    """The cause stays in the run folder, since it may name a patient."""
    _post({"event": "failed", "model": name, "text": f"A run of {name or 'scanloom'} failed.", "kfp_run": kfp_run})


def _post(message: dict[str, object]) -> None:
    if not (url := os.environ.get("SCANLOOM_WEBHOOK_URL")):
        return
    try:
        request = Request(url, json.dumps(message).encode(), {"Content-Type": "application/json"})
        urlopen(request, timeout=TIMEOUT_SECONDS).close()
    except (OSError, ValueError, HTTPException) as error:
        # Not the error's text: a webhook's address is often its password.
        say(f"The webhook could not be called ({type(error).__name__}).")
