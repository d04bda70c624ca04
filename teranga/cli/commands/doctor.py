"""`teranga doctor`: what is wrong, and how to mend it."""

from json import dumps

import typer

from teranga.app.errors import FAILED
from teranga.cli.terminal import Json, indented, show

_COLOURS = {"ok": None, "warning": "yellow", "fault": "red"}


def doctor(json: Json = False) -> None:
    """Check the settings and the services, and say how to mend each fault. Exits 1 on a fault."""
    import logging

    from teranga.cli.doctor import examine

    logging.disable()  # each problem is a finding
    findings = []
    for subject, finding in examine():
        findings.append({"check": subject.lower(), **vars(finding)})
        if not json:
            text = "\n".join(filter(None, [f"{subject}: {finding.says}", finding.remedy]))
            show(indented(finding.level, text), _COLOURS[finding.level])
    healthy = all(finding["level"] != "fault" for finding in findings)
    if json:
        typer.echo(dumps({"healthy": healthy, "findings": findings}, ensure_ascii=False))
    raise typer.Exit(0 if healthy else FAILED)
