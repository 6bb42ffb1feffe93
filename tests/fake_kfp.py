"""A stand-in for KFP's API server that keeps its rules: paging, unique names, and checked parameters."""

import json
import re
from collections import defaultdict
from email import message_from_bytes

import yaml
from google.protobuf.json_format import ParseDict
from kfp.pipeline_spec.pipeline_spec_pb2 import PipelineSpec

PAGE = 2  # a server may give fewer than were asked for
UNKNOWN_TO_2_15 = re.compile(rb"^ +(policy|securityContext|literals):", re.MULTILINE)
TYPES = {"STRING": str, "BOOLEAN": bool, "NUMBER_INTEGER": int, "NUMBER_DOUBLE": int | float}
IDS = {
    "pipelines": "pipeline_id",
    "pipeline_versions": "pipeline_version_id",
    "experiments": "experiment_id",
    "runs": "run_id",
    "recurringRuns": "recurring_run_id",
}


class FakeKfp:
    def __init__(self, token, namespace):
        self.token, self.namespace, self.version = token, namespace, "2.15.0"
        self.tables, self.fields, self.states = defaultdict(list), {}, []

    def __call__(self, method, path, query, headers, body):
        route = path.removeprefix("/apis/v2beta1/").split("/")
        if route == ["healthz"]:
            return 200, {"multi_user": True, "tag_name": self.version}
        if headers.get("Authorization") != f"Bearer {self.token}":
            return 401, {"message": "Unauthenticated"}
        match method, *route:
            case "GET", ("pipelines" | "experiments") as table:
                wanted = {"namespace": query.get("namespace")} if self.namespace else {}  # a single user has none
                if query.get("filter"):
                    wanted["display_name"] = json.loads(query["filter"])["predicates"][0]["stringValue"]
                return self._page(table, query, **wanted)
            case "GET", "pipelines", pipeline, "versions":
                return self._page("pipeline_versions", query, pipeline_id=pipeline)
            case "GET", ("runs" | "recurringruns") as table:
                return self._page(table.replace("gruns", "gRuns"), query, experiment_id=query["experiment_id"])
            case "GET", "runs", run:
                found = [each for each in self.tables["runs"] if each["run_id"] == run]
                if found and self.states:
                    found[0]["state"] = self.states.pop(0)
                return (200, found[0]) if found else (404, {"message": f"Run {run} not found"})
            case "POST", "pipelines", upload:
                return self._upload(upload == "upload", query, headers, body)
            case "POST", "experiments":
                return self._add("experiments", json.loads(body))
            case "POST", ("runs" | "recurringruns") as table:
                return self._start(table.replace("gruns", "gRuns"), json.loads(body))
            case "POST", "recurringruns", action:
                self.tables["recurringRuns"][int(action.removesuffix(":disable"))]["status"] = "DISABLED"
                return 200, {}
        return 404, {"message": path}

    def _page(self, table, query, **wanted):
        rows = [row for row in self.tables[table] if all(row.get(key) == value for key, value in wanted.items())]
        start = int(query.get("page_token") or 0)
        more = {"next_page_token": str(start + PAGE)} if start + PAGE < len(rows) else {}
        return 200, ({table: rows[start : start + PAGE]} if rows else {}) | more

    def _add(self, table, row):
        if self.namespace and table in ("pipelines", "experiments") and row.get("namespace") != self.namespace:
            return 403, {"message": "Not your namespace"}
        if table in ("pipelines", "pipeline_versions") and self._page(table, {}, display_name=row["display_name"])[1]:
            return 409, {"message": "Already exists"}
        self.tables[table].append(row | {IDS[table]: str(len(self.tables[table]))})
        return 200, self.tables[table][-1]

    def _upload(self, is_new, query, headers, body):
        (part,) = message_from_bytes(f"Content-Type: {headers['Content-Type']}\n\n".encode() + body).get_payload()
        if UNKNOWN_TO_2_15.search(file := part.get_payload(decode=True)):
            return 400, {"message": "unknown template format: pipeline spec is invalid"}
        spec = next(yaml.load_all(file, yaml.CSafeLoader))
        ParseDict(spec, PipelineSpec())
        # The description within the file is not shown.
        row = {
            "display_name": query["name"],
            "namespace": query.get("namespace"),
            "description": query.get("description"),
        }
        status, pipeline = self._add("pipelines", row) if is_new else (200, {"pipeline_id": query["pipelineid"]})
        if status != 200:
            return status, pipeline
        status, version = self._add("pipeline_versions", row | {"pipeline_id": pipeline["pipeline_id"]})
        self.fields[version.get("pipeline_version_id")] = spec["root"]["inputDefinitions"]["parameters"]
        return status, pipeline if is_new else version

    def _start(self, table, row):
        fields = self.fields[row["pipeline_version_reference"]["pipeline_version_id"]]
        given = row["runtime_config"]["parameters"]
        missing = [name for name, field in fields.items() if name not in given and not field.get("isOptional")]
        wrong = [
            name
            for name in given
            if name not in fields or not isinstance(given[name], TYPES[fields[name]["parameterType"]])
        ]
        if missing or wrong:
            return 400, {"message": f"Bad parameters: {missing + wrong}"}
        return self._add(table, row | ({"state": "PENDING"} if table == "runs" else {"status": "ENABLED"}))
