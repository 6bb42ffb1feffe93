"""Posts to `SCANLOOM_WEBHOOK_URL` when a run fails, and when the gate promotes or holds back a version."""

import json
import os
from http.client import HTTPException
from typing import TYPE_CHECKING
from urllib.request import Request, urlopen

from scanloom.progress import say

if TYPE_CHECKING:
    from scanloom.registry.versions import Version

TIMEOUT_SECONDS = 15


def notify_decision(version: Version) -> None:
    assert version.gate
    event = "promoted" if version.gate.promote else "held_back"
    text = f"Version {version.version} of {version.name} was {event.replace('_', ' ')}."
    facts = {"version": version.version, "reasons": version.gate.reasons, "kfp_run": version.kfp_run}
    _post({"event": event, "model": version.name, "text": text, **facts})


def notify_failure(name: str, kfp_run: str = "") -> None:
    """Post that a run failed. The message omits the cause, which may name a patient."""
    _post({"event": "failed", "model": name, "text": f"A run of {name or 'scanloom'} failed.", "kfp_run": kfp_run})


def _post(message: dict[str, object]) -> None:
    url = os.environ.get("SCANLOOM_WEBHOOK_URL")
    if not url:
        return
    try:
        request = Request(url, json.dumps(message).encode(), {"Content-Type": "application/json"})
        urlopen(request, timeout=TIMEOUT_SECONDS).close()
    except (OSError, ValueError, HTTPException) as error:
        # The error's text may quote the address, which often contains the webhook's secret token.
        say(f"The webhook could not be called ({type(error).__name__}).")
