"""A reader of the wire format that shares nothing with harness's own."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote_plus

from building import new_path, run


@dataclass
class Report:
    """What one process wrote. A region has its own fields and those of its page faults."""
    events: dict[str, dict[str, str]] = field(default_factory=dict)
    regions: dict[str, dict[str, int]] = field(default_factory=dict)
    end: dict[str, str] | None = None

    def figures(self, *keys: str) -> dict[str, tuple[int | None, ...]]:
        return {name: tuple(map(region.get, keys)) for name, region in self.regions.items()}


def parse(text: str) -> list[Report]:
    reports: list[Report] = []
    names: dict[str, str] = {}
    expected_sequence = 0
    for line in text.splitlines():
        assert line.isascii() and line.isprintable(), line
        body, checksum = line.rsplit(" *", 1)
        assert checksum == f"{zlib.crc32(body.encode()):08x}", line
        magic, _, sequence, kind, *pairs = body.split(" ")
        fields = {key: unquote_plus(value) for key, value in (pair.split("=", 1) for pair in pairs)}
        if "started" in fields:
            assert (kind, sequence) == ("begin", "0"), line
            continue
        if kind == "begin":
            reports.append(Report())
            expected_sequence = 0
        assert (magic, int(sequence)) == ("@harness1", expected_sequence), line
        expected_sequence += 1
        report = reports[-1]
        numbers = {key: int(value) for key, value in fields.items() if value.isdigit()}
        if kind == "event":
            report.events[fields["name"]] = fields
        elif kind == "region":
            names[fields["id"]] = fields["name"]
            assert fields["name"] not in report.regions, line
            report.regions[fields["name"]] = numbers
        elif kind == "count" and fields["event"] == report.events.get("page-faults", {}).get("id"):
            report.regions[names[fields["region"]]] |= numbers
        elif kind == "end":
            report.end = fields
    assert all(report.end is not None for report in reports), text
    return reports


def reports_of(*command: str | Path, events: str = "page-faults") -> list[Report]:
    """The command must write nothing to standard error."""
    output = new_path("wire")
    errors = run(*command, HARNESS_EVENTS=events, HARNESS_OUTPUT=str(output)).stderr
    assert errors == "", errors
    return parse(output.read_text())


def report_of(*command: str | Path, events: str = "page-faults") -> Report:
    [report] = reports_of(*command, events=events)
    return report
