import com.github.openjson.JSONArray;
import com.github.openjson.JSONObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * The driver protocol, for locks that belong to a thread: each `thread` number has a worker of its own.
 *
 * <p>A subclass answers each request once, or throws. The driver's monitor orders all output.
 */
abstract class Driver {
    /** Connects, and returns the reply's fields, starting from {@link #features}. */
    abstract JSONObject open(JSONObject request) throws Exception;

    abstract void acquire(Request request) throws Exception;

    abstract void release(Request request) throws Exception;

    private final Map<Integer, Worker> workers = new HashMap<>();
    private final Map<Long, Request> unanswered = new HashMap<>();

    /** Serves until stdin closes, then ends the process, whatever its other threads are doing. */
    final void serve() throws IOException {
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = in.readLine()) != null; ) {
            dispatch(new JSONObject(line));
        }
        System.exit(0);
    }

    private synchronized void dispatch(JSONObject json) {
        if (json.getString("op").equals("cancel")) {
            Request request = unanswered.get(json.getLong("id"));
            if (request != null) {
                request.cancel();
            }
            return;
        }
        Request request = new Request(json);
        unanswered.put(request.id, request);
        if (!workers.containsKey(request.thread)) {
            Worker worker = new Worker();
            workers.put(request.thread, worker);
            worker.start();
        }
        workers.get(request.thread).inbox.add(request);
    }

    static JSONObject features(String... names) {
        return new JSONObject().put("features", new JSONArray(List.of(names)).put("threads"));
    }

    final synchronized void send(JSONObject line) {
        System.out.writeBytes((line + "\n").getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }

    /** Serves the calling worker's next request, for a lock that is held only while its acquire has not returned. */
    final void serveNext() {
        try {
            ((Worker) Thread.currentThread()).inbox.take().run();
        } catch (InterruptedException e) {
            throw new AssertionError("only a running request is interrupted", e);
        }
    }

    private final class Worker extends Thread {
        final BlockingQueue<Request> inbox = new LinkedBlockingQueue<>();

        @Override
        public void run() {
            while (true) {
                serveNext();
            }
        }
    }

    final class Request {
        final long id;
        final int thread;
        final String key;
        final long waitMs;
        final boolean shared;
        private final JSONObject json;
        private Thread runner;
        private boolean cancelled;

        private Request(JSONObject json) {
            this.json = json;
            id = json.getLong("id");
            thread = json.optInt("thread");
            key = json.optString("key");
            waitMs = json.optLong("wait_ms");
            shared = json.optString("mode").equals("shared");
        }

        private void run() {
            synchronized (Driver.this) {
                runner = Thread.currentThread();
                if (cancelled) {
                    runner.interrupt();
                }
            }
            try {
                switch (json.getString("op")) {
                    case "open" -> reply("ok", open(json));
                    case "acquire" -> acquire(this);
                    case "release" -> release(this);
                    default -> throw new UnsupportedOperationException(json.getString("op"));
                }
            } catch (IllegalMonitorStateException e) { // Java's word for "not held"
                reply("fail", new JSONObject().put("error", e.toString()));
            } catch (Exception e) {
                unknown(e.toString());
            }
        }

        private void cancel() {
            cancelled = true;
            if (runner != null) {
                runner.interrupt();
            }
        }

        void answer(boolean ok) {
            reply(ok ? "ok" : "fail", new JSONObject());
        }

        void unknown(String why) {
            reply("info", new JSONObject().put("error", why));
        }

        private void reply(String type, JSONObject fields) {
            synchronized (Driver.this) {
                unanswered.remove(id);
                Thread.interrupted(); // a late cancel must not hit the next request
                send(fields.put("id", id).put("type", type));
            }
        }
    }
}
