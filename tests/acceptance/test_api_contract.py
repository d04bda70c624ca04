"""Schemathesis, seeded, against the API's own OpenAPI document."""

import subprocess
import sys
from pathlib import Path

from tests.rig.site import TOKEN


def test_the_api_keeps_to_its_document(own_site):
    site = own_site().start()
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
    command = [
        Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/openapi.json",
        "--header", f"Authorization: Bearer {TOKEN}", "--checks", checks,
        "--phases", "coverage,fuzzing", "--max-examples", "15", "--seed", "1",
        "--generation-database", "none", "--exclude-path", "/v1/tickets/next",  # it waits
    ]  # fmt: skip
    ran = subprocess.run(command, cwd=site.folder, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout
