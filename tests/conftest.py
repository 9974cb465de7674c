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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a server run in one process, so that it is started only once."""
    for item in items:
        wanted = {
            *item.fixturenames,
            *map(str, getattr(item, "callspec", item).__dict__.get("params", {}).values()),
        }
        shared = next(
            (name for name in ("cluster", "server", "stock_server") if name in wanted), None
        )
        item.add_marker(pytest.mark.xdist_group(shared or item.path.stem))
