package secret

import "testing"

func TestALearnedSecretIsFoundAnywhere(t *testing.T) {
	const password, mask = "Vt7qLm2" + "xPz9w", "[REDACTED:named-secret]"
	var known Known
	known.Learn([]byte("DB_PASSWORD=" + password + "\nOLD_PASSWORD=" + password + "Kd4\nredis://app:" + "k3Zq9" + "@cache"))
	for text, want := range map[string]string{
		"mysql -p" + password:            "mysql -p" + mask,
		password + "Kd4, " + password:    mask + ", " + mask,
		`\"\u0056` + password[1:] + `\"`: `\"` + mask + `\"`,
		"a short one, k3Zq9":             "a short one, k3Zq9",
	} {
		if got := known.Mask(text); got != want || known.AnyIn([]byte(text)) != (text != want) {
			t.Errorf("%q: got %q, want %q, or AnyIn disagrees", text, got, want)
		}
	}
}
