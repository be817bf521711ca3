title: "spacy-absa"
description: >
  Trains tasd_detector and towe_tagger. `spacy project run train` uses the starter corpus; add
  `. --vars.dataset rest16` for a public data set (see docs/training.md).

vars:
  dataset: "starter"
  preset: "fast"
  lang: "en"
  gpu_id: -1
  # 0 takes the preset's own number.
  epochs: 0

directories: ["assets", "training"]

workflows:
  train: ["prepare", "fit"]
  all: ["prepare", "fit", "evaluate"]

commands:
  - name: "prepare"
    help: "Fetch and check the data set, and write its train, dev and test parts."
    script:
      - "python -m benchmarks.datasets ${vars.dataset}"
    no_skip: true

  - name: "fit"
    help: "Train on the train part, choosing training/model-best on the dev part."
    script:
      - >-
        python -m spacy_absa train assets/${vars.dataset}/train.jsonl
        --dev assets/${vars.dataset}/dev.jsonl --output training
        --preset ${vars.preset} --lang ${vars.lang} --gpu-id ${vars.gpu_id} --epochs ${vars.epochs}
    deps:
      - "assets/${vars.dataset}/train.jsonl"
      - "assets/${vars.dataset}/dev.jsonl"
      - "configs/${vars.preset}.cfg"
    outputs:
      - "training/model-best"

  - name: "evaluate"
    help: "Score training/model-best on the test part."
    script:
      - "python -m spacy_absa evaluate training/model-best assets/${vars.dataset}/test.jsonl --gpu-id ${vars.gpu_id}"
    no_skip: true
