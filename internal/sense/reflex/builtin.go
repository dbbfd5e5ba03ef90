package reflex

// Builtin returns the rules that apply when the operator has written none. Each
// is silent unless something is wrong.
func Builtin() Rules {
	atWake, afterFailure := []string{Wake}, []string{Wake, PostToolUse, PostToolUseFailure}
	// After a tool call, pain is news only if that call added to it.
	const fresh = " AND (event <> 'PostToolUse' OR outcome = 'failed')"
	rules := Rules{file: "the built-in rules"}
	for i, r := range []Rule{
		{"pain-block", "severity = 'block'" + fresh, "Stop: the same failure keeps coming back, or a sensor is critical. Don't retry. Say what is blocked and what you tried, and ask for help.", 100, afterFailure},
		{"handoff", "mode = 'HANDOFF'", "Hand off: start nothing new. Write down what is done, what is open and the next step, for whoever carries on.", 90, atWake},
		{"pain-ache", "severity = 'ache'" + fresh, "Something has failed several times. Repair it before other work, and prove the repair by running it again. An explanation closes nothing.", 80, afterFailure},
		{"lesions-before-compaction", "lesions > 0", "Keep each open failure in the summary: its command, its error and what has been tried.", 70, []string{PreCompact}},
		{"tired", "level IN ('tired', 'exhausted')", "This session is worn. Finish the current step, save your progress where it will outlast the context, and keep outputs short.", 60, atWake},
		{"slow-direction", "slow_contract = 'SLOW_DIRECTION'", "Think slowly, along the direction given. Check your assumptions against evidence before you act.", 50, atWake},
		{"slow-explore", "slow_contract = 'SLOW_FREE_EXPLORE'", "Think slowly. Weigh more than one explanation, and test the likeliest before you change anything.", 50, atWake},
		{"signal-warning", "EXISTS (SELECT 1 FROM json_each(:signals) WHERE value ->> 'level' = 'warn')", "A sensor is warning. Look at it before work that depends on what it watches.", 45, atWake},
		{"tasks-late", "overdue > 0 OR stalled > 0", "Some tasks are overdue or stalled. Finish them, chase them or agree on new dates before you start new work.", 42, atWake},
		{"inbox-unread", "inbox_unread > 0", "Read your inbox before you start new work.", 40, atWake},
	} {
		rules.list = append(rules.list, placed{Rule: r, line: i + 1})
	}
	return rules
}
