package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/ansdb/ansdb/internal/render"
	"github.com/ansdb/ansdb/ledger"
)

type verifyCommand struct {
	File string `placeholder:"EXPORT" help:"Check an export, or standard input for -, and use no store." xor:"source"`
	Deep bool   `help:"Also rebuild the indexes in a temporary folder, and compare them with the store's." xor:"source"`
}

func (*verifyCommand) Help() string {
	return `It recomputes every digest and link, and checks the order of seq and record time. If anything is wrong it names the first such seq, and exits 3.

Example:

	ansdb verify
	ansdb verify --deep
	ansdb verify --file backup.jsonl.zst`
}

func (c *verifyCommand) Run(a *app) error {
	report, err := c.verify(a)
	if a.json {
		return render.VerdictJSON(os.Stdout, report, err)
	} else if err != nil {
		return err
	}
	return render.Verified(os.Stdout, report, styleOf(os.Stdout))
}

func (c *verifyCommand) verify(a *app) (ledger.Report, error) {
	if c.File == "" {
		db, err := a.open()
		if err != nil {
			return ledger.Report{}, err
		}
		var options []ledger.VerifyOption
		if c.Deep {
			limitMemory()
			options = append(options, ledger.Deep())
		}
		report, err := db.Verify(a.ctx, options...)
		if damage, ok := errors.AsType[*ledger.IntegrityError](err); ok && damage.Index != "" {
			a.opened = false // The log is whole, so the advice to restore would mislead.
		}
		return report, err
	}
	in, name, err := openInput(c.File)
	if err != nil {
		return ledger.Report{}, err
	}
	report, err := ledger.VerifyExport(a.ctx, in)
	if err = errors.Join(err, in.Close()); err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return report, err
}
