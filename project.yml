title: "spacy-absa"
description: >
  Trains tasd_detector and towe_tagger. `spacy project run train` uses the starter corpus; add
  `. --vars.dataset rest16` for a public data set (see docs/training.md).

vars:
  dataset: "starter"
  preset: "fast"
  # Empty takes the preset's own.
  encoder: ""
  lang: "en"
  gpu_id: -1
  # 0 takes the preset's own number.
  epochs: 0

directories: ["assets", "training"]

workflows:
  train: ["prepare", "fit"]
  all: ["prepare", "fit", "evaluate"]
  ready:
    ["ready-data", "ready-broad", "ready-teacher", "ready-relabel", "ready-guided", "ready-final", "ready-pack"]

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
        --preset ${vars.preset} --encoder=${vars.encoder} --lang ${vars.lang}
        --gpu-id ${vars.gpu_id} --epochs ${vars.epochs}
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

  - name: "ready-data"
    help: "Write the ready model's data, from the open sets and the corpus."
    script:
      - "python -m ready_model.data sources"
    no_skip: true

  - name: "ready-broad"
    help: "Train one epoch on all open sentences."
    script:
      - >-
        python -m spacy_absa train assets/ready/broad.jsonl --dev assets/ready/dev.jsonl
        --output training/ready-broad --epochs 1 --set training.batcher.size=600
        --encoder sentence-transformers/all-MiniLM-L6-v2 --gpu-id ${vars.gpu_id}
    deps:
      - "assets/ready/broad.jsonl"
    outputs:
      - "training/ready-broad/model-best"

  - name: "ready-teacher"
    help: "Train a larger model on the corpus, which follows the labelling guide."
    script:
      - >-
        python -m spacy_absa train assets/ready/own.jsonl --dev assets/ready/own-dev.jsonl
        --preset accurate --output training/ready-teacher --epochs 2
        --set training.batcher.size=400 --set training.eval_frequency=700
        --set components.tasd_detector.model.tok2vec.precision=auto --gpu-id ${vars.gpu_id}
    deps:
      - "assets/ready/own.jsonl"
    outputs:
      - "training/ready-teacher/model-best"

  - name: "ready-relabel"
    help: "Let the teacher label the open sentences by the guide."
    script:
      - >-
        python -m spacy_absa analyze assets/ready/unlabelled.jsonl
        --model training/ready-teacher/model-best --output assets/ready/relabelled.jsonl
        --gpu-id ${vars.gpu_id}
      - "python -m ready_model.data guided"
    deps:
      - "assets/ready/unlabelled.jsonl"
      - "training/ready-teacher/model-best"
    outputs:
      - "assets/ready/guided.jsonl"

  - name: "ready-guided"
    help: "Go on with the corpus and the teacher's labels."
    script:
      - >-
        python -m spacy_absa train assets/ready/guided.jsonl --dev assets/ready/dev.jsonl
        --base training/ready-broad/model-best --output training/ready-guided --epochs 1
        --set training.batcher.size=600 --set training.optimizer.learn_rate.peak=0.0007
        --gpu-id ${vars.gpu_id}
    deps:
      - "assets/ready/guided.jsonl"
      - "training/ready-broad/model-best"
    outputs:
      - "training/ready-guided/model-best"

  - name: "ready-final"
    help: "End on the corpus and on run-on sentences."
    script:
      - >-
        python -m spacy_absa analyze assets/ready/sample.jsonl
        --model training/ready-guided/model-best --output assets/ready/revisited.jsonl
        --gpu-id ${vars.gpu_id}
      - "python -m ready_model.data final"
      - >-
        python -m spacy_absa train assets/ready/final.jsonl --dev assets/ready/dev.jsonl
        --base training/ready-guided/model-best --output training/ready-final
        --set training.max_steps=1800 --set training.eval_frequency=1800 --gpu-id ${vars.gpu_id}
    deps:
      - "assets/ready/sample.jsonl"
      - "training/ready-guided/model-best"
    outputs:
      - "training/ready-final/model-best"

  - name: "ready-pack"
    help: "Put the model into the package in int8, and score it for the model card."
    script:
      - "python -m ready_model.pack training/ready-final/model-best"
      - "python -m ready_model.score"
      - "python -m benchmarks.tables"
    no_skip: true
