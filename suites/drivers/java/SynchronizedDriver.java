import com.github.openjson.JSONObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Java's synchronized, for the topology none. It has no try and no timeout: an acquire blocks, whatever its wait. */
final class SynchronizedDriver extends Driver {
    private final Map<String, Object> monitors = new ConcurrentHashMap<>();

    /** The key of each block that this thread is in, outermost first, or null once it is released. */
    private final ThreadLocal<List<String>> blocks = ThreadLocal.withInitial(ArrayList::new);

    public static void main(String[] args) throws IOException {
        new SynchronizedDriver().serve();
    }

    @Override
    JSONObject open(JSONObject request) {
        return features("reentrant", "renews");
    }

    @Override
    void acquire(Request request) {
        List<String> keys = blocks.get();
        int depth = keys.size();
        synchronized (monitors.computeIfAbsent(request.key, key -> new Object())) {
            keys.add(request.key);
            request.answer(true);
            // A monitor cannot outlive its block, so later requests are served from inside it.
            while (keys.get(depth) != null) {
                serveNext();
            }
            keys.remove(depth);
        }
    }

    @Override
    void release(Request request) {
        List<String> keys = blocks.get();
        int depth = keys.lastIndexOf(request.key);
        if (depth < 0) {
            request.answer(false);
            return;
        }
        keys.set(depth, null);
        if (depth == keys.size() - 1) {
            request.answer(true);
        } else {
            request.unknown("blocks nest: this one ends once those inside it have");
        }
    }
}
