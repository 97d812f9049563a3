#!/usr/bin/python3
"""kazoo's Lock as a chaoslock driver, for zookeeper and zookeeper-ensemble."""

import json
import os
import sys
import threading

from kazoo.client import KazooClient, KazooState
from kazoo.exceptions import LockTimeout


class Driver:
    def __init__(self):
        # Guards stdout and the fields below, so that a `lost` never overtakes the grant that it ends.
        self.guard = threading.RLock()
        self.waiting = {}  # by request id
        self.held = {}  # by key
        self.trusted = set()  # the held keys not yet reported lost

    def send(self, **line):
        with self.guard:
            print(json.dumps(line), flush=True)

    def on_state(self, state):
        # kazoo's docs tell a holder to stop at SUSPENDED: LOST comes only after reconnecting.
        with self.guard:
            while state != KazooState.CONNECTED and self.trusted:
                self.send(type="lost", key=self.trusted.pop())

    def open(self, request):
        lease = request["lease_ms"] / 1000
        # Endless retries are the default, but with sleeps that grow to an hour.
        retry = {"max_tries": -1, "delay": min(0.1, lease / 20), "max_delay": lease / 2}
        self.zk = KazooClient(",".join(request["endpoints"]), lease, connection_retry=retry, command_retry=retry)
        self.zk.add_listener(self.on_state)
        self.zk.start()
        self.send(id=request["id"], type="ok", features=["renews", "lost", "cancel", "shared"])

    def acquire(self, request):
        # WriteLock is Lock, except that it also waits for readers.
        recipe = self.zk.ReadLock if request.get("mode") == "shared" else self.zk.WriteLock
        lock = recipe("/locks/" + request["key"])
        with self.guard:
            self.waiting[request["id"]] = lock
        self.in_background(self.wait_for, request, lock)

    def wait_for(self, request, lock):
        wait = request["wait_ms"] / 1000
        try:
            granted = lock.acquire(blocking=wait > 0, timeout=wait or None)
        except LockTimeout:
            granted = False
        finally:
            with self.guard:
                del self.waiting[request["id"]]
        with self.guard:
            self.send(id=request["id"], type="ok" if granted else "fail")
            if granted:
                self.held[request["key"]] = lock
                self.trusted.add(request["key"])
                self.on_state(self.zk.state)  # it may have changed since the grant

    def cancel(self, request):
        with self.guard:
            if request["id"] in self.waiting:
                self.waiting[request["id"]].cancel()

    def release(self, request):
        with self.guard:
            self.trusted.discard(request["key"])
            lock = self.held.pop(request["key"])
        self.in_background(self.let_go, request, lock)

    def let_go(self, request, lock):
        self.send(id=request["id"], type="ok" if lock.release() else "fail")

    def attempt(self, step, request, *args):
        try:
            step(request, *args)
        except Exception as error:  # the request may have reached the server
            self.send(id=request["id"], type="info", error=repr(error))

    def in_background(self, *args):
        # The main thread must go on reading, to see a cancel or the end of its input.
        threading.Thread(target=self.attempt, args=args, daemon=True).start()


def main():
    driver = Driver()
    for line in sys.stdin:
        request = json.loads(line)
        driver.attempt(getattr(driver, request["op"]), request)
    os._exit(0)  # a normal exit would wait for kazoo's threads


if __name__ == "__main__":
    main()
