"""Headless Chromium, driven through its debugging pipe."""

import json
import os
import shutil
import subprocess

CHROMIUM = shutil.which("chromium")


class Browser:
    def __init__(self, profile):
        command_end, self.commands = os.pipe()
        replies, reply_end = os.pipe()
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe", "--no-first-run"]
        # It resolves no name, so that it reaches nothing of its own accord.
        options += [
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={profile}",
        ]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *options],
            stdin=command_end,
            stdout=reply_end,
        )
        os.close(command_end)
        os.close(reply_end)
        self.replies = os.fdopen(replies, "rb", buffering=0)
        self.pending = b""
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(f"{domain}.enable")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.commands)  # It quits when the pipe closes.
        self.process.wait(60)
        self.replies.close()

    def receive(self):
        while b"\0" not in self.pending:
            block = self.replies.read(1 << 16)
            if not block:
                raise RuntimeError("Chromium has gone")
            self.pending += block
        message, self.pending = self.pending.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **parameters):
        os.write(
            self.commands,
            json.dumps({"id": 1, "method": method, "params": parameters, **self.session}).encode() + b"\0",
        )
        while "id" not in (message := self.receive()):
            self.events.append(message)
        return message["result"]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.events.append(self.receive())

    def heard(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")
