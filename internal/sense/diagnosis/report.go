package diagnosis

import "github.com/ansdb/ansdb/internal/projection/physiology"

// PainReport is pain as scripts read it.
type PainReport struct {
	Severity     string    `json:"severity"`
	Urgent       bool      `json:"urgent"`
	InternalPain []Advised `json:"internal_pain"`
	ExternalPain []Advised `json:"external_pain"`
	// DiagnosisIsProgress is false while anything hurts: explaining a failure doesn't close it.
	DiagnosisIsProgress bool `json:"diagnosis_is_progress"`
	ClosureGate         Gate `json:"closure_gate"`
}

// Gate says what stands between a session and being clear.
type Gate struct {
	Passed bool `json:"passed"`
	// Lesions lists the ids of those that are open.
	Lesions  []string `json:"lesions"`
	Requires []string `json:"requires"`
	Rule     string   `json:"rule"`
}

// Report returns pain as scripts read it.
func Report(p physiology.Pain) PainReport {
	isClear := p.Severity == physiology.Clear
	r := PainReport{p.Severity, p.Urgent, []Advised{}, []Advised{}, isClear, Gate{
		isClear, []string{}, []string{"artifact", "proof"},
		"A lesion closes when its action succeeds, or by hand with an artifact and a later passing check. Talk closes nothing.",
	}}
	for _, l := range p.Lesions {
		r.ClosureGate.Lesions = append(r.ClosureGate.Lesions, l.ID)
		if l.Lane == physiology.Internal {
			r.InternalPain = append(r.InternalPain, Advise(l))
		} else {
			r.ExternalPain = append(r.ExternalPain, Advise(l))
		}
	}
	return r
}

// PhysiologyReport is a condition as scripts read it.
type PhysiologyReport struct {
	Pain          PainReport         `json:"pain"`
	Fatigue       physiology.Fatigue `json:"fatigue"`
	CognitiveMode string             `json:"cognitive_mode"`
	// SlowContract is nil unless the mode is slow.
	SlowContract  *string  `json:"slow_contract"`
	SlowDirection string   `json:"slow_direction"`
	SlowZones     []string `json:"slow_zones"`
	Reasons       []string `json:"reasons"`
	// ReasonEvidence has the seqs of the signals among the reasons.
	ReasonEvidence      []uint64    `json:"reason_evidence"`
	Pressure            float64     `json:"pressure"`
	Threshold           float64     `json:"threshold"`
	HybridizationFactor string      `json:"hybridization_factor"`
	MyelinCandidates    []Candidate `json:"myelin_candidates"`
}

// Physiology returns the condition as scripts read it.
func (r *Reading) Physiology() (report PhysiologyReport, err error) {
	routing := r.Routing
	report = PhysiologyReport{
		Pain: Report(r.Pain), Fatigue: r.Fatigue, CognitiveMode: routing.Mode, SlowDirection: routing.Direction, SlowZones: routing.Zones,
		Reasons: routing.Reasons, ReasonEvidence: routing.Evidence, Pressure: routing.Pressure, Threshold: routing.Threshold, HybridizationFactor: routing.Bias,
	}
	if routing.Contract != "" {
		report.SlowContract = &routing.Contract
	}
	report.MyelinCandidates, err = r.Candidates()
	return report, err
}
