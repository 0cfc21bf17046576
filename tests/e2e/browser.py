"""Drives Chromium through its DevTools pipe, and keeps what a page logs and asks for."""

import fcntl
import json
import os
import select
import subprocess


class Browser:
    def __init__(self, program, profile):
        their_input, self.commands = os.pipe()
        self.replies, their_output = os.pipe()

        def place_pipes():
            for place, end in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (their_input, their_output)], 3):
                os.dup2(end, place)

        # No name resolves, so neither a page nor the browser's own services can reach a network.
        flags = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--hide-scrollbars",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        self.process = subprocess.Popen(
            [
                program,
                *flags,
                "--disable-background-networking",
                "--remote-debugging-pipe",
                f"--user-data-dir={profile}",
            ],
            preexec_fn=place_pipes,
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(their_input)
        os.close(their_output)
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        os.close(self.commands)
        self.process.wait(60)
        os.close(self.replies)

    def wait(self, is_wanted):
        while not (found := [event for event in self.events if is_wanted(event)]):
            assert select.select([self.replies], [], [], 120)[0], "the browser does not answer"
            assert (received := os.read(self.replies, 1 << 20)), "the browser has ended"
            *messages, self.unread = (self.unread + received).split(b"\0")
            self.events += map(json.loads, messages)
        self.events.remove(found[0])
        return found[0]

    def call(self, method, **params):
        os.write(
            self.commands, json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0"
        )
        reply = self.wait(lambda event: "id" in event)
        assert "result" in reply, reply
        return reply["result"]

    def open(self, path, width=1200):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        self.wait(lambda event: event.get("method") == "Page.loadEventFired")

    def evaluate(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, userGesture=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.textContent)")

    def save(self, selector, folder):
        """Clicks a link, and returns the file that it saves."""
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder), eventsEnabled=True)
        name = self.evaluate(f"(link => (link.click(), link.download))(document.querySelector({json.dumps(selector)}))")
        self.wait(
            lambda event: event.get("method") == "Browser.downloadProgress" and event["params"]["state"] == "completed"
        )
        return folder / name

    def said(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def complaints(self):
        return self.said(
            "Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Page.javascriptDialogOpening"
        )

    def requests(self):
        return [sent["request"]["url"] for sent in self.said("Network.requestWillBeSent")]
