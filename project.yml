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
    - "ready-data"
    - "ready-teacher"
    - "ready-relabel"
    - "ready-broad"
    - "ready-taught"
    - "ready-final"
    - "ready-matching"
    - "ready-pack"
  accurate: ["ready-data", "ready-teacher", "accurate-final", "accurate-pack"]
  multilingual: ["ready-data", "multilingual-final", "multilingual-pack"]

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
    help: "Join the corpus's labels with their text, and fetch the weights to start from."
    script:
      - "python -m ready_model.data sources"
    no_skip: true

  - name: "ready-teacher"
    help: "Train a low-rank difference to a base-size encoder."
    script:
      - >-
        python -m spacy_absa train assets/ready/train.jsonl --dev assets/ready/small-dev.jsonl
        --preset accurate --encoder FacebookAI/roberta-base --output training/ready-teacher
        --set components.tasd_detector.model.tok2vec.adapter_rank=16
        --set components.tasd_detector.model.tok2vec.adapter_layers=8
        --epochs 1 --resume --set components.tasd_detector.model.tok2vec.word_dropout=0.0
        --set components.tasd_detector.model.tok2vec.rate_scale=0.6
        --set training.batcher.size=300 --set training.eval_frequency=450 --gpu-id ${vars.gpu_id}
    deps:
      - "assets/ready/train.jsonl"
    outputs:
      - "training/ready-teacher/model-best"

  - name: "ready-relabel"
    help: "Let the teacher label the real sentences that are left."
    script:
      - "python -m ready_model.data taught training/ready-teacher/model-best"
    deps:
      - "assets/ready/unlabelled.jsonl"
      - "training/ready-teacher/model-best"
    outputs:
      - "assets/ready/taught.jsonl"

  - name: "ready-broad"
    help: "Train the small model on the whole corpus."
    script:
      - >-
        python -m spacy_absa train assets/ready/broad.jsonl --dev assets/ready/small-dev.jsonl
        --base assets/ready/start --output training/ready-broad --epochs 1 --resume
        --set training.batcher.size=600 --set training.optimizer.learn_rate.peak=0.0025
        --gpu-id ${vars.gpu_id}
    deps:
      - "assets/ready/broad.jsonl"
      - "assets/ready/start"
    outputs:
      - "training/ready-broad/model-best"

  - name: "ready-taught"
    help: "Go on with the teacher's labels beside ours."
    script:
      - >-
        python -m spacy_absa train assets/ready/taught.jsonl --dev assets/ready/small-dev.jsonl
        --base training/ready-broad/model-best --output training/ready-taught --epochs 1 --resume
        --set training.batcher.size=600 --set training.optimizer.learn_rate.peak=0.003
        --gpu-id ${vars.gpu_id}
    deps:
      - "assets/ready/taught.jsonl"
      - "training/ready-broad/model-best"
    outputs:
      - "training/ready-taught/model-best"

  - name: "ready-final"
    help: "End on our own labels, with their topics and mentions."
    script:
      - >-
        python -m ready_model.joint training/ready-taught/model-best assets/ready/final.jsonl
        training/ready-final --epochs 3
    deps:
      - "assets/ready/final.jsonl"
      - "training/ready-taught/model-best"
    outputs:
      - "training/ready-final/topic-head.safetensors"

  - name: "ready-matching"
    help: "Teach the topic head to match opinions with the names of aspects."
    script:
      - "python -m ready_model.matching training/ready-final assets/ready/broad.jsonl"
    deps:
      - "corpus/schemes"
      - "training/ready-final/topic-head.safetensors"
    outputs:
      - "training/ready-final/tasd_detector/topics"

  - name: "ready-pack"
    help: "Put the model into the package in int8, and score it for the model card."
    script:
      - "python -m ready_model.pack training/ready-final"
      - "python -m ready_model.topics"
      - "python -m ready_model.score"
      - "python -m benchmarks.tables"
    no_skip: true

  - name: "accurate-final"
    help: "Go on with the teacher, on topics and mentions too."
    script:
      - >-
        python -m ready_model.joint training/ready-teacher/model-best assets/ready/accurate.jsonl
        training/ready-accurate --peak 0.0009
      - "python -m ready_model.matching training/ready-accurate assets/ready/accurate-topics.jsonl --steps 1500"
    deps:
      - "assets/ready/accurate.jsonl"
      - "training/ready-teacher/model-best"
    outputs:
      - "training/ready-accurate/tasd_detector/topics"

  - name: "accurate-pack"
    help: "Put its difference from the hub's encoder into the package, and score it."
    script:
      - "python -m ready_model.pack training/ready-accurate --name accurate"
      - "python -m ready_model.score --name accurate"
      - "python -m benchmarks.tables"
    no_skip: true

  - name: "multilingual-final"
    help: "Train the top layers of a multilingual encoder: on English, and then on all languages."
    script:
      - "python -m ready_model.languages"
      - >-
        python -m ready_model.joint assets/ready/multilingual-start
        assets/ready/multilingual-english.jsonl training/multilingual-english --last 0.0008 --top-layers 8
      - >-
        python -m ready_model.joint training/multilingual-english assets/ready/multilingual.jsonl
        training/ready-multilingual --top-layers 8
      - "python -m ready_model.matching training/ready-multilingual assets/ready/multilingual-topics.jsonl"
    deps:
      - "assets/ready/final.jsonl"
      - "corpus/languages"
    outputs:
      - "training/ready-multilingual/tasd_detector/topics"

  - name: "multilingual-pack"
    help: "Put the layers that changed into the package, and score it."
    script:
      - "python -m ready_model.pack training/ready-multilingual --name multilingual"
      - "python -m ready_model.score --name multilingual"
      - "python -m benchmarks.tables"
    no_skip: true
