package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"
)

var zookeeperServer = &server{
	name:      "zookeeper",
	image:     "zookeeper:3.9.3",
	minLease:  500 * time.Millisecond,
	startCost: time.Second,

	installed: func() error {
		if _, err := exec.LookPath("java"); err != nil || zookeeperOnHost() == "" {
			return errors.New("java or ZooKeeper's jars are missing; get them with " +
				"`apt-get install default-jre-headless libzookeeper-java` or `brew install zookeeper`, or set ZOOKEEPER_HOME")
		}
		return nil
	},
	command: zookeeperCommand,
	ping:    zookeeperPing,
	wipe:    zookeeperWipe,
}

// Debian's jar names its other dependencies itself, but not a logger.
const debianZooKeeper = "/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar"

// zookeeperOnHost returns the class path of an installed ZooKeeper, or "".
func zookeeperOnHost() string {
	dirs := []string{"/opt/homebrew/opt/zookeeper/libexec", "/usr/local/opt/zookeeper/libexec", "/home/linuxbrew/.linuxbrew/opt/zookeeper/libexec"}
	if home := os.Getenv("ZOOKEEPER_HOME"); home != "" {
		dirs = []string{filepath.Join(home, "lib")}
	} else if _, err := os.Stat(filepath.SplitList(debianZooKeeper)[0]); err == nil {
		return debianZooKeeper
	}
	for _, dir := range dirs {
		if jars, _ := filepath.Glob(filepath.Join(dir, "zookeeper-*.jar")); len(jars) > 0 {
			return filepath.Join(dir, "*")
		}
	}
	return ""
}

func zookeeperCommand(p place) command {
	classPath := debianZooKeeper + ":lib/*:/conf" // the official image starts in ZooKeeper's home
	if !p.container {
		classPath = zookeeperOnHost()
	}
	return command{
		args: []string{
			"java", "-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true",
			"-Dzookeeper.jmx.log4j.disable=true", "-cp", classPath,
			"org.apache.zookeeper.server.ZooKeeperServerMain", path.Join(p.dir, "zoo.cfg"),
		},
		// Without maxSessionTimeout, the server silently cuts every session to 20 ticks.
		files: map[string]string{"zoo.cfg": fmt.Sprintf(`clientPortAddress=%s
clientPort=%d
dataDir=%s/data
tickTime=25
maxSessionTimeout=2000000000
maxClientCnxns=0
clientPortListenBacklog=1024
forceSync=no
preAllocSize=1024
admin.enableServer=false
`, p.host, p.port, p.dir)},
	}
}

func zookeeperPing(ctx context.Context, addr string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := io.WriteString(conn, "srvr"); err != nil {
		return err
	}
	reply, err := io.ReadAll(conn)
	if strings.Contains(string(reply), "Mode: ") {
		return nil
	}
	return errors.Join(fmt.Errorf("not serving: %q", reply), err)
}

// zookeeperWipe also takes the server through a lock's requests, so that no trial waits for the JVM to load their classes.
func zookeeperWipe(ctx context.Context, addr string) error {
	conn, _, err := zk.Connect([]string{addr}, 10*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	node, err := conn.Create("/warm-", nil, zk.FlagEphemeralSequential, zk.WorldACL(zk.PermAll))
	if err == nil {
		_, _, _, err = conn.GetW(node)
	}
	if err != nil {
		return err
	}
	return deleteTree(conn, "/")
}

func deleteTree(conn *zk.Conn, root string) error {
	children, _, err := conn.Children(root)
	for _, child := range children {
		if node := path.Join(root, child); err == nil && node != "/zookeeper" {
			err = deleteTree(conn, node)
		}
	}
	if err == nil && root != "/" {
		err = conn.Delete(root, -1)
	}
	if errors.Is(err, zk.ErrNoNode) { // its session has just ended
		return nil
	}
	return err
}
