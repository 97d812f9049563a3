#!/usr/bin/python3
"""redis-py's Lock as a chaoslock driver, for redis, redis-replica and redis-sentinel."""

import json
import sys

from redis import Redis
from redis.exceptions import LockError
from redis.lock import Lock
from redis.sentinel import Sentinel


class Driver:
    def open(self, request):
        addresses = [(host, int(port)) for host, port in (e.rsplit(":", 1) for e in request["endpoints"])]
        timeout = request["timeout_ms"] / 1000
        if request["topology"] == "redis-sentinel":
            self.redis = Sentinel(addresses, socket_timeout=timeout).master_for(request["master_name"])
        else:
            self.redis = Redis(*addresses[0], socket_timeout=timeout)
        self.redis.ping()
        self.lease = request["lease_ms"] / 1000
        self.held = {}
        # Releases before 3.1 can only add to a lease, not start a fresh one.
        return {"type": "ok", "features": ["extend"] if hasattr(Lock, "reacquire") else []}

    def acquire(self, request):
        # Since 3.0 this is what Redis.lock() returns. In 2.10 that method prefers another class, LuaLock.
        lock = Lock(self.redis, request["key"], timeout=self.lease, sleep=min(0.1, self.lease / 20))
        wait = request["wait_ms"] / 1000
        if not lock.acquire(blocking=wait > 0, blocking_timeout=wait):
            return {"type": "fail"}
        self.held[request["key"]] = lock
        return {"type": "ok"}

    def extend(self, request):
        self.held[request["key"]].reacquire()
        return {"type": "ok"}

    def release(self, request):
        self.held.pop(request["key"]).release()
        return {"type": "ok"}


def main():
    driver = Driver()
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = getattr(driver, request["op"])(request)
        except LockError as error:  # the library's word for "not held"
            reply = {"type": "fail", "error": str(error)}
        except Exception as error:  # the command may have reached the server
            reply = {"type": "info", "error": repr(error)}
        print(json.dumps({"id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
