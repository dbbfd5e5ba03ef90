package witness

import (
	"fmt"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

func TestAJavaBuildRunsItsTests(t *testing.T) {
	b := newBench(t)
	for _, c := range []struct{ command, outcome, output, want string }{
		{"./gradlew build", "ok", "BUILD SUCCESSFUL in 3s", "supported"},
		{"./gradlew clean build", "failed", "> Task :app:test FAILED\nBUILD FAILED in 2s", "contradicted"},
		{"./gradlew build", "failed", "> Task :checkstyleMain FAILED\nBUILD FAILED in 2s", "unknown"},
		{"gradle build -x test", "ok", "BUILD SUCCESSFUL in 3s", "unsupported"},
		{"mvn -q package", "ok", "", "supported"},
		{"mvn clean install", "failed", "[ERROR] Tests run: 4, Failures: 1, Errors: 0\n[INFO] BUILD FAILURE", "contradicted"},
		{"mvn clean install", "interrupted", "", "unknown"},
		{"mvn package -DskipTests", "ok", "[INFO] BUILD SUCCESS", "unsupported"},
	} {
		b.session = c.command + " " + c.want
		b.call("Bash", fmt.Sprintf(`{"command":%q}`, c.command), c.outcome, c.output)
		storetest.Append(t, b.db, fmt.Sprintf(`{"kind":"message","agent":"finch","session":%q,"body":{"text":"All tests pass."}}`, b.session))
		storetest.Want(t, b.db, fmt.Sprintf("SELECT verdict FROM claims WHERE session = '%s'", b.session), c.want)
	}
}
