import com.github.openjson.JSONObject;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Supplier;

/** The locks of java.util.concurrent, for the topology none. They never expire, so they all declare `renews`. */
final class JdkDriver extends Driver {
    private final Supplier<ReadWriteLock> newLock;
    private final JSONObject features;
    private final Map<String, ReadWriteLock> locks = new ConcurrentHashMap<>();

    /** A release has no mode, so each thread remembers which side of a key it took, newest first. */
    private final ThreadLocal<Map<String, Deque<Lock>>> holds = ThreadLocal.withInitial(HashMap::new);

    public static void main(String[] args) throws IOException {
        Driver driver = switch (args[0]) {
            case "reentrant" -> new JdkDriver(() -> exclusive(new ReentrantLock()), "reentrant");
            case "fair" -> new JdkDriver(() -> exclusive(new ReentrantLock(true)), "reentrant", "fair");
            case "read-write" -> new JdkDriver(ReentrantReadWriteLock::new, "reentrant", "shared");
            case "stamped" -> new JdkDriver(() -> new StampedLock().asReadWriteLock(), "shared");
            default -> throw new IllegalArgumentException("no lock " + args[0]);
        };
        driver.serve();
    }

    private JdkDriver(Supplier<ReadWriteLock> newLock, String... claims) {
        this.newLock = newLock;
        features = features(claims);
        features.getJSONArray("features").put("renews").put("cancel");
    }

    @Override
    JSONObject open(JSONObject request) {
        return features;
    }

    @Override
    void acquire(Request request) throws InterruptedException {
        ReadWriteLock sides = locks.computeIfAbsent(request.key, key -> newLock.get());
        Lock lock = request.shared ? sides.readLock() : sides.writeLock();
        // Timed even when the wait is zero, since the plain tryLock ignores fairness.
        boolean granted = lock.tryLock(request.waitMs, TimeUnit.MILLISECONDS);
        if (granted) {
            holdsOf(request.key).push(lock);
        }
        request.answer(granted);
    }

    @Override
    void release(Request request) {
        Lock lock = holdsOf(request.key).poll();
        if (lock != null) {
            lock.unlock();
        }
        request.answer(lock != null);
    }

    private Deque<Lock> holdsOf(String key) {
        return holds.get().computeIfAbsent(key, k -> new ArrayDeque<>());
    }

    private static ReadWriteLock exclusive(Lock lock) {
        return new ReadWriteLock() {
            @Override
            public Lock readLock() {
                throw new UnsupportedOperationException("this lock has no shared mode");
            }

            @Override
            public Lock writeLock() {
                return lock;
            }
        };
    }
}
