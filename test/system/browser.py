"""Headless Chromium, and a page of the console or the report as a person uses it."""

import os
import shutil
from pathlib import Path

import pytest
from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select

from cluster import wait_for

OPTIONS = [
    "--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
    "--window-size=1280,1000",
    # It must stay off the network.
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

MARKUP = "<!--<script></script><img src=x onerror=alert(1)>&lt;'\"@data@"

# An open dialog hides the rest from a person, and so from a test.
WITHIN = "(document.querySelector('dialog[open]') ?? document)"


def start_chromium() -> Chrome:
    if not shutil.which("chromedriver"):
        pytest.skip('Chromium is not installed: run "scripts/setup test"')
    options = ChromeOptions()
    for option in OPTIONS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(option)
    return Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, driver: Chrome, url: str) -> None:
        self.driver = driver
        self.url = url
        driver.get_log("browser")
        self.resize(1280)
        self.open("")

    def open(self, address: str) -> None:
        """Loads the page afresh, as a colleague who was sent the address would."""
        self.driver.get("about:blank")
        self.driver.get(f"{self.url}#/{address}")
        self.settle()

    def settle(self) -> None:
        """Waits until nothing is being fetched. A new address is noticed only after a moment."""
        wait_for(lambda: self.driver.execute_async_script(
            "setTimeout(() => arguments[0](!document.querySelector('[aria-busy=true]')), 20)"
        ), "the page to be drawn")

    def resize(self, width: int, height: int = 900) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False,
        })

    def use_colours(self, scheme: str) -> None:
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}],
        })

    @property
    def address(self) -> str:
        return self.driver.current_url.partition("#/")[2]

    @property
    def overflows(self) -> bool:
        return self.driver.execute_script(
            "return document.documentElement.scrollWidth > document.documentElement.clientWidth"
        )

    @property
    def errors(self) -> list[str]:
        """Script errors and blocked loads. A request that the API refused is neither."""
        return [e["message"] for e in self.driver.get_log("browser") if e["source"] != "network"]

    def find(self, selector: str, text: str | None = None) -> WebElement:
        return wait_for(lambda: self.driver.execute_script(
            f"const [selector, text] = arguments; return [...{WITHIN}.querySelectorAll(selector)]"
            ".find(e => text === null || e.textContent.trim() === text)", selector, text,
        ), f"{selector} {text or ''}", timeout=20)

    def texts(self, selector: str) -> list[str]:
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent.trim())",
            selector,
        )

    def click(self, text: str, selector: str = "a, button, label, summary, strong") -> None:
        self.find(selector, text).click()
        self.settle()

    def submit(self, text: str) -> None:
        self.click(text, "button")

    def fill(self, **values: str | Path) -> None:
        for name, value in values.items():
            control = self.find(f"main [name={name}], dialog [name={name}]")
            if control.tag_name == "select":
                Select(control).select_by_visible_text(value)
            elif control.get_attribute("type") == "date":
                self.driver.execute_script(
                    "arguments[0].value = arguments[1];"
                    " arguments[0].dispatchEvent(new Event('change', {bubbles: true}))",
                    control, value,
                )
            else:
                if control.get_attribute("value"):
                    control.clear()
                control.send_keys(str(value))
            self.settle()

    def log_in(self, role: str, password: str) -> None:
        self.fill(role=role, password=password + "\n")

    @property
    def events(self) -> list[str]:
        return self.texts(".events .details > :first-child")

    @property
    def diff(self) -> list[tuple[str, str]]:
        """The two sides of each line that differs."""
        halves = self.texts(".pair:not(.same) > :is(.half, .absent)")
        return list(zip(halves[0::2], halves[1::2]))
