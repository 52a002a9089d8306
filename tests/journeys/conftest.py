import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browsing import Browser

expect.set_options(timeout=30_000)


@pytest.fixture
def launch():
    browsers = []
    with sync_playwright() as playwright:
        yield lambda **devices: browsers.append(Browser(playwright, **devices)) or browsers[-1]
        for browser in browsers:
            browser.close()
    assert not [error for browser in browsers for error in browser.errors]
