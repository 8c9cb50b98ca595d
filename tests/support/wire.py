"""A writer and a reader of the wire format that share nothing with harness's own."""

import zlib
from dataclasses import dataclass, field
from urllib.parse import unquote_plus


def wire_log(*records: str, stream: int = 7, version: int = 1) -> str:
    lines = (f"@harness{version} {stream} {number} {text}" for number, text in enumerate(records))
    return "".join(f"{line} *{zlib.crc32(line.encode()):08x}\n" for line in lines)


@dataclass
class ProcessReport:
    """What one process wrote. A region has its own fields and those of its page faults."""
    events: dict[str, dict[str, str]] = field(default_factory=dict)
    regions: dict[str, dict[str, int]] = field(default_factory=dict)
    end: dict[str, str] | None = None

    def figures(self, *keys: str) -> dict[str, tuple[int | None, ...]]:
        return {name: tuple(map(region.get, keys)) for name, region in self.regions.items()}


def parse(text: str) -> list[ProcessReport]:
    reports: list[ProcessReport] = []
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
            reports.append(ProcessReport())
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
