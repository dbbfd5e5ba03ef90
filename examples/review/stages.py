"""A decision on a loan, and a review that corrects the fact behind it."""
import json
import sys

ask = json.load(sys.stdin)


def rate(op, risk, output):
    print(json.dumps({"output": output, "facts": [{"op": op, "subject": "acme", "predicate": "risk", "value": risk}]}))


if ask["stage"] == "research":
    rate("assert", "low", "The accounts look sound.")
elif ask["stage"] == "decide":
    low = all(fact["value"] == "low" for fact in ask["facts"] if fact["predicate"] == "risk")
    print("lend" if low else "decline")
else:
    rate("correct", "high", f"A debt was missed, so reconsider: {ask['outputs']['decide']}")
