package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/ansdb/ansdb/internal/projection/cost"
	"github.com/ansdb/ansdb/internal/text/render"
)

type costCommand struct {
	By    []string `default:"day" placeholder:"NAME" help:"What to group by: day (the default), project, model, agent or session, or several with commas."`
	Since string   `placeholder:"TIME" help:"Only responses from then on, such as '2026-03-01' or '7d'."`
	Until string   `placeholder:"TIME" help:"Only responses before then."`
	outputFlags
}

func (*costCommand) Help() string {
	return `A cost is the source's own figure, or else an estimate from tokens at the list price of their date. A + marks one that leaves out responses with no price, and the setting ans.prices gives a model one. Days follow --tz. --json gives the whole report, and --format only its rows.

Example:

	ansdb cost --since 7d --tz local
	ansdb cost --by project,model --format csv`
}

func (c *costCommand) request(a *app) (cost.Request, error) {
	by, err := cost.ParseDimensions(c.By)
	if err != nil {
		return cost.Request{}, usageError{fmt.Errorf("--by: %w", err)}
	}
	since, sinceErr := a.pastMoment("--since", c.Since)
	until, untilErr := a.pastMoment("--until", c.Until)
	if !since.IsZero() && !until.IsZero() && !since.Before(until) {
		return cost.Request{}, usageError{errors.New("--until must be after --since, as it is not included")}
	}
	return cost.Request{By: by, Since: since, Until: until, Zone: a.zone}, errors.Join(sinceErr, untilErr)
}

func (c *costCommand) Run(a *app) error {
	request, requestErr := c.request(a)
	format, formatErr := c.format(a)
	if err := errors.Join(requestErr, formatErr); err != nil {
		return err
	}
	view, err := a.view()
	if err != nil {
		return err
	}
	report, err := cost.Add(view, request)
	switch {
	case err != nil:
		return err
	case a.json && c.Format == "":
		return render.Object(os.Stdout, report)
	case format != render.Table:
		err = report.PrintRows(os.Stdout, format, c.style(os.Stdout))
		render.Notes(os.Stderr, report.Notes(), styleOf(os.Stderr))
		return err
	case len(report.Rows) == 0 && c.Since+c.Until != "":
		fmt.Fprintln(os.Stderr, "no tokens were recorded in that period")
		return nil
	case len(report.Rows) == 0:
		fmt.Fprintln(os.Stderr, "no tokens are recorded yet: ansdb setup imports your agents' logs")
		return nil
	}
	style := styleOf(os.Stdout)
	if err := report.Print(os.Stdout, style); err != nil {
		return err
	}
	fmt.Println()
	render.Notes(os.Stdout, report.Notes(), style)
	return nil
}
