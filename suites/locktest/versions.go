package locktest

import (
	"cmp"
	"reflect"
	"regexp"
	"runtime"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/go-zookeeper/zk"
	"github.com/redis/go-redis/v9"
	etcd "go.etcd.io/etcd/client/v3"
)

var moduleVersion = regexp.MustCompile(`@(v[^/]+)/`)

// linkedClients names the clients that chaoslock itself requires, since that may have raised the version under test.
// A test binary has no list of its modules, so each version is read from the path of a source file.
func linkedClients() string {
	var linked []string
	for _, client := range []struct {
		name     string
		function reflect.Value
	}{
		{"go-redis", reflect.ValueOf(redis.NewClient)}, {"go-zookeeper", reflect.ValueOf(zk.Connect)},
		{"etcd's client", reflect.ValueOf(etcd.New)}, {"go-sql-driver/mysql", reflect.ValueOf(mysql.NewConnector)},
	} {
		file, _ := runtime.FuncForPC(client.function.Pointer()).FileLine(client.function.Pointer())
		version := append(moduleVersion.FindStringSubmatch(file), "", "")[1]
		linked = append(linked, client.name+" "+cmp.Or(version, "from a local folder"))
	}
	return strings.Join(linked, ", ")
}
