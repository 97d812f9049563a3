import com.github.openjson.JSONArray;
import com.github.openjson.JSONObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's InterProcessMutex, for zookeeper and zookeeper-ensemble. */
final class CuratorDriver extends Driver {
    private final Map<String, InterProcessMutex> mutexes = new ConcurrentHashMap<>();
    private volatile CuratorFramework client;

    /** The grants neither released nor reported lost. */
    private final List<Request> trusted = new ArrayList<>();
    private boolean connected = true;

    public static void main(String[] args) throws IOException {
        new CuratorDriver().serve();
    }

    @Override
    JSONObject open(JSONObject request) throws Exception {
        JSONArray endpoints = request.getJSONArray("endpoints");
        var hosts = new StringJoiner(",");
        for (int i = 0; i < endpoints.length(); i++) {
            hosts.add(endpoints.getString(i));
        }
        int leaseMs = request.getInt("lease_ms");
        client = CuratorFrameworkFactory.builder()
                .connectString(hosts.toString())
                .ensembleTracker(false) // it would learn the servers' own addresses, and go around the links
                .sessionTimeoutMs(leaseMs)
                .connectionTimeoutMs(request.getInt("timeout_ms"))
                .retryPolicy(new ExponentialBackoffRetry(Math.max(1, leaseMs / 60), 3)) // the docs' 1 s, to a 60 s session
                .build();
        client.getConnectionStateListenable().addListener((c, state) -> onState(state.isConnected()));
        client.start();
        if (!client.blockUntilConnected(15, TimeUnit.SECONDS)) {
            throw new TimeoutException("no connection to " + hosts);
        }
        return features("reentrant", "fair", "renews", "cancel", "lost")
                .put("lease_ms", client.getZookeeperClient().getZooKeeper().getSessionTimeout());
    }

    /** The mutex ignores the connection's state. Curator's docs tell its holder to stop at SUSPENDED. */
    private synchronized void onState(boolean isConnected) {
        connected = isConnected;
        while (!connected && !trusted.isEmpty()) {
            Request grant = trusted.get(0);
            trusted.removeIf(other -> sameHolder(grant, other));
            send(new JSONObject().put("type", "lost").put("key", grant.key).put("thread", grant.thread));
        }
    }

    @Override
    void acquire(Request request) throws Exception {
        boolean granted = mutex(request.key).acquire(request.waitMs, TimeUnit.MILLISECONDS);
        synchronized (this) {
            request.answer(granted);
            if (granted) {
                trusted.add(request);
                onState(connected); // it may have changed since the grant
            }
        }
    }

    @Override
    void release(Request request) throws Exception {
        synchronized (this) {
            trusted.stream().filter(grant -> sameHolder(grant, request)).findAny().ifPresent(trusted::remove);
        }
        mutex(request.key).release();
        request.answer(true);
    }

    private InterProcessMutex mutex(String key) {
        return mutexes.computeIfAbsent(key, k -> new InterProcessMutex(client, "/locks/" + k));
    }

    private static boolean sameHolder(Request a, Request b) {
        return a.thread == b.thread && a.key.equals(b.key);
    }
}
