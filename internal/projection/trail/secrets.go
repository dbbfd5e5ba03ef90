package trail

import "github.com/ansdb/ansdb/internal/text/secret"

// LearnSecrets adds to known the secrets in a stream, and in what it inherited. It reads every body.
func (r *Reader) LearnSecrets(known *secret.Known, stream Info) error {
	for step, err := range r.Lineage(stream, Start) {
		if err != nil {
			return err
		}
		body, err := r.Body(step.Seq)
		if err != nil {
			return err
		}
		known.Learn([]byte(body))
	}
	return nil
}
