"""Results for a CI system's test view."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from navcheck.model.run import CaseResult
from navcheck.model.text import printable
from navcheck.reports import wording
from navcheck.reports.terminal import case_lines
from navcheck.runs.outcome import Outcome


def _mark(result: CaseResult, blocking: set[str], forgiven: set[str]) -> str | None:
    """What the gate excuses by name, a known bug or an old fault, is skipped rather than failed."""
    if result.id not in blocking:
        if result.succeeded:
            return None
        if result.verdict in ("skipped", "unverified") or result.known_bug or result.id in forgiven:
            return "skipped"
    return "error" if result.verdict == "error" else "failure"


def junit_xml(outcome: Outcome) -> bytes:
    summary = outcome.summary
    blocking, forgiven = set(summary.gate.blocking), set(summary.gate.forgiven)
    files = {entry.case.id: entry.file for entry in outcome.run.entries}
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="navcheck smoke" if outcome.smoke_folder else "navcheck fast")
    for result in outcome.results:
        names = {"classname": printable(files.get(result.id) or "navcheck"), "name": printable(result.id)}
        test = SubElement(suite, "testcase", names, time=f"{sum(result.latencies_ms) / 1000:.3f}")
        if mark := _mark(result, blocking, forgiven):
            causes = (f"{fault.code}: {fault.message}" for fault in result.findings)
            cause = next(causes, result.error.message if result.error else "")
            message = printable(f"{wording.verdict_label(result)} {cause}")
            SubElement(test, mark, type=result.verdict, message=message).text = "\n".join(case_lines(result, outcome))
    if not summary.passed and not blocking:
        # A missed threshold fails no one case, and must still show as red.
        gate = SubElement(suite, "testcase", classname="navcheck", name="gate")
        SubElement(gate, "failure", type="gate", message=printable(wording.gate_sentence(summary)))
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    for attribute, path in counted.items():
        for element in (root, suite):
            element.set(attribute, str(len(suite.findall(path))))
    indent(root)
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"
