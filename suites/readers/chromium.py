"""Drives headless Chromium through the DevTools protocol, on a pair of pipes."""
import json
import os
import subprocess
import tempfile


class Chromium:
    def __enter__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        options = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                   "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
                   "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.profile.name}"]
        if os.geteuid() == 0:
            options.append("--no-sandbox")  # Chromium will not start as root otherwise.
        # The protocol runs on descriptors 3 and 4.
        self.process = subprocess.Popen(["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "-", *options],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.events, self.last_id, self.session = b"", [], 0, {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", targetId=target["targetId"], flatten=True)
        for domain in "Page", "Network", "Runtime", "Log":
            self.send(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=60)  # It leaves once its pipe is closed.
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            block = self.process.stdout.read1()
            if not block:
                raise EOFError("Chromium has gone")
            self.unread += block
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message["method"])
        return message

    def send(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params} | self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]

    def open(self, path, width_px=1280, scheme="light"):
        """Loads the page; `events` then names what happened meanwhile."""
        self.send("Emulation.setDeviceMetricsOverride", width=width_px, height=900, deviceScaleFactor=1, mobile=False)
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def evaluate(self, expression):
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["exceptionDetails"])
        return reply["result"].get("value")

    def visible_texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                             ".filter(node => node.offsetHeight > 0).map(node => node.innerText)")
