# ansdb organism run examples/review/review.yaml --task 'Lend to acme?'
# ansdb knew --stage decide
name: loans
stages:
  - name: research
    run: [python3, stages.py]
  - name: decide
    run: [python3, stages.py]
    read: acme
    emit_output_fact: true
  - name: review
    run: [python3, stages.py]
