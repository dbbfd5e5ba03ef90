package physiology_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/ansdb/ansdb/internal/storetest"
)

// word returns a name with no digits, which would not tell one error from another.
func word(i int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprintf("%05d", i))
}

func TestAHistoryCostsOnlyWhatChanges(t *testing.T) {
	for sort, open := range map[string]func(s *session, name string){
		"commands": func(s *session, name string) { s.run(3, "./job "+name, "failed", "Error: "+name+" is broken") },
		"signals":  func(s *session, name string) { s.add("signal", `{"name":%q,"level":"warn"}`, name) },
		"tests": func(s *session, name string) {
			s.run(1, "pytest test_"+name+".py", "failed", fmt.Sprintf("FAILED test_%[1]s.py::test_%[1]s - KeyError: %[1]s\n1 failed, 2 passed in 0.1s", name))
		},
	} {
		t.Run(sort, func(t *testing.T) {
			storetest.WantLinear(t, 100, func(n int) map[string]func() {
				s := start()
				for i := range n {
					open(s, word(i))
				}
				db, work := storetest.With(t, s.String()), map[string]func(){}
				for _, statement := range []string{
					"SELECT count(DISTINCT lesion) FROM lesions FOR VALID_TIME ALL",
					"SELECT max(lesions) FROM pain FOR VALID_TIME ALL WHERE action IS NOT NULL",
				} {
					work[statement] = func() { storetest.Want(t, db, statement, strconv.Itoa(n)) }
				}
				return work
			})
		})
	}
}

func TestEachRowOfPainKeepsItsOwnLesions(t *testing.T) {
	s := start().run(1, "./a", "failed", "Error: one").run(2, "./b", "failed", "Error: two").pass("./b")
	storetest.Want(t, storetest.With(t, s.String()), "SELECT lesions, action, evidence FROM pain FOR VALID_TIME FROM 20 TO 90 ORDER BY time DESC",
		"1|./a|[2]", "2|./b|[6,2]", "2|./a|[2,4]", "1|./a|[2]")
}
