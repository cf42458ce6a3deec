import os
import re
import shutil
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SOMETHING_IS_MISSING = re.compile("is not installed|could not import")


def pytest_runtest_setup(item):
    if "browser" in item.fixturenames and not has_chromium():
        pytest.skip("Chromium is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a test that lacks a program or an extra fails instead of skipping."""
    report = yield
    if os.environ.get("CI") and report.skipped and SOMETHING_IS_MISSING.search(str(report.longrepr)):
        report.outcome, report.longrepr = "failed", report.longrepr[-1]
    return report


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(report.longrepr[-1] for report in terminalreporter.stats.get("skipped", ()))
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{reason} ({count})")


@cache
def has_chromium():
    """Look on PATH, and then for the one that `playwright install chromium` brings."""
    if shutil.which("chromium"):
        return True
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return Path(playwright.chromium.executable_path).exists()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the user's own rooms, settings and keys."""
    for name in list(os.environ):
        is_setting = name.startswith("ZADAN_") and not name.startswith("ZADAN_TEST_")
        if is_setting or name.endswith(("_API_KEY", "_BASE_URL", "_API_TOKEN")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ZADAN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's sample files and data, which is not part of the project."""
    folder = os.environ.get("ZADAN_TEST_DATA")
    if not folder:
        pytest.skip("ZADAN_TEST_DATA is not set")
    return Path(folder)
