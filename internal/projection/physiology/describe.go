package physiology

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/ansdb/ansdb/internal/judge/verdict"
	"github.com/ansdb/ansdb/internal/projection/claims"
	"github.com/ansdb/ansdb/internal/projection/settings"
	"github.com/ansdb/ansdb/internal/projection/trail"
	"github.com/ansdb/ansdb/internal/text/when"
)

// describer turns one session's states into moments.
type describer struct {
	*Reader
	ending
	stream trail.Info
	claims *claims.Session
	// contradicted has the verdict on each message that was in doubt.
	contradicted map[uint64]bool
	ranker       *ranker
}

// pain returns a moment with only its pain, and so judges no claims.
func (d *describer) pain(s *feltState) (m Moment, err error) {
	m.Open, m.ended = d.ranker.update(s)
	m.Pain = painOf(&s.State, m.Open)
	return m, nil
}

func (d *describer) condition(s *feltState) (Moment, error) {
	falseClaim, claimErr := d.falseClaim(&s.State)
	m, err := d.pain(s)
	m.Fatigue = fatigue(&s.State)
	m.Routing = route(&s.State, m.Condition, falseClaim)
	return m, cmp.Or(claimErr, err)
}

// falseClaim returns the seq of the latest contradicted claim since the last passing check, or 0.
func (d *describer) falseClaim(s *State) (uint64, error) {
	var latest uint64
	for _, doubt := range s.Doubts {
		if _, known := d.contradicted[doubt.Seq]; !known {
			made, err := d.claims.At(doubt)
			if err != nil {
				return 0, err
			}
			d.contradicted[doubt.Seq] = slices.ContainsFunc(made, func(c claims.Claim) bool { return c.Verdict == verdict.Contradicted.String() })
		}
		if d.contradicted[doubt.Seq] {
			latest = doubt.Seq
		}
	}
	return latest, nil
}

// rounded keeps a sum such as 0.7 × 0.5 from falling just short of a threshold.
func rounded(f float64) float64 { return math.Round(f*1e4) / 1e4 }

func fatigue(s *State) Fatigue {
	with := s.Settings.Fatigue
	failures := bits.OnesCount64(s.Failures << (64 - with.Results))
	f := Fatigue{
		ContextTokens: s.Context, ContextWindow: s.Window, Compactions: int(s.Compactions), Evidence: []uint64{},
		Hours: float64(s.Active-s.Awake) / 3600e6, Failing: float64(failures) / float64(with.Results), Since: when.FromMicros(max(changed(s), when.Min)),
	}
	if s.Window == 0 {
		if f.ContextWindow = int64(with.ContextWindow); s.Largest > f.ContextWindow {
			f.ContextWindow = max(int64(with.LargeContextWindow), f.ContextWindow)
		}
	}
	f.Fill = min(float64(s.Context)/float64(f.ContextWindow), 1)
	f.Score = rounded(min(1, with.FillWeight*f.Fill+with.HoursWeight*min(f.Hours/with.Hours, 1)+
		with.CompactionsWeight*min(float64(f.Compactions)/float64(with.Compactions), 1)+with.FailingWeight*f.Failing))
	f.Fill, f.Hours, f.Failing = rounded(f.Fill), rounded(f.Hours), rounded(f.Failing)
	switch {
	case f.Score >= with.Exhausted:
		f.Level = "exhausted"
	case f.Score >= with.Tired:
		f.Level = "tired"
	case f.Score >= with.Working:
		f.Level = "working"
	default:
		f.Level = "fresh"
	}
	for i, counts := range []bool{s.Context > 0, s.Compactions > 0, failures > 0} {
		if counts {
			f.Evidence = append(f.Evidence, [...]uint64{s.Response, s.Compaction, s.Failure}[i])
		}
	}
	return f
}

// press is one source of pressure.
type press struct {
	reason   string
	pressure float64
	seq      uint64
}

func presses(s *State, severity string, falseClaim uint64) (list []press) {
	with := s.Settings.Pressure
	if severity != Clear {
		list = append(list, press{reason: "PAIN_" + strings.ToUpper(severity), pressure: map[string]float64{Watch: with.Watch, Ache: with.Ache, Block: with.Block}[severity]})
	}
	if falseClaim != 0 {
		list = append(list, press{"CLAIM_CONTRADICTED", with.Claim, falseClaim})
	}
	for _, name := range Gauges {
		signal := s.Signals[name]
		p := press{strings.ToUpper(name), min(max(signal.Value, 0), 1), signal.Valued.Seq}
		if name == "confidence" {
			p.reason, p.pressure = "LOW_CONFIDENCE", 1-p.pressure
		}
		if signal.Valued.Seq != 0 {
			list = append(list, p)
		}
	}
	return list
}

func threshold(with settings.Pressure) float64 {
	return map[string]float64{"slow_bias": with.SlowBias, "balanced": with.Balanced, "fast_bias": with.FastBias}[with.Bias]
}

func route(s *State, c Condition, falseClaim uint64) Routing {
	with := s.Settings.Pressure
	r := Routing{Mode: Fast, Reasons: []string{}, Threshold: threshold(with), Bias: with.Bias, Zones: []string{}, Evidence: []uint64{}}
	if c.Fatigue.Level == "exhausted" {
		r.Reasons = append(r.Reasons, "FATIGUE_HANDOFF")
	}
	for _, p := range presses(s, c.Pain.Severity, falseClaim) {
		if r.Pressure = max(r.Pressure, rounded(p.pressure)); rounded(p.pressure) < r.Threshold && p.reason != "PAIN_BLOCK" {
			continue
		} else if r.Reasons = append(r.Reasons, p.reason); p.seq != 0 {
			r.Evidence = append(r.Evidence, p.seq)
		}
	}
	switch {
	case c.Pain.Severity == Block || c.Fatigue.Level == "exhausted":
		r.Mode = Handoff
	case r.Pressure < r.Threshold:
	case s.Settings.SlowDirection != "":
		r.Mode, r.Contract, r.Direction = Slow, "SLOW_DIRECTION", s.Settings.SlowDirection
	default:
		r.Mode, r.Contract, r.Zones = Slow, "SLOW_FREE_EXPLORE", append(r.Zones, s.Settings.SlowZones...)
	}
	return r
}
