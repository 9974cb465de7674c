"""Chromium on a real `crowdqc serve`."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from servers import PASSWORD, program

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    """Closed after each module, since Django refuses queries while Playwright's loop runs."""
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=quiet)


@pytest.fixture
def open_as(browser, server):
    """Gives a page on which a member has signed in. `page.errors` collects the console's errors."""
    contexts = []

    def sign_in(email, theme="Light"):
        context = browser.new_context(base_url=server.url, viewport={"width": 1400, "height": 900})
        contexts.append(context)
        context.set_default_timeout(60_000)
        context.add_init_script(f"localStorage.setItem('preferred-color-scheme', '{theme}')")
        page = context.new_page()
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on(
            "console",
            lambda m: m.type == "error" and page.errors.append(f"{m.text} {m.location['url']}"),
        )
        page.goto("/user/login/?next=/health/")
        page.fill("#email", email)
        page.fill("#password", PASSWORD)
        page.press("#password", "Enter")
        page.wait_for_url("**/health/")
        return page

    yield sign_in
    for context in contexts:
        context.close()


@pytest.fixture
def screenshot():
    """Saves a picture of a page when SCREENSHOTS names a folder."""

    def save(page, name):
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}.png"))

    return save
