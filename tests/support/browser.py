"""Drives a headless Chromium through the DevTools protocol, on a pair of pipes."""

import base64
import fcntl
import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from tests.support.results import Json

PATIENCE = 120
KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageDown": 34, "End": 35,
             "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    """One tab. `problems` and `requests` are those since the last page was opened."""

    def __init__(self) -> None:
        program = shutil.which("chromium")
        if program is None:
            raise RuntimeError("chromium is not on PATH: install Debian's package of that name")
        self.problems: list[str] = []
        self.requests: list[str] = []
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._unread = b""
        self._last_id = 0
        self._session: Json = {}
        self._is_loaded = False
        commands, self._commands = os.pipe()
        self._answers, answers = os.pipe()

        def connect() -> None:
            copies = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands, answers)]
            os.dup2(copies[0], 3)
            os.dup2(copies[1], 4)

        self._process = subprocess.Popen(
            [program, "--headless", "--remote-debugging-pipe", "--disable-background-networking",
             "--disable-component-update", "--disable-sync", "--no-first-run", "--disable-gpu",
             f"--user-data-dir={self._folder.name}",
             *(["--no-sandbox"] if os.geteuid() == 0 else []), "about:blank"],
            preexec_fn=connect, close_fds=False, stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(answers)
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1280, 900)

    def close(self) -> None:
        os.close(self._commands)  # at which Chromium ends
        try:
            self._process.wait(PATIENCE)
        finally:
            self._process.kill()
            os.close(self._answers)
            self._folder.cleanup()

    def _receive(self) -> Json:
        while b"\0" not in self._unread:
            if not select.select([self._answers], [], [], PATIENCE)[0]:
                raise TimeoutError("Chromium does not answer")
            more = os.read(self._answers, 1 << 20)
            if not more:
                raise RuntimeError(f"Chromium ended with status {self._process.wait()}")
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        message: Json = json.loads(text)
        method, details = message.get("method"), message.get("params", {})
        if method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.problems.append(json.dumps(details))
        elif method == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])
        elif method == "Page.loadEventFired":
            self._is_loaded = True
        return message

    def call(self, method: str, **parameters: Any) -> Json:
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": parameters, **self._session}
        with open(self._commands, "wb", closefd=False) as pipe:
            pipe.write(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != self._last_id:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return dict(answer["result"])

    def open(self, page: Path, part: str = "") -> None:
        for url in ("about:blank", f"{page.as_uri()}#{part}"):
            self.evaluate("0")
            self.problems, self.requests, self._is_loaded = [], [], False
            self.call("Page.navigate", url=url)
            while not self._is_loaded:
                self._receive()
        self.settle()

    def evaluate(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def settle(self) -> None:
        """Waits for what scrolling, resizing and a new address set off."""
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def each(self, selector: str, expression: str = "e.textContent") -> list[Any]:
        """The expression for each element `e` that matches, outside the parts that are hidden."""
        return list(self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                                  f".filter(e => !e.closest('[hidden]')).map(e => {expression})"))

    def click(self, selector: str, text: str = "") -> None:
        """With the mouse, on the first match whose text starts with `text`."""
        x, y = self.evaluate(f"""(() => {{
            const e = [...document.querySelectorAll({json.dumps(selector)})].find(
                e => !e.closest('[hidden]') && e.textContent.startsWith({json.dumps(text)}));
            e.scrollIntoView({{block: 'nearest'}});
            const box = e.getBoundingClientRect();
            return [box.x + Math.min(box.width / 2, 20), box.y + Math.min(box.height / 2, 10)];
        }})()""")
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=0, y=0)
        self.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text,
                          windowsVirtualKeyCode=KEY_CODES.get(key, 0))
        self.settle()

    def search(self, text: str) -> None:
        """By the keyboard, which must not be in a field."""
        self.press("/", "Backspace")
        self.call("Input.insertText", text=text)
        self.settle()

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme: str) -> None:
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
