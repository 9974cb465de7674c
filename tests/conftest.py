import os

import pytest

pytest_plugins = ["servers"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI every program is installed, so a skip hides something."""
    report = yield
    if report.skipped and os.environ.get("CROWDQC_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report
